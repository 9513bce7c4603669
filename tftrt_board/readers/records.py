"""TFRecord framing, which event files and engine assets share."""

from __future__ import annotations

import struct
from typing import BinaryIO, Iterator

import google_crc32c

from tftrt_board.model.errors import InputError
from tftrt_board.readers import wire
from tftrt_board.readers.chunks import chunks
from tftrt_board.readers.wire import Span

HEADER_BYTES, FOOTER_BYTES = 12, 4


def _masked(crc: int) -> bytes:
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def frame(payload: bytes) -> bytes:
    length = struct.pack("<Q", len(payload))
    return length + _masked(google_crc32c.value(length)) + payload + _masked(google_crc32c.value(payload))


def is_header(data: bytes) -> bool:
    return data[8:HEADER_BYTES] == _masked(google_crc32c.value(data[:8]))


def verify(stream: BinaryIO, payload: Span) -> None:
    crc = 0
    for chunk in chunks(stream, payload):
        crc = google_crc32c.extend(crc, chunk)
    if wire.read(stream, Span(payload.end, payload.end + FOOTER_BYTES)) != _masked(crc):
        raise damaged(payload.start - HEADER_BYTES)


def damaged(position: int) -> InputError:
    return InputError(f"the file is damaged: the record at byte {position:,} fails its checksum")


def payloads(stream: BinaryIO) -> Iterator[Span]:
    position, end = wire.whole(stream)
    while position < end:
        header = wire.read(stream, Span(position, position + HEADER_BYTES))
        if not is_header(header):
            raise damaged(position)
        start = position + HEADER_BYTES
        position = start + struct.unpack_from("<Q", header)[0] + FOOTER_BYTES
        if position > end:
            raise InputError(wire.CUT_SHORT)
        yield Span(start, position - FOOTER_BYTES)
