"""Serialized engines from TensorRT 7 on, in which each value follows a tag of four bytes.

The tags' numbers change with the version, but their arrangement has not:

    count of layers · for each: mark, type, tensors, name, [metadata], mark, type, tactic, weights

So a string is a layer's name if the mark, the type and the tactic follow it, and the counts tell whether
all were found.
"""

from __future__ import annotations

import re
from typing import BinaryIO, Iterator, List, Tuple

from tftrt_board.model.errors import InputError
from tftrt_board.readers import wire
from tftrt_board.readers.serialized_engines.scanning import Names, matches, number_at
from tftrt_board.readers.wire import Span

# A string has a tag and its length, then these six bytes, its length again, and its text.
_STRING = re.compile(rb"\x01[\0\x80][\x0c\x0d][\0\x80]\x01\0(...\0{5})(?<=\1.{14})", re.DOTALL)
_BEFORE_MATCH, _TO_LENGTH, _TO_TEXT = 12, 6, 14
_AFTER_NAME = re.compile(rb"(..\x01\0\x07.\x01\0)....[\x08\x09].\x01\0", re.DOTALL)
_AFTER_NAME_BYTES = 16
_COUNT = rb"\x08.\x01\0(....)\0{4}(?:..\x01\0)?"
_LONGEST_TENSOR_LIST = 1 << 20


def layer_names(stream: BinaryIO, engine: Span) -> List[str]:
    """Empty if nothing in the engine has this layout."""
    names = Names(stream, engine)
    left, previous_end = 0, engine.start
    for name, mark in _marked_names(stream, engine):
        if not left:  # an engine may hold several lists, as for several optimization profiles
            left = _count_before(stream, Span(previous_end, name.start), mark)
        names.add(name)
        left, previous_end = left - 1, name.end
    if left:
        raise InputError("the engine counts more layers than were found")
    return names.found


def _marked_names(stream: BinaryIO, engine: Span) -> Iterator[Tuple[Span, bytes]]:
    previous, has_metadata = Span(0, 0), None
    for start in matches(stream, engine, _STRING):
        length = number_at(stream, engine, start + _TO_LENGTH, 8)
        text = Span(start + _TO_TEXT, start + _TO_TEXT + length)
        if text.end + _AFTER_NAME_BYTES > engine.end:
            continue
        if after := _AFTER_NAME.match(wire.read(stream, Span(text.end, text.end + _AFTER_NAME_BYTES))):
            follows_a_string = previous.end == start - _BEFORE_MATCH
            if has_metadata not in (None, follows_a_string):
                raise InputError("only some of the engine's layers have metadata")
            has_metadata = follows_a_string
            yield previous if has_metadata else text, after[1]
        previous = text


def _count_before(stream: BinaryIO, gap: Span, mark: bytes) -> int:
    data = wire.read(stream, Span(max(gap.start, gap.end - _LONGEST_TENSOR_LIST), max(gap)))
    counts = re.findall(_COUNT + re.escape(mark), data, re.DOTALL)
    count = int.from_bytes(counts[-1], "little") if counts else 0
    if not count:
        raise InputError("the engine has a layer that it does not count")
    return count
