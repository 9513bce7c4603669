"""Findings about why a model's ops stayed native. Where a setting would move them, the plan decides."""

from __future__ import annotations

from typing import List, Optional

from tftrt_board.advice.findings.context import WORTH_A_WARNING, WORTH_A_WORD, CheckContext, ids
from tftrt_board.advice.findings.outcomes import Outcome, PlanContext, after_the_plan, best_fixes, planned
from tftrt_board.advice.findings.phrases import (
    CONVERT_WITH_A_GPU,
    DOCTOR,
    IMPLICIT_BATCH_LIMITS,
    NO_LAYOUT_PASS_CAUSE,
    NO_LAYOUT_PASS_REMEDY,
    NO_LAYOUT_PASS_TITLE,
)
from tftrt_board.advice.op_remedies import op_advice
from tftrt_board.model.graph import Op, is_from_layout_pass
from tftrt_board.model.log import Sign
from tftrt_board.model.run import Finding, Need
from tftrt_board.model.settings import ENGINE_CAP_VARIABLE, NO_CAP, Change
from tftrt_board.model.wording import listing, percent, plural, tally

ASK_THE_PLAN = "The plan of the real run weighs that against the engines that it adds."


def implicit_batch(context: PlanContext) -> Optional[Finding]:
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
        f"{IMPLICIT_BATCH_LIMITS} That refuses {plural(len(ops), 'op')}: {tally(op.type for op in ops)}. "
        "Each also cuts the segments around it.",
        _dynamic_shape_remedy(context, outcome),
        evidence,
        ops=ids(ops),
        quotes=quotes,
        cost=gain,
        change=outcome and outcome.change,
    )


def _gain_of_dynamic_shapes(context: PlanContext, refused: List[Op]) -> float:
    """In coverage, with the same limits in both modes, so that no other cause is laid at the mode's door."""
    planner = context.planner
    if planner is None or context.counts.coverage is None:
        return len(refused) / context.op_count
    limits = Change(minimum_segment_size=planner.present.minimum_segment_size)
    implicit, dynamic = (planner.in_mode(mode).varied(limits) for mode in (False, True))
    return max(dynamic.ops_in_engines - implicit.ops_in_engines, 0) / context.op_count


def _dynamic_shape_remedy(context: PlanContext, outcome: Optional[Outcome]) -> str:
    planner = context.planner
    if outcome:
        return f"Follow the plan, which converts with use_dynamic_shape=True. {outcome}"
    if planner is None:
        return f"Dynamic-shape mode takes these ops. {ASK_THE_PLAN}"
    return planner.why_not_dynamic or (
        "Leave it. What dynamic-shape mode is predicted to add is too little for the engines that it takes."
    )


def engine_cap(context: PlanContext) -> Optional[Finding]:
    ops, cap = context.native_with("engine_cap"), context.log.cap
    logged = cap if cap and cap.dropped_segments else None
    if not ops and not logged:
        return None
    limit = logged.limit if logged else context.counts.engine_count
    if logged:
        message = f"TF-TRT converts the {limit} largest of {logged.segments} segments."
    else:
        message = f"TF-TRT converts only the {limit} largest segments."
    if ops:
        types = tally(op.type for op in ops)
        message += f" That leaves {plural(len(ops), 'op')} native that TensorRT accepts: {types}."
    outcome = planned(context)
    return Finding(
        "engine_cap",
        "warning" if outcome or context.run.predicted else "info",
        f"The cap of {limit} engines leaves {plural(len(ops), 'op') if ops else 'segments'} native",
        message,
        _cap_remedy(context, outcome),
        "log" if logged else "inferred",
        ops=ids(ops),
        quotes=[logged.quote] if logged else (),
        cost=context.weight_of(ops),
        change=outcome and outcome.change,
    )


def _cap_remedy(context: PlanContext, outcome: Optional[Outcome]) -> str:
    prediction = after_the_plan(context)
    if prediction is None:
        return f"{ENGINE_CAP_VARIABLE}={NO_CAP} lifts the cap. {ASK_THE_PLAN}"
    if planned(context, "max_engines"):
        return f"Follow the plan, which lifts the cap with {ENGINE_CAP_VARIABLE}={NO_CAP}. {outcome}"
    still_cuts = any(reason.code == "engine_cap" for reason in prediction.native_reasons.values())
    if outcome and not still_cuts:
        return f"Follow the plan, under which the cap cuts nothing. {outcome}"
    remedy = "Leave the cap. The segments that it drops are too small to be worth an engine each."
    return f"{remedy} The plan keeps it. {outcome}" if outcome else remedy


def refused_for_layout(context: CheckContext) -> List[Op]:
    """Batch norms that want NCHW, in a graph in which the layout pass has changed nothing."""
    ops = [
        op
        for op in context.native_with("unsupported_use")
        if op.type.startswith("FusedBatchNorm")
        and "NCHW" in (context.reasons[op.id].converter_message or context.reasons[op.id].explanation)
    ]
    return [] if ops and any(map(is_from_layout_pass, context.graph.ops.values())) else ops


def no_layout_pass(context: CheckContext) -> Optional[Finding]:
    ops = refused_for_layout(context)
    if not ops or not context.run.is_converted:
        return None
    why = f"With no GPU in sight, {plural(len(ops), 'batch norm')} stayed in a layout that does not convert."
    return Finding(
        "no_layout_pass",
        "warning",
        NO_LAYOUT_PASS_TITLE,
        f"{NO_LAYOUT_PASS_CAUSE}, and it left no trace here. "
        f"{plural(len(ops), 'batch norm')} stayed in NHWC, each cutting the graph.",
        NO_LAYOUT_PASS_REMEDY,
        "log" if Sign.LAYOUT_SKIPPED in context.log.signs else "inferred",
        DOCTOR,
        ops=ids(ops),
        quotes=[*context.quotes(Sign.LAYOUT_SKIPPED, Sign.NO_GPU), *context.support(ops)[1][:1]],
        cost=max(context.weight_of(ops), 0.35),  # ahead of the fragmentation that it causes
        need=Need(CONVERT_WITH_A_GPU, why, assume_supported=frozenset(op.type for op in ops)),
    )


def blocking_ops(context: PlanContext) -> Optional[Finding]:
    """The refused op types that no other finding's remedy would move."""
    explained = set(ids(refused_for_layout(context))) | context.flow.in_loop
    refused = context.native_with(
        "no_converter", "unsupported_dtype", "unsupported_use", "denylisted", "jit_compiled"
    )
    ops = [op for op in refused if op.id not in explained and "NonMaxSuppression" not in op.type]
    if not context.engines or context.weight_of(ops) < WORTH_A_WARNING:
        return None
    work = context.facts.work
    heaviest = max(ops, key=lambda op: work.flops.get(op.id, 0))
    flops_share = sum(work.flops.get(op.id, 0) for op in ops) / (work.total or 1)
    reason, types = context.reasons[heaviest.id], list(dict.fromkeys(op.type for op in ops))
    message = [f"Neither batch mode converts {tally(op.type for op in ops)}."]
    if flops_share:
        message.append(f"They hold {percent(flops_share)} of the estimated FLOPs.")
    message.append(f"For one {heaviest.type}: {reason.explanation}")
    evidence, quotes = context.support(ops)
    fixes = best_fixes(context, set(types))
    return Finding(
        "blocking_ops",
        # In a small model, one light op at the end is a large share of the ops and costs nothing.
        "warning" if flops_share >= WORTH_A_WARNING or len(ops) > 2 else "info",
        f"The converter refuses {plural(len(ops), 'op')}: {listing(types)}",
        " ".join(message),
        " ".join((op_advice(heaviest, reason, context.run), *map(str, fixes))),
        evidence,
        ops=ids(ops),
        quotes=quotes,
        cost=context.weight_of(ops),
        change=fixes[0].change if fixes else None,
    )
