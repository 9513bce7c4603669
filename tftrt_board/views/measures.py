"""Work and time, added up over some of a run's nodes."""

from __future__ import annotations

from typing import List, NamedTuple, Optional, Sequence

from tftrt_board.analysis.analysis import Analysis
from tftrt_board.analysis.engine_layers.described import DescribedLayer, describe_exports
from tftrt_board.model.graph import Op
from tftrt_board.model.memo import memoized


class WorkShare(NamedTuple):
    flops: int
    flops_in_engines: int
    unknown_ops: int  # whose FLOPs are missing from the other two


def work_of(analysis: Analysis, nodes: Sequence[Op]) -> WorkShare:
    flops = analysis.work.flops
    unknown = analysis.work.unknown_ids
    return WorkShare(
        sum(flops.get(op.id, 0) for op in nodes),
        sum(flops.get(op.id, 0) for op in nodes if op.engine is not None),
        sum(op.id in unknown for op in nodes),
    )


def time_of(analysis: Analysis, nodes: Sequence[Op]) -> Optional[float]:
    """In µs. An engine's time is not split among its ops, so it counts only if all of them are here."""
    timing, graph = analysis.timing, analysis.graph
    if timing is None:
        return None
    ids = {op.id for op in nodes}
    whole = {
        name for name in {op.engine for op in nodes} if name and ids.issuperset(graph.engines[name].members)
    }
    of_engines = sum(timing.engine_us.get(name) or 0.0 for name in whole)
    of_other_ops = sum(timing.op_us.get(op.id, 0.0) for op in nodes if op.engine not in whole)
    return (of_engines + of_other_ops) or None


@memoized
def built_layers(analysis: Analysis) -> List[DescribedLayer]:
    """The layers that TensorRT made of the run's engines, where an export shows them."""
    return [layer for export in describe_exports(analysis.run) for layer in export.layers]
