"""Finds graphs, recorded runs and profiles in an event file, stepping over everything else.

TensorBoard's data provider is not used: it loses one of two graphs at a step, hides MetaGraphDef
events, and holds the weights in memory.
"""

from __future__ import annotations

import struct
from dataclasses import dataclass, field
from typing import BinaryIO, List, NamedTuple, Optional

from tftrt_board.model.errors import InputError
from tftrt_board.readers import records, wire
from tftrt_board.readers.records import FOOTER_BYTES, HEADER_BYTES
from tftrt_board.readers.wire import Span

PLUGIN_NAME = "tftrt"

_EVENT_SUMMARY = 5
_EVENT_KINDS = {4: "graph_def", 8: "run_metadata", 9: "meta_graph"}
_PLUGIN_KINDS = {
    PLUGIN_NAME.encode(): "recording",
    b"graph_run_metadata": "run_metadata",
    b"graph_run_metadata_graph": "trace",
}
_VALUE_TAG, _VALUE_PLUGIN_NAME, _VALUE_BLOB = (1,), (9, 1, 1), (8, 8)
_RUN_METADATA_GRAPHS, _PRE_OPTIMIZATION_GRAPH = 4, 2

_CHUNK = 1 << 14
_PEEK = HEADER_BYTES + 22  # covers an event's time, its step and the tag of what it holds
_ALWAYS_VERIFIED = 1 << 20  # in a larger file, checking every image would take too long
_SMALL_SUMMARY = 200  # less than an empty recorded run
_EDGE = 300  # a summary's plugin name is this close to one of its ends
_TIME, _STEP, _SUMMARY_TAG = 0x09, 0x10, _EVENT_SUMMARY << 3 | 2
_FINGERPRINT = Span(0, 32)  # the first record has the time at which the file was opened
_LENGTH = struct.Struct("<Q")


class Payload(NamedTuple):
    kind: str  # "graph_def", "meta_graph", "trace", "run_metadata" or "recording"
    tag: str
    span: Span
    record: Span
    checksum: bytes


@dataclass
class Scan:
    """How far a file has been read, so that a file that grows is only read from there."""

    fingerprint: bytes = b""
    position: int = 0
    payloads: List[Payload] = field(default_factory=list)
    problem: Optional[str] = None
    is_complete: bool = False


def is_event_file(head: bytes) -> bool:
    # Data sets and engine assets are TFRecords too, but their records open with field 1 as a message.
    return len(head) > HEADER_BYTES and records.is_header(head) and head[HEADER_BYTES] != 0x0A


def scan(stream: BinaryIO, earlier: Optional[Scan] = None, max_chunks: Optional[int] = None) -> Scan:
    end = wire.whole(stream).end
    fingerprint = wire.read(stream, Span(0, min(end, _FINGERPRINT.end)))
    result = Scan(fingerprint)
    if earlier and earlier.fingerprint == fingerprint and earlier.position <= end and not earlier.problem:
        result.position, result.payloads = earlier.position, list(earlier.payloads)
    try:
        chunks = 0
        while _advance(stream, result, end):
            chunks += 1
            if chunks == max_chunks:
                return result
    except InputError as error:
        result.problem = str(error)
    result.is_complete = True
    return result


def _content_tag(chunk: bytes, at: int) -> int:
    """The tag that follows an event's time and step."""
    if chunk[at] == _TIME:
        at += 9
    if chunk[at] == _STEP:
        at += 1
        for _ in range(10):
            at += 1
            if chunk[at - 1] < 0x80:
                break
    return chunk[at]


def _advance(stream: BinaryIO, state: Scan, end: int) -> bool:
    """Steps over a chunk's small summaries and one other record. False at the end of the file."""
    stream.seek(state.position)
    chunk = stream.read(min(_CHUNK, end - state.position))
    size, at, unpack = len(chunk), 0, _LENGTH.unpack_from
    chunk += bytes(_PEEK)
    while True:  # scalars come by the million, so this loop is kept bare
        length = unpack(chunk, at)[0]
        after = at + length + 16
        if not 12 < length < _SMALL_SUMMARY or after > size or chunk[at + 21] not in (_STEP, _SUMMARY_TAG):
            break
        at = after
    state.position += at
    if size - at < _PEEK and state.position + size - at < end:
        return True
    if size - at < HEADER_BYTES:
        return False
    if not records.is_header(chunk[at : at + HEADER_BYTES]):
        raise records.damaged(state.position)
    record = Span(state.position + HEADER_BYTES, state.position + HEADER_BYTES + length)
    number = _content_tag(chunk, at + HEADER_BYTES) >> 3
    if record.end + FOOTER_BYTES > end:
        if number in _EVENT_KINDS or _names_our_plugin(chunk[at : at + _EDGE]):
            raise InputError(wire.CUT_SHORT)
        return False  # a training job is partway through a summary
    if number in _EVENT_KINDS or (number == _EVENT_SUMMARY and _may_be_ours(stream, record)):
        state.payloads += _payloads(stream, record)
    elif number != _EVENT_SUMMARY or end < _ALWAYS_VERIFIED:
        records.verify(stream, record)  # it may be a graph whose tag is damaged
    state.position = record.end + FOOTER_BYTES
    return True


def _names_our_plugin(data: bytes) -> bool:
    return any(name in data for name in _PLUGIN_KINDS)


def _may_be_ours(stream: BinaryIO, record: Span) -> bool:
    head = Span(record.start, min(record.end, record.start + _EDGE))
    tail = Span(max(record.start, record.end - _EDGE), record.end)
    return any(_names_our_plugin(wire.read(stream, edge)) for edge in (head, tail))


def _payloads(stream: BinaryIO, record: Span) -> List[Payload]:
    def read_at(message: Span, *path: int) -> bytes:
        return wire.read(stream, wire.find(stream, message, *path) or Span(0, 0))

    found = []
    for number, _, value, _ in wire.fields(stream, record):
        if _EVENT_KINDS.get(number) == "run_metadata":
            found.append(("run_metadata", read_at(value, 1), wire.find(stream, value, 2)))
        elif number in _EVENT_KINDS:
            found.append((_EVENT_KINDS[number], b"", value))
        elif number == _EVENT_SUMMARY:
            for summary in wire.all_sized(stream, value, 1):
                kind = _PLUGIN_KINDS.get(read_at(summary, *_VALUE_PLUGIN_NAME))
                if kind:
                    found.append(
                        (kind, read_at(summary, *_VALUE_TAG), wire.find(stream, summary, *_VALUE_BLOB))
                    )
                elif read_at(summary, *_VALUE_TAG) == PLUGIN_NAME.encode():
                    records.verify(stream, record)  # our tag without our plugin's name suggests damage
    checksum = wire.read(stream, Span(record.end, record.end + FOOTER_BYTES))
    return [
        Payload(kind, tag.decode(errors="replace"), span, record, checksum)
        for kind, tag, span in found
        if span
    ]


def traced_graphs(stream: BinaryIO, run_metadata: Span) -> List[Span]:
    functions = wire.all_sized(stream, run_metadata, _RUN_METADATA_GRAPHS)
    graphs = (wire.find(stream, function, _PRE_OPTIMIZATION_GRAPH) for function in functions)
    return [graph for graph in graphs if graph and graph.size]
