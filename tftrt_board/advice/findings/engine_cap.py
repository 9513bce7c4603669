"""`engine_cap`: segments that got no engine, because TF-TRT converts only the largest ones."""

from __future__ import annotations

from typing import Optional

from tftrt_board.advice.findings.context import WORTH_A_WARNING, CheckContext, ids
from tftrt_board.advice.findings.logged_refusals import refused_with
from tftrt_board.advice.findings.outcomes import Outcome, PlanContext, after_the_plan, planned
from tftrt_board.advice.findings.phrases import ASK_THE_PLAN
from tftrt_board.model.run import Finding
from tftrt_board.model.settings import ENGINE_CAP_VARIABLE, NO_CAP
from tftrt_board.model.wording import plural, tally


def in_model(context: PlanContext) -> Optional[Finding]:
    ops, cap = context.native_with("engine_cap"), context.log.cap
    logged = cap if cap and cap.dropped_segments else None
    if not ops and not logged:
        return None
    limit = logged.limit if logged else context.decisions.limits.cap
    if logged:
        message = f"TF-TRT converts the {limit} largest of {logged.segments} segments."
    else:
        message = f"TF-TRT makes only {plural(limit or 0, 'engine')}, of the largest segments."
    if ops:
        types = tally(op.type for op in ops)
        message += f" That leaves {plural(len(ops), 'op')} native that TensorRT accepts: {types}."
    outcome = planned(context)
    return Finding(
        "engine_cap",
        "warning" if outcome or context.run.predicted else "info",
        _title(limit, plural(len(ops), "op") if ops else "segments"),
        message,
        _remedy_in_model(context, outcome),
        "log" if logged else "inferred",
        ops=ids(ops),
        quotes=[logged.quote] if logged else (),
        cost=context.weight_of(ops),
        change=outcome and outcome.change,
    )


def in_log(context: CheckContext) -> Optional[Finding]:
    cap = context.log.cap
    if not (cap and cap.dropped_segments):
        return None
    by_setting = f"by setting {ENGINE_CAP_VARIABLE}={NO_CAP} before converting"
    remedy = f"Lift the cap {by_setting}."
    if refused_with(context, "needs_dynamic_shape"):
        remedy = (
            "Change the batch mode first, since that joins segments. If the new log still has this line, "
            f"lift the cap {by_setting}."
        )
    return Finding(
        "engine_cap",
        "warning",
        _title(cap.limit, plural(cap.dropped_segments, "segment")),
        f"TF-TRT converts only the {cap.limit} largest of {cap.segments:,} segments.",
        f"{remedy} Each engine adds overhead, so measure the result.",
        "log",
        quotes=[cap.quote],
        cost=WORTH_A_WARNING,
    )


def _title(limit: Optional[int], left_out: str) -> str:
    return f"The cap of {plural(limit or 0, 'engine')} leaves {left_out} native"


def _remedy_in_model(context: PlanContext, outcome: Optional[Outcome]) -> str:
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
