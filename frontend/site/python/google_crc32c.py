"""Stands in for google-crc32c, which has no build for Pyodide and is 200 times slower as pure Python."""

import javascript


def extend(crc: int, data: bytes) -> int:
    return int(javascript.crc32c(data, crc))


def value(data: bytes) -> int:
    return extend(0, data)
