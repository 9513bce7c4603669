"""A serialized engine's first bytes, which give its layout, its size and in some versions a checksum."""

from __future__ import annotations

import struct
import zlib
from typing import BinaryIO, List

from tftrt_board.model.errors import InputError
from tftrt_board.readers import wire
from tftrt_board.readers.chunks import chunks
from tftrt_board.readers.wire import Span

HEADER_BYTES = 24
_BARE, _WRAPPED = b"ptrt", b"ftrt"  # the second from TensorRT 8.6
_CHECKSUM_AT = {0x61: 20, 0x2B: 12}  # by the number after `_BARE`: TensorRT 7.1 and 8.0
_LARGEST_ENGINE = 1 << 40


def is_flat_buffer(head: bytes) -> bool:
    """TensorRT 5 began with the engine's size, and no magic word."""
    return head[4:16] == b"\0\0\0\0\x1c\0\0\0\0\0\0\0"


def has_engine_header(head: bytes) -> bool:
    return head[:4] in (_BARE, _WRAPPED) or is_flat_buffer(head)


def may_be_whole(head: bytes, size: int) -> bool:
    """Whether `head` is an engine's header that does not declare more than `size` bytes."""
    if len(head) < HEADER_BYTES or not has_engine_header(head):
        return False
    declared = _declared_sizes(head)
    return size in declared or not any(size < each < _LARGEST_ENGINE for each in declared)


def _declared_sizes(head: bytes) -> List[int]:
    """The candidates for the engine's size. Its field has moved between versions, so only one is real."""
    if is_flat_buffer(head):
        return [struct.unpack_from("<Q", head)[0]]
    if head.startswith(_WRAPPED):
        return [struct.unpack_from("<Q", head, 16)[0]]
    return [HEADER_BYTES + struct.unpack_from("<Q", head, at)[0] for at in (12, 16)]


def verify(stream: BinaryIO, engine: Span) -> None:
    head = wire.read(stream, Span(engine.start, engine.start + HEADER_BYTES))
    if engine.size not in _declared_sizes(head):
        raise InputError("the engine does not have the size that it states")
    at = _CHECKSUM_AT.get(struct.unpack_from("<I", head, 4)[0]) if head.startswith(_BARE) else None
    if at is not None:
        checksum = 0
        for chunk in chunks(stream, Span(engine.start + HEADER_BYTES, engine.end)):
            checksum = zlib.crc32(chunk, checksum)
        if checksum != struct.unpack_from("<I", head, at)[0]:
            raise InputError("the engine fails its checksum")
