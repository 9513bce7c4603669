"""Reads a part of a file a chunk at a time, since it can have gigabytes."""

from __future__ import annotations

from typing import BinaryIO, Iterator

from tftrt_board.readers import wire
from tftrt_board.readers.wire import Span

CHUNK_BYTES = 1 << 20


def chunk_spans(span: Span) -> Iterator[Span]:
    for start in range(span.start, span.end, CHUNK_BYTES):
        yield Span(start, min(start + CHUNK_BYTES, span.end))


def chunks(stream: BinaryIO, span: Span) -> Iterator[bytes]:
    return (wire.read(stream, each) for each in chunk_spans(span))
