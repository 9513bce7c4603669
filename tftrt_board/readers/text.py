"""Bytes to text, for every text format.

PowerShell saves UTF-16 and Notepad adds a BOM; the standard library's `detect_encoding` knows both.
"""

import io
import json
from typing import BinaryIO, TextIO


def decode(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace")


def open_text(stream: BinaryIO) -> TextIO:
    stream.seek(0)
    encoding = json.detect_encoding(stream.read(4))
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, errors="replace")
