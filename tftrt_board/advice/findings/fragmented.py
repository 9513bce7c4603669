"""`fragmented`: a model that is cut into many engines."""

from __future__ import annotations

import statistics
from collections import Counter
from typing import Dict, List, Optional, Tuple

from tftrt_board.advice.findings.context import FRAGMENTED_FROM, CheckContext, ids
from tftrt_board.advice.findings.crossings import describe_crossings
from tftrt_board.advice.findings.engines_in_loop import logged_in_loops
from tftrt_board.advice.findings.log_alone import count_quotes, next_step
from tftrt_board.advice.findings.logged_refusals import refusals, type_tally
from tftrt_board.advice.findings.outcomes import PlanContext, advice_on, best_fixes, by_settings, planned
from tftrt_board.converter import logged
from tftrt_board.converter.reasons import DROPPED
from tftrt_board.model.graph import Op
from tftrt_board.model.log import Sign
from tftrt_board.model.run import Finding
from tftrt_board.model.settings import Change
from tftrt_board.model.wording import plural, tally

_DOMINANT = 0.7  # with this share of the converted nodes in one engine, the others matter little
_TINY = 10  # nodes
_NOT_TO_FIX = (*DROPPED, "kept_native")


def in_model(context: PlanContext) -> Optional[Finding]:
    engines, switches = context.flow.path_engines, context.flow.switches
    if engines < FRAGMENTED_FROM:
        return None
    splitters = _splitters(context)
    types, counted = {op.type for op in splitters}, tally(op.type for op in splitters)
    causes = f" The op types that cause the most splits: {counted}." if splitters else ""
    remedy, change = _defragmenting(context, splitters)
    return Finding(
        "fragmented",
        "warning",
        f"One path runs through {engines} engines" + (f", split by {counted}" if len(types) == 1 else ""),
        f"The longest path runs through {engines} engines, and switches between TensorRT and TensorFlow "
        f"{switches} times. Each switch costs a launch and prevents fusion.{causes} "
        + describe_crossings(context),
        remedy,
        "graph",
        ops=ids(
            op for op in context.native if op.type in types and context.code_of(op.id) not in _NOT_TO_FIX
        ),
        quotes=context.support(splitters)[1],
        # A rough weight, so that this finding leads only where no single cause is known to cost more.
        cost=min(0.002 * switches, 0.3),
        change=change,
    )


def _splitters(context: CheckContext) -> List[Op]:
    """One refused op of each type in each gap between two engines of the longest path."""
    by_gap: Dict[Tuple[int, str], Op] = {}
    for op in (context.graph.ops[op_id] for op_id in context.flow.longest_path):
        stage = context.flow.stages[op.id]
        is_refused = op.engine is None and not op.is_plumbing and context.code_of(op.id) not in DROPPED
        if is_refused and 0 < stage < context.flow.path_engines:
            by_gap.setdefault((stage, op.type), op)
    return list(by_gap.values())


def _defragmenting(context: PlanContext, splitters: List[Op]) -> Tuple[str, Optional[Change]]:
    """The remedy, and the what-if that it quotes."""
    outcome, prediction = planned(context), by_settings(context)
    reasons = prediction.native_reasons if prediction else context.reasons
    remaining = [op for op in splitters if op.id in reasons and reasons[op.id].code not in DROPPED]
    if outcome and prediction and (not remaining or prediction.engine_count < FRAGMENTED_FROM):
        return f"Follow the plan. {outcome}", outcome.change
    if not remaining:
        return "Replace or remove the ops that split it, so that its engines merge.", None
    commonest_type = Counter(op.type for op in remaining).most_common(1)[0][0]
    worst = next(op for op in remaining if op.type == commonest_type)
    fixes = best_fixes(context, {op.type for op in remaining})[:1]
    # a predicted reason lacks the rewrite
    reason = reasons[worst.id]._replace(rewrite=context.reasons[worst.id].rewrite)
    despite = "Even with other settings, " if outcome and outcome.change else ""
    sentences = [
        f"{despite}{worst.type} splits it most often.",
        advice_on(context, worst, reason),
        *map(str, fixes),
    ]
    return " ".join(sentences), fixes[0].change if fixes else None


def in_log(context: CheckContext) -> Optional[Finding]:
    sizes = logged.engine_sizes(context.log)
    counted = logged.engine_count(context.log)
    engines = max(logged.segments_found(context.log), len(sizes)) if counted is None else counted
    has_a_main_engine = len(sizes) == engines and bool(sizes) and sizes[0] >= _DOMINANT * sum(sizes)
    if engines - len(logged_in_loops(context)) < FRAGMENTED_FROM or has_a_main_engine:
        return None
    title = f"The model is cut into {plural(engines, 'engine')}"
    if counted is None:
        title = f"The model is cut into at least {plural(engines, 'segment')}"
    message = [f"{title}. Each switch between TensorRT and TensorFlow costs a launch and prevents fusion."]
    if sizes:
        which = "them" if len(sizes) == engines else f"the {len(sizes):,} that the log shows"
        message.append(f"Half of {which} have {plural(statistics.median_low(sizes), 'node')} or fewer.")
        if sizes[0] < _TINY:
            message.append("Engines that small can cost more than the ops that they replace.")
    if refused := refusals(context):
        message.append(f"The refused ops that can lie between them: {type_tally(refused)}.")
    message.append("A log does not show how many of the engines lie on one path.")
    return Finding(
        "fragmented",
        "warning",
        title,
        " ".join(message),
        next_step(context),
        "inferred",
        quotes=context.quotes(Sign.CONVERTER_RAN) or count_quotes(context),
    )
