"""TF-TRT's segmenter: which acceptable ops go together, and which segments become engines."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Hashable, Iterable, List, Optional, Sequence

from tftrt_board.converter.segmenter.merge import Merger
from tftrt_board.converter.segmenter.network import Network
from tftrt_board.model.graph import UNCOUNTED_IN_SEGMENTS
from tftrt_board.model.log import Quote
from tftrt_board.model.run import Reason

UNKNOWN_SIZE = sys.maxsize  # of an engine that cannot be opened, so that no limit drops it


@dataclass(eq=False)
class Segment:
    ops: List[str]  # `Op.id`s. Consts are left out, since every engine gets its own copies
    size: int  # as minimum_segment_size counts it
    engine: Optional[str] = None  # the engine that it became
    quote: Optional[Quote] = None
    is_too_small: bool = False  # the log says that it was dropped for its size
    obstacle: Optional[Reason] = None  # what keeps it native, whatever the size and the cap


def segment_size(op_types: Iterable[str], counts_identities: bool) -> int:
    return sum(counts_identities or op_type not in UNCOUNTED_IN_SEGMENTS for op_type in op_types)


def find_segments(
    network: Network, accepted: Sequence[bool], batches: Sequence[Optional[Hashable]], counts_identities: bool
) -> List[Segment]:
    """Every segment, even those too small for an engine, in the converter's order."""
    ops, readers = network.ops, network.readers
    segments = []
    for _, nodes in sorted(Merger(network, accepted, batches).clusters().items()):
        members = [ops[node] for node in nodes if ops[node].type != "Const"]
        if members:
            inside = set(nodes)
            # A Const that is read outside leaves its segment.
            constants = sum(ops[node].type == "Const" and inside.issuperset(readers[node]) for node in nodes)
            size = constants + segment_size([op.type for op in members], counts_identities)
            segments.append(Segment([op.id for op in members], size))
    return segments


def largest(segments: Sequence[Segment], minimum_size: int, cap: int) -> List[Segment]:
    """The segments that get an engine, in the order given. A cap of 0 means no limit."""
    qualified = [segment for segment in segments if segment.size >= max(minimum_size, 1)]
    if not 0 < cap < len(qualified):
        return qualified
    kept = set(sorted(qualified, key=lambda segment: -segment.size)[:cap])
    return [segment for segment in qualified if segment in kept]
