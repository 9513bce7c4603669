"""Which open sizes, if the user fixed them, are predicted to merge engines."""

from __future__ import annotations

from typing import Callable, Mapping, NamedTuple, Optional, Sequence

from tftrt_board.advice.analysis import Analysis
from tftrt_board.fixing.rewriter_process import NarrowedGraph
from tftrt_board.model.graph import Dims
from tftrt_board.model.settings import DEFAULT_MINIMUM_SIZE, NO_CAP, Change

_AS_FIX_CONVERTS = Change(
    use_dynamic_shape=True, max_engines=NO_CAP, minimum_segment_size=DEFAULT_MINIMUM_SIZE
)


class Suggestion(NamedTuple):
    shapes: Mapping[str, Dims]
    engine_count: int  # predicted


def suggest(
    narrowed_graphs: Sequence[NarrowedGraph], engine_count: int, analysed: Callable[[NarrowedGraph], Analysis]
) -> Optional[Suggestion]:
    """The input sizes that are predicted to give the fewest engines, if that is below `engine_count`.

    The first graph has the present sizes, for which the converter made `engine_count` engines.
    """
    if engine_count <= 1 or len(narrowed_graphs) <= 1:
        return None
    present, *narrower = narrowed_graphs

    def predicted(graph: NarrowedGraph) -> Suggestion:
        analysis = analysed(graph)
        count = analysis.predict(_AS_FIX_CONVERTS).engine_count
        # The converter opens loops and branches, and a prediction does not, so it misses their engines.
        if any(op.owner for op in analysis.graph.ops.values()):
            count += engine_count - analysed(present).predict(_AS_FIX_CONVERTS).engine_count
        return Suggestion(graph.shapes, count)

    best = min(map(predicted, narrower), key=lambda each: each.engine_count)
    return best if 0 < best.engine_count < engine_count else None
