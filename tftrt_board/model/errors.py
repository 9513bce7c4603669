"""How a problem with a user's file travels to the user."""

from typing import NamedTuple


class InputError(Exception):
    """A file or an argument cannot be used. The message is the cause, written for the user."""


class Notice(NamedTuple):
    path: str
    message: str
    is_problem: bool = True  # False for a file that is fine, but needs a step before it can be shown
