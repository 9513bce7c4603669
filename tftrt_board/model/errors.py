"""How a problem travels to the user: one with the user's file, or one of our own making."""

import logging
from typing import NamedTuple

FAULT_LOGGER = logging.getLogger("tftrt_board.faults")  # the tests fail on anything that it logs


class InputError(Exception):
    """A file or an argument cannot be used. The message is the cause, written for the user."""


class Notice(NamedTuple):
    path: str
    message: str
    is_problem: bool = True  # False for a file that is fine, but needs a step before it can be shown
    is_of_serialized_engine: bool = False  # its layers cannot be read, so this notice is its report

    @property
    def line(self) -> str:
        return f"{self.path}: {self.message}"


def own_fault(error: Exception) -> str:
    """Logs an error that no input should cause, with its traceback, and gives the words for the user."""
    FAULT_LOGGER.error("A fault in tftrt_board", exc_info=error)
    return (
        f"a fault in tftrt_board, not in your files ({type(error).__name__}: {error}). "
        "Please report it, with the traceback from the terminal or the browser's console"
    )


def error_text(error: Exception) -> str:
    """The error's message, without the number and the path that an OSError's own text repeats."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) or type(error).__name__
