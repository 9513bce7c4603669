"""Bytes to text, for every text format.

PowerShell saves UTF-16 and Notepad adds a BOM; the standard library's `detect_encoding` knows both.
"""

import io
import json
from typing import BinaryIO, NamedTuple, TextIO

_BOM_BYTES = 3  # given more, it takes a stray NUL for UTF-16


class Piece(NamedTuple):
    """A part of a text, which may start and end within a line."""

    first_line: int  # from 1
    text: str


def with_newlines(text: str) -> str:
    """Carriage returns end the lines of a text that has no newline. In any other they redraw a line."""
    return text if "\n" in text else text.replace("\r", "\n")


def decode(data: bytes) -> str:
    return data.decode(json.detect_encoding(data[:_BOM_BYTES]), errors="replace")


def open_text(stream: BinaryIO) -> TextIO:
    stream.seek(0)
    encoding = json.detect_encoding(stream.read(_BOM_BYTES))
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, errors="replace")
