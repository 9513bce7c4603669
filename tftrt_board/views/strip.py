"""The placement strip."""

from __future__ import annotations

import itertools
from typing import List, Optional, Tuple

from tftrt_board.analysis.analysis import Analysis
from tftrt_board.model.run import RunKind
from tftrt_board.views.graph.hierarchy import hierarchy_of


def strip(analysis: Analysis) -> List[Tuple[int, Optional[str]]]:
    """Runs of ops with one engine or none, in the Segments view's order. Empty if some ops are unknown."""
    if analysis.kind is not RunKind.MODEL:
        return []
    hierarchy = hierarchy_of(analysis, "segments")
    if hierarchy.root.unknown_engines:
        return []
    engines = (op.engine for op in hierarchy.nodes if not op.is_plumbing)
    return [(len(list(ops)), engine) for engine, ops in itertools.groupby(engines)]
