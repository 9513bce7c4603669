"""What the converter would do under other settings, predicted by running its rules again."""

from __future__ import annotations

from collections import Counter
from typing import Dict, List, NamedTuple

from tftrt_board.converter.reasons import DROPPED
from tftrt_board.converter.what_if.prediction import Prediction
from tftrt_board.model.graph import Graph
from tftrt_board.model.settings import Change

__all__ = ["Blocker", "Prediction", "rank_blockers"]

_NOT_BLOCKERS = DROPPED | {"control_flow", "jit_compiled", "kept_native", "graph_output", "unknown"}
# Each op type tried costs one run of the segmenter, so only small graphs try more types than `limit`.
_RANKING_BUDGET = 12_000


class Blocker(NamedTuple):
    op_type: str
    code: str  # the commonest reason for refusing it
    refused_ops: int
    gained_ops: int  # how many more ops engines would hold, the dropped ones around it included
    engine_count: int  # predicted
    change: Change


def rank_blockers(base: Prediction, graph: Graph, limit: int) -> List[Blocker]:
    """The op types refused in `base` whose support would add the most ops, then save the most engines."""
    codes: Dict[str, Counter[str]] = {}
    for op_id, reason in base.native_reasons.items():
        if reason.code not in _NOT_BLOCKERS:
            codes.setdefault(graph.ops[op_id].type, Counter())[reason.code] += 1
    commonest = sorted(codes, key=lambda op_type: (-sum(codes[op_type].values()), op_type))
    blockers = []
    for op_type in commonest[: max(limit, _RANKING_BUDGET // len(graph.ops))]:
        prediction = base.varied(Change(assume_supported=frozenset({op_type})))
        code, refused = codes[op_type].most_common(1)[0][0], sum(codes[op_type].values())
        gain = prediction.ops_in_engines - base.ops_in_engines
        blockers.append(Blocker(op_type, code, refused, gain, prediction.engine_count, prediction.change))
    return sorted(blockers, key=lambda blocker: (-blocker.gained_ops, blocker.engine_count))[:limit]
