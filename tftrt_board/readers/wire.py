"""Walks protobuf's wire format in a file, so that large fields are stepped over and never read.

It seeks and reads. A memory map would count against the process, and kill it if the file shrank.
"""

from __future__ import annotations

from typing import BinaryIO, Iterator, NamedTuple, Optional, Tuple

from tftrt_board.model.errors import InputError
from tftrt_board.model.limits import MAX_NODES

_VARINT, _FIXED64, _SIZED, _FIXED32 = 0, 1, 2, 5
_LONGEST_HEADER = 20

CUT_SHORT = "the file ends early: it is truncated, or still being written"


class Span(NamedTuple):
    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start


class Field(NamedTuple):
    number: int
    start: int  # of the tag
    value: Span
    is_sized: bool  # a string, bytes or a message


def whole(stream: BinaryIO) -> Span:
    return Span(0, stream.seek(0, 2))


def read(stream: BinaryIO, span: Span) -> bytes:
    stream.seek(span.start)
    data = stream.read(span.size)
    if len(data) < span.size:
        raise InputError(CUT_SHORT)
    return data


def _varint(data: bytes, at: int) -> Tuple[int, int]:
    value = shift = 0
    while True:
        byte = data[at]
        at += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value, at
        shift += 7


def _damaged(position: int) -> InputError:
    return InputError(f"the file is damaged: byte {position:,} does not start a protobuf field")


def too_many_nodes() -> InputError:
    return InputError(f"the file has more nodes or fields than the limit of {MAX_NODES:,}")


def fields(stream: BinaryIO, message: Span, allow_cut: bool = False) -> Iterator[Field]:
    """The message's fields. `allow_cut` lets the last one run past the end, to tell what a cut file was."""
    position, end = message
    for _ in range(MAX_NODES + 1):  # no message has more fields than a graph has nodes
        if position >= end:
            return
        stream.seek(position)
        header = stream.read(_LONGEST_HEADER)
        try:
            tag, start = _varint(header, 0)
            kind = tag & 7
            if kind == _SIZED:
                size, start = _varint(header, start)
            elif kind == _VARINT:
                size = _varint(header, start)[1] - start
            elif kind in (_FIXED32, _FIXED64):
                size = 4 if kind == _FIXED32 else 8
            else:
                raise _damaged(position)
        except IndexError:
            raise (InputError(CUT_SHORT) if len(header) < _LONGEST_HEADER else _damaged(position)) from None
        value = Span(position + start, position + start + size)
        if tag < 8:
            raise _damaged(position)
        if value.end > end and not allow_cut:
            raise InputError(CUT_SHORT) if end == whole(stream).end else _damaged(position)
        yield Field(tag >> 3, position, Span(value.start, end) if value.end > end else value, kind == _SIZED)
        position = value.end
    raise too_many_nodes()


def all_sized(stream: BinaryIO, message: Span, number: int) -> Iterator[Span]:
    return (field.value for field in fields(stream, message) if field.number == number and field.is_sized)


def find(stream: BinaryIO, message: Span, *path: int) -> Optional[Span]:
    """The first value at a path of field numbers."""
    span: Optional[Span] = message
    for number in path:
        span = span and next(all_sized(stream, span, number), None)
    return span


def encode_sized(number: int, value: bytes) -> bytes:
    header = bytearray([number << 3 | _SIZED])
    size = len(value)
    while size > 0x7F:
        header.append(size & 0x7F | 0x80)
        size >>= 7
    header.append(size)
    return bytes(header) + value
