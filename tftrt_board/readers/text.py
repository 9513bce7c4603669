"""Bytes to text, for every text format."""

import json


def decode(data: bytes) -> str:
    # PowerShell saves UTF-16 and Notepad adds a BOM; the standard library knows both.
    return data.decode(json.detect_encoding(data), errors="replace")
