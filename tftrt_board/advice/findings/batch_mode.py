"""`implicit_batch`: ops that only dynamic-shape mode converts."""

from __future__ import annotations

from typing import List, Optional

from tftrt_board.advice.findings.context import WORTH_A_WARNING, WORTH_A_WORD, CheckContext, ids
from tftrt_board.advice.findings.logged_refusals import (
    evidence_of,
    refused_with,
    severity_of,
    type_quotes,
    type_tally,
    weight,
)
from tftrt_board.advice.findings.outcomes import Outcome, PlanContext, planned
from tftrt_board.advice.findings.phrases import ASK_THE_PLAN
from tftrt_board.advice.serving import RANGE_OF_SHAPES
from tftrt_board.model.graph import Op
from tftrt_board.model.release import FIRST_TENSORFLOW, dotted
from tftrt_board.model.run import Finding
from tftrt_board.model.settings import CALIBRATED_DYNAMIC_SHAPES_SINCE, DYNAMIC_SHAPES_SINCE, Change
from tftrt_board.model.wording import plural, tally

_LIMITS = "In implicit batch mode, the default, TensorRT cannot work on shapes or across the batch."


def in_model(context: PlanContext) -> Optional[Finding]:
    ops = context.native_with("needs_dynamic_shape")
    if not ops or not context.run.is_converted:
        return None
    outcome, gain = planned(context, "use_dynamic_shape"), _gain_of_dynamic_shapes(context, ops)
    if gain < WORTH_A_WORD and not outcome:
        return None
    planner = context.planner
    is_worth_changing = outcome or planner is None or (planner.why_not_dynamic and context.engines)
    evidence, quotes = context.support(ops)
    return Finding(
        "implicit_batch",
        "warning" if gain >= WORTH_A_WARNING and is_worth_changing else "info",
        f"Implicit batch mode keeps {'most ops' if gain > 0.5 else plural(len(ops), 'op')} native",
        _message(f"That refuses {plural(len(ops), 'op')}: {tally(op.type for op in ops)}"),
        _dynamic_shape_remedy(context, outcome),
        evidence,
        ops=ids(ops),
        quotes=quotes,
        cost=gain,
        change=outcome and outcome.change,
    )


def in_log(context: CheckContext) -> Optional[Finding]:
    rows = refused_with(context, "needs_dynamic_shape")
    if not rows:
        return None
    evidence = evidence_of(rows)
    if evidence == "log":
        title, seen = "Implicit batch mode keeps ops native", "The converter gives that as its reason for"
    else:
        title = "Implicit batch mode probably keeps ops native"
        seen = "The log gives no reasons, but it refuses op types that only dynamic-shape mode converts:"
    remedy = f"Convert with use_dynamic_shape=True. {RANGE_OF_SHAPES}"
    remedy += " It builds some slices wrongly, so look at the converted model here before you serve it."
    version = context.run.tensorflow
    oldest = version.oldest if version else FIRST_TENSORFLOW
    if oldest < DYNAMIC_SHAPES_SINCE:
        remedy += f" That mode needs TensorFlow {dotted(DYNAMIC_SHAPES_SINCE)} or newer."
    if oldest < CALIBRATED_DYNAMIC_SHAPES_SINCE:
        remedy += f" Calibrating INT8 in it needs {dotted(CALIBRATED_DYNAMIC_SHAPES_SINCE)} or newer."
    return Finding(
        "implicit_batch",
        severity_of(context, rows, is_main_cause=True),
        title,
        _message(f"{seen} {type_tally(rows)}"),
        remedy,
        evidence,
        quotes=type_quotes(rows),
        cost=weight(context, rows),
    )


def _message(refused: str) -> str:
    return f"{_LIMITS} {refused}. Each also cuts the segments around it."


def _gain_of_dynamic_shapes(context: PlanContext, refused: List[Op]) -> float:
    """The share of ops that dynamic-shape mode would add to the engines.

    Both modes are predicted with the same limits, so that the mode is not blamed for another cause.
    """
    planner = context.planner
    if planner is None or context.counts.coverage is None:
        return len(refused) / context.op_count
    planned_size = planner.choice.minimum_segment_size
    limits = Change(minimum_segment_size=min(planner.present.minimum_segment_size or 1, planned_size))
    implicit, dynamic = (planner.in_mode(mode).varied(limits) for mode in (False, True))
    return max(dynamic.ops_in_engines - implicit.ops_in_engines, 0) / context.op_count


def _dynamic_shape_remedy(context: PlanContext, outcome: Optional[Outcome]) -> str:
    planner = context.planner
    if planner and outcome:
        caveat = f" {planner.why_not_dynamic}" if planner.why_not_dynamic else ""
        return f"Follow the plan, which converts with use_dynamic_shape=True. {outcome}{caveat}"
    if planner is None:
        return f"Dynamic-shape mode takes these ops. {ASK_THE_PLAN}"
    return planner.why_not_dynamic or (
        "Leave it. What dynamic-shape mode is predicted to add is too little for the engines that it takes."
    )
