"""Which op types a plan takes off the denylist."""

from __future__ import annotations

from typing import FrozenSet, Sequence

from tftrt_board.advice.plan.score import Scorer
from tftrt_board.advice.plan.search import CHANGE_COST
from tftrt_board.converter.decisions import ConverterDecisions
from tftrt_board.converter.what_if import Prediction
from tftrt_board.model.settings import DEFAULT_MINIMUM_SIZE, NO_CAP, Change


def types_to_allow(
    decisions: ConverterDecisions, stated: Sequence[str], modes: Sequence[bool], scorer: Scorer
) -> FrozenSet[str]:
    """Those of a denylist that is only inferred, and the `stated` ones if that is safe and worth a change.

    `modes` are the values that use_dynamic_shape may take.
    """
    ops, reasons = decisions.facts.graph.ops, decisions.reasons.items()
    denied = frozenset(ops[op_id].type for op_id, reason in reasons if reason.code == "denylisted")
    inferred = denied.difference(stated)
    if inferred == denied:
        return inferred

    def predictions(allowed: FrozenSet[str]) -> Sequence[Prediction]:
        limits = Change(minimum_segment_size=DEFAULT_MINIMUM_SIZE, max_engines=NO_CAP)
        return [
            decisions.predict(Change(**limits.given(), use_dynamic_shape=mode, assume_supported=allowed))
            for mode in modes
        ]

    hazardous = {struck.op.type for each in predictions(denied) for struck in each.hazards}
    harmless = inferred | (denied - hazardous)
    before, after = (_best_score(predictions(allowed), scorer) for allowed in (inferred, harmless))
    return harmless if after - before > CHANGE_COST else inferred


def _best_score(predictions: Sequence[Prediction], scorer: Scorer) -> float:
    """An engine that costs more than it holds counts for nothing, since a minimum size can drop it."""
    return max(
        sum(max(scorer.engine_score(segment.ops), 0) for segment in each.engines) for each in predictions
    )
