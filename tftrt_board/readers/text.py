"""Bytes to text, for every text format.

PowerShell saves UTF-16 and Notepad adds a BOM; the standard library's `detect_encoding` knows both.
"""

import io
import json
from typing import BinaryIO, TextIO

_BOM_BYTES = 3  # given more, it takes a stray NUL for UTF-16


def decode(data: bytes) -> str:
    return data.decode(json.detect_encoding(data[:_BOM_BYTES]), errors="replace")


def open_text(stream: BinaryIO) -> TextIO:
    stream.seek(0)
    encoding = json.detect_encoding(stream.read(_BOM_BYTES))
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, errors="replace")
