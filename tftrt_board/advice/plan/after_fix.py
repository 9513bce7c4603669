"""Where a plan ends if `fix` replaces the ops that it is predicted to."""

from __future__ import annotations

from typing import Dict, Optional, Sequence

from tftrt_board.converter.decisions import ConverterDecisions
from tftrt_board.converter.fixable.loops import loops_of
from tftrt_board.converter.hazards import to_repair
from tftrt_board.converter.what_if import Prediction
from tftrt_board.graph.facts import GraphFacts
from tftrt_board.model.run import Reason
from tftrt_board.model.settings import DEFAULT_MINIMUM_SIZE, NO_CAP, Change, Settings

# What `fix` and its script convert with, whatever denylist the shell has.
FIX_SETTINGS = Settings(use_dynamic_shape=True, max_engines=NO_CAP, op_denylist=())
_AS_CONVERTED = Change(use_dynamic_shape=True, minimum_segment_size=DEFAULT_MINIMUM_SIZE, max_engines=NO_CAP)
_FEW_OPS = 10
_KEPT = Reason("kept_native", "inferred", "`tftrt-board fix` is predicted to keep it native.")


def after_fix(decisions: ConverterDecisions, like: Prediction) -> Optional[Prediction]:
    """`like` is any prediction of the plan, whose work is reused. Each replaced op counts as one."""
    facts = decisions.facts
    if facts.counts.coverage is None:
        return None
    reasons = decisions.reasons.items()
    overruled: Dict[str, Optional[Reason]] = {
        op_id: None for op_id, reason in reasons if reason.rewrite or reason.code == "denylisted"
    }
    ops = facts.graph.ops
    inlined = {ops[op_id].call for op_id in overruled} - {None}
    overruled.update(
        (op.id, None) for op in ops.values() if inlined and op.is_plumbing and op.call in inlined
    )
    if facts.flow.in_loop:
        loops = loops_of(facts.specs.as_converted)
        overruled.update(dict.fromkeys((loops.unrolled | loops.unrolled_structure) - loops.kept_whole))
    overruled.update(dict.fromkeys(facts.selection.ops, _KEPT))
    ending = like.varied(_AS_CONVERTED, overruled)
    # A prediction in the same mode has its hazards at hand. Merging engines ends some, and seldom adds any.
    is_clear = like.change.use_dynamic_shape and not _unrepaired(like)
    unrepaired = {} if is_clear else _unrepaired(ending)
    return ending.varied(Change(), {**overruled, **unrepaired}) if unrepaired else ending


def _unrepaired(prediction: Prediction) -> Dict[str, Reason]:
    return {each.op.id: _KEPT for each in to_repair(prediction.hazards) if not each.hazard.repairs}


def lasting_engines(ending: Prediction, facts: GraphFacts) -> int:
    """A segment with no work tends to be folded away, if it is small or lies around a detector's network."""
    with_work = {*facts.work.flops, *facts.work.unknown}

    def lasts(op_ids: Sequence[str]) -> bool:
        is_large = len(op_ids) >= _FEW_OPS and not facts.selection.is_detector
        return is_large or not with_work.isdisjoint(op_ids)

    return sum(lasts(segment.ops) for segment in ending.engines) or ending.engine_count
