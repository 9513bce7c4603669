"""The segments that a conversion found, dropped ones included: from a verbose log, or by segmenting again."""

from __future__ import annotations

import re
from collections import Counter
from typing import Dict, Hashable, List, Mapping, Optional, Sequence, Tuple

from tftrt_board.converter.reasons.validator import batch_inputs
from tftrt_board.converter.segmenter import UNKNOWN_SIZE, Segment, segment_size
from tftrt_board.graph.shapes import Shapes
from tftrt_board.graph.shapes.dims import Dim, Symbol, settle
from tftrt_board.model.graph import Graph, Op
from tftrt_board.model.log import ConversionLog


def logged_segments(
    graph: Graph, log: ConversionLog, ids: Mapping[str, str], counts_identities: bool
) -> Optional[List[Segment]]:
    """The segments that a verbose log lists, or None if they do not match this graph's engines."""
    segments = []
    for logged in log.segments:
        named = (graph.ops[ids[name]] for name in logged.nodes if name in ids)
        ops = [op for op in named if op.type != "Const"]
        engines = {op.engine for op in ops}
        if len(engines) > 1:
            return None
        size = segment_size(logged.nodes.values(), counts_identities)
        segment = Segment([op.id for op in ops], size, next(iter(engines), None))
        segment.is_too_small, segment.quote = logged.too_small is not None, logged.too_small or logged.quote
        segments.append(segment)
    # A logged segment with no op in the graph belongs to an engine whose contents the file lacks.
    opaque = sorted(
        (name for name, engine in graph.engines.items() if not engine.contents_known), key=_engine_number
    )
    for segment, name in zip([each for each in segments if not each.ops and not each.is_too_small], opaque):
        segment.engine = name
    for segment in segments:
        if segment.engine is not None:
            segment.ops = _operations(graph, segment.engine)
    made = sorted(segment.engine for segment in segments if segment.engine is not None)
    return segments if made == sorted(graph.engines) and any(segment.ops for segment in segments) else None


def _operations(graph: Graph, engine: str) -> List[str]:
    return [name for name in graph.engines[engine].members if graph.ops[name].type != "Const"]


def engine_segments(graph: Graph, counts_identities: bool) -> List[Segment]:
    """A segment for each engine, in the order of the engines' numbers."""
    copies = Counter(op.name for op in graph.ops.values() if op.type == "Const")
    segments = []
    for name in sorted(graph.engines, key=_engine_number):
        engine = graph.engines[name]
        own = (op.type for op in map(graph.ops.__getitem__, engine.members) if copies.get(op.name, 0) < 2)
        size = segment_size(own, counts_identities) if engine.contents_known else UNKNOWN_SIZE
        segments.append(Segment(_operations(graph, name), size, name))
    return segments


def _engine_number(name: str) -> Tuple[int, str]:
    match = re.search(r"\d{1,9}$", name)
    return (int(match[0]) if match else 0, name)


def batch_of(op: Op, shapes: Shapes) -> Optional[Dim]:
    """The op's batch size: the first dimension of its input of highest rank.

    Among inputs of that rank, an unknown size wins over a known one, and a larger over a smaller.
    """
    batch: Optional[Dim] = None
    rank = 1
    for tensor in batch_inputs(op.type, op.inputs):
        shape = shapes.info(tensor).shape
        if shape and len(shape) >= rank:
            first = settle(shape[0])
            is_larger = isinstance(batch, int) and (isinstance(first, Symbol) or first > batch)
            if batch is None or len(shape) > rank or is_larger:
                batch, rank = first, len(shape)
    return batch


def batch_labels(
    ops: Sequence[Op], accepted: Sequence[bool], shapes: Shapes, together: Sequence[Segment]
) -> List[Optional[Hashable]]:
    """A label for each op's batch size. Only ops with equal labels may share an engine.

    `together` are segments that really formed, so their ops' unknown batch sizes were equal.
    """
    same: Dict[Hashable, Hashable] = {}

    def label(batch: Hashable) -> Hashable:
        while batch in same:
            batch = same[batch]
        return batch

    batches = {
        op.id: batch_of(op, shapes) for op, is_accepted in zip(ops, accepted) if is_accepted and op.inputs
    }
    for segment in together:
        labels = {label(batches[name]) for name in segment.ops if batches.get(name) is not None}
        first = min(labels, key=lambda each: not isinstance(each, int), default=None)
        same.update({each: first for each in labels if each is not first and isinstance(each, Symbol)})
    return [label(batches.get(op.id)) for op in ops]
