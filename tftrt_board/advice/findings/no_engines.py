"""`no_engines`: a conversion that made nothing, and why."""

from __future__ import annotations

from collections import Counter
from typing import List, Mapping, Optional, Sequence

from tftrt_board.advice.findings.context import CheckContext, ids
from tftrt_board.advice.findings.conversion_failed import segments_failed
from tftrt_board.advice.findings.installation import has_used_tensorrt, tensorrt_missing
from tftrt_board.advice.findings.outcomes import PlanContext, advice_on, planned
from tftrt_board.advice.findings.phrases import DOCTOR
from tftrt_board.advice.reason_wording import reason_wording
from tftrt_board.converter import logged
from tftrt_board.model.graph import CALIBRATION_OP, PLUMBING, Op
from tftrt_board.model.log import Quote, Sign
from tftrt_board.model.run import Finding, Reason, RunKind
from tftrt_board.model.settings import DEFAULT_MINIMUM_SIZE, Change
from tftrt_board.model.wording import listing, plural, shortened, tally

_NOTHING = Finding("no_engines", "error", "", "", "", "log", cost=1.0)
_NO_SEGMENT = "Nothing was converted: no segment qualified"


def in_model(context: PlanContext) -> Optional[Finding]:
    if context.engines or any(op.type == CALIBRATION_OP for op in context.native):
        return None  # a calibration graph's engines come with calibration, which has its own finding
    finding, outcome = _for_a_fault(context), planned(context)
    if finding is None and (context.run.is_conversion or context.run.predicted or _converter_ran(context)):
        finding = _under_the_minimum(context) or _no_segment_qualified(context)
    elif finding is None:
        finding = (
            _for_no_stated_cause(context) if logged.engine_count(context.log) == 0 else _never_ran(context)
        )
    if outcome:
        remedy = f"{finding.remedy} The plan converts the model. {outcome}"
        finding = finding._replace(remedy=remedy, change=outcome.change)
    return finding._replace(ops=ids(context.native))


def in_log(context: CheckContext) -> Optional[Finding]:
    if context.run.kind is not RunKind.LOG or logged.engine_count(context.log) != 0:
        return None
    if fault := _for_a_fault(context):
        return fault
    if not _converter_ran(context):
        return _for_no_stated_cause(context)
    types = (row.op_type for row in context.log.op_report if row.op_type not in PLUMBING)
    refused = listing(list(dict.fromkeys(types)), most=5)
    return _NOTHING._replace(
        title=_NO_SEGMENT,
        message="The converter ran, and made 0 engines." + (f" It refused {refused}." if refused else ""),
        remedy="Put the converted model beside this log, to see each op's reason.",
        quotes=_count_quotes(context),
    )


def _count_quotes(context: CheckContext) -> List[Quote]:
    return context.quotes(Sign.CONVERTER_RAN, Sign.SUMMARY)[:1]


def _converter_ran(context: CheckContext) -> bool:
    return bool(_count_quotes(context)) or logged.removed_no_node(context.log)


def _for_a_fault(context: CheckContext) -> Optional[Finding]:
    if tensorrt_missing(context):
        return _NOTHING._replace(
            title="Nothing was converted, because TensorRT is missing",
            message="There are 0 engines. Without TensorRT the converter leaves the graph as it is.",
            remedy="Repair the installation, then convert again.",
            evidence="log" if Sign.TENSORRT_MISSING in context.log.signs else "inferred",
            snippet=DOCTOR,
        )
    if not logged.made_engines(context.log) and (failure := segments_failed(context)):
        return _NOTHING._replace(
            title="Nothing was converted: every segment failed",
            message="There are 0 engines, although the converter accepted ops.",
            remedy=f"Follow the remedy of the finding “{failure.title}”.",
            cost=0.9,  # ranks behind that finding
        )
    return None


def _never_ran(context: PlanContext) -> Finding:
    message = (
        "The graph has no TRTEngineOp, and none of the traces that the converter leaves. It is probably the "
        "original model."
    )
    remedy = "`tftrt-board convert` previews a conversion without a GPU."
    planner = context.planner
    if context.facts.unfrozen_state:
        remedy = "First make its state explicit, as the finding about its variables says."
    elif planner and context.native and not (planner.why_no_script or planner.prediction.engine_count):
        in_best_mode = planner.in_mode(not planner.why_not_dynamic)
        reasons = in_best_mode.varied(Change(minimum_segment_size=DEFAULT_MINIMUM_SIZE)).native_reasons
        ops = _commonest_cause(context, reasons)
        message += f" No setting is predicted to give it an engine. {_described(context, ops, reasons)}"
        remedy = _advice(context, ops[0], reasons[ops[0].id])
    title = "0 engines: the converter does not seem to have run"
    return _NOTHING._replace(title=title, message=message, remedy=remedy, evidence="inferred")


def _for_no_stated_cause(context: CheckContext) -> Finding:
    unknown = "The log counts 0 engines, but has no line from the converter, so the cause is unknown."
    show_more = "Convert again with TF_CPP_MIN_LOG_LEVEL=0, and keep all that is printed."
    finding = _NOTHING._replace(title="0 engines, and the log does not say why")
    if has_used_tensorrt(context.log):
        return finding._replace(message=f"{unknown} TensorRT itself was loaded.", remedy=show_more)
    return finding._replace(
        message=f"{unknown} A likely one is a TensorFlow built without TensorRT, which leaves the graph as "
        "it is and raises no error.",
        remedy=f"{show_more} This command tells whether TensorFlow has TensorRT.",
        snippet=DOCTOR,
    )


def _under_the_minimum(context: PlanContext) -> Optional[Finding]:
    """The finding, if the default minimum size would have given an engine. Then no refusal is the cause."""
    limits = context.decisions.limits
    largest = max((segment.size for segment in context.decisions.segments), default=0)
    if not DEFAULT_MINIMUM_SIZE <= largest < limits.minimum_size:
        return None
    is_logged = _converter_ran(context) and any(each.quote for each in context.decisions.segments)
    segment = f"The largest segment of acceptable ops has {plural(largest, 'node')}"
    finding = _NOTHING._replace(
        title="Nothing was converted: minimum_segment_size is too large",
        message=f"{segment}, and minimum_segment_size is {limits.minimum_size:,}.",
        remedy=f"A segment must reach that size to get an engine. The default is {DEFAULT_MINIMUM_SIZE}.",
        evidence="log" if is_logged else "inferred",
        quotes=_count_quotes(context),
    )
    if limits.minimum_is_known:
        return finding
    if _converter_ran(context):
        return finding._replace(
            title="Nothing was converted: minimum_segment_size seems too large",
            message=f"{segment}, yet it got no engine. The files do not state minimum_segment_size.",
        )
    return finding._replace(
        title="Nothing was converted, though ops look acceptable",
        message=f"The graph looks converted. {segment}, yet it got no engine. The likely "
        "causes are a minimum_segment_size above that, a denylist, or a TensorFlow without TensorRT.",
        remedy=f"Check minimum_segment_size, whose default is {DEFAULT_MINIMUM_SIZE}. This command tells "
        "whether TensorFlow has TensorRT.",
        snippet=DOCTOR,
    )


def _no_segment_qualified(context: PlanContext) -> Finding:
    quotes = _count_quotes(context)
    start = (
        "The converter ran, and made 0 engines."
        if quotes
        else "The graph looks converted, yet has 0 engines."
    )
    if context.run.predicted:
        start = "The converter is predicted to make 0 engines."
    finding = _NOTHING._replace(title=_NO_SEGMENT, evidence="log" if quotes else "inferred", quotes=quotes)
    if not context.native:
        return finding._replace(message=f"{start} The graph has no op.", remedy="Check the model's export.")
    ops = _commonest_cause(context, context.reasons)
    reason = context.reasons[ops[0].id]
    if reason.code == "unknown":
        finding = finding._replace(title="Nothing was converted, though ops look acceptable", snippet=DOCTOR)
    return finding._replace(
        message=f"{start} {_described(context, ops, context.reasons)}",
        remedy=_advice(context, ops[0], reason),
        quotes=[*quotes, *context.support(ops, ops[0])[1]],
    )


def _commonest_cause(context: CheckContext, reasons: Mapping[str, Reason]) -> List[Op]:
    """The native ops that have the commonest reason."""
    code = Counter(reasons[op.id].code for op in context.native).most_common(1)[0][0]
    return [op for op in context.native if reasons[op.id].code == code]


def _described(context: CheckContext, ops: Sequence[Op], reasons: Mapping[str, Reason]) -> str:
    reason = reasons[ops[0].id]
    title = reason_wording(reason.code, context.run).title
    return f"{title}: {tally(op.type for op in ops)}. Take {shortened(ops[0].name)}: {reason.explanation}"


def _advice(context: PlanContext, op: Op, reason: Reason) -> str:
    if reason.code in ("needs_dynamic_shape", "segment_too_small"):
        return "It takes other settings, or fewer refused ops, to form a segment that is large enough."
    return advice_on(context, op, reason)
