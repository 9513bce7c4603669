"""Why each op stayed native."""

from __future__ import annotations

from typing import Dict

from tftrt_board.analysis.reasons.advice import describe
from tftrt_board.analysis.reasons.conversion import Conversion
from tftrt_board.analysis.reasons.judge import code_of_message
from tftrt_board.model.graph import Specs
from tftrt_board.model.run import Reason, Run

__all__ = ["DROPPED", "code_of_message", "describe", "explain"]

# The codes of ops that were acceptable, and stayed native with their segment.
DROPPED = frozenset({"segment_too_small", "engine_cap", "conversion_failed"})


def explain(run: Run, specs: Specs) -> Dict[str, Reason]:
    """By `Op.id`, in flow order: every native op, and the native plumbing that the log refuses."""
    if run.graph is None or all(op.engine is not None for op in run.graph.ops.values()):
        return {}
    return Conversion.of(run, run.graph, specs).reasons()
