"""The placement strip."""

from __future__ import annotations

import itertools
from typing import Iterable, List, Optional, Tuple

from tftrt_board.advice.analysis import Analysis
from tftrt_board.model.graph import Op
from tftrt_board.views.graph.hierarchy import hierarchy_of

Strip = List[Tuple[int, Optional[str]]]  # consecutive ops with one engine or none: how many, and the engine


def strip(analysis: Analysis) -> Strip:
    """A model's ops in the Segments view's order. Empty if some ops are unknown."""
    hierarchy = hierarchy_of(analysis, "segments")
    if hierarchy.root.unknown_engines:
        return []
    return strip_of(op for op in hierarchy.nodes if not op.is_plumbing)


def strip_of(ops: Iterable[Op]) -> Strip:
    return [(len(list(piece)), engine) for engine, piece in itertools.groupby(op.engine for op in ops)]
