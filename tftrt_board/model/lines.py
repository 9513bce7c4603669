"""Escapes names from other people's files, so that none can start a line of output or steer a terminal."""

import os
import re
import shlex
from typing import Iterable, List

from tftrt_board.model.errors import InputError

# Control characters, line separators, and the marks that change the direction of text.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


class MultilineError(InputError):
    """An error that is printed on several lines. In any other error's message, line breaks are escaped."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.lines = list(lines)
        super().__init__("\n".join(self.lines))


def lines_of(error: Exception) -> List[str]:
    return error.lines if isinstance(error, MultilineError) else [str(error)]


def one_line(text: str) -> str:
    """The text with each control character spelt out, as in `\\n`."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\t", " "))


def shell_line(words: Iterable[str]) -> str:
    """A command that stays on one line, and still names the right files."""
    return " ".join(map(_shell_word, words))


def _shell_word(word: str) -> str:
    if not _CONTROL.search(word):
        return shlex.quote(word)
    spelt = re.sub(rb"[^\w ./=-]", lambda found: b"\\%03o" % ord(found[0]), os.fsencode(word))
    return f"$'{spelt.decode()}'"
