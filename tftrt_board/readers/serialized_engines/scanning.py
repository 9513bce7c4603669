"""Finds strings and numbers in a serialized engine, without holding all of it."""

from __future__ import annotations

from typing import BinaryIO, Iterator, List, Pattern

from tftrt_board.model.errors import InputError
from tftrt_board.readers import wire
from tftrt_board.readers.chunks import chunk_spans
from tftrt_board.readers.wire import Span

_CONTEXT_BYTES = 64  # no pattern looks further, ahead or behind
_MOST_MATCHES = 2_000_000
_MOST_LAYERS = 200_000
_MOST_TEXT_BYTES = 64 << 20
_LONGEST_NAME = 1 << 16


def matches(stream: BinaryIO, span: Span, pattern: Pattern[bytes]) -> Iterator[int]:
    """Where each match starts. The caller may move the stream meanwhile."""
    count = 0
    for own in chunk_spans(span):
        start = max(own.start - _CONTEXT_BYTES, span.start)
        with_context = wire.read(stream, Span(start, min(own.end + _CONTEXT_BYTES, span.end)))
        for match in pattern.finditer(with_context, own.start - start):
            if start + match.start() < own.end:
                count += 1
                if count > _MOST_MATCHES:
                    raise InputError("the engine has more strings than the limit")
                yield start + match.start()


def read_within(stream: BinaryIO, engine: Span, start: int, size: int) -> bytes:
    if not engine.start <= start <= engine.end - size:
        raise InputError("the engine points outside itself")
    return wire.read(stream, Span(start, start + size))


def number_at(stream: BinaryIO, engine: Span, start: int, size: int, signed: bool = False) -> int:
    return int.from_bytes(read_within(stream, engine, start, size), "little", signed=signed)


class Names:
    """Collects an engine's layer names, which must be text, within limits."""

    def __init__(self, stream: BinaryIO, engine: Span) -> None:
        self.found: List[str] = []
        self._stream, self._engine = stream, engine
        self._bytes = 0

    def add(self, text: Span) -> None:
        self._bytes += text.size
        if text.size > _LONGEST_NAME or self._bytes > _MOST_TEXT_BYTES or len(self.found) >= _MOST_LAYERS:
            raise InputError("the engine has more or longer names than the limit")
        name = read_within(self._stream, self._engine, text.start, text.size).decode(errors="replace")
        if not name or not name.isprintable() or "\ufffd" in name:
            raise InputError("a layer's name in the engine is not text")
        self.found.append(name)
