"""Findings about conversions that failed, or that made nothing."""

from __future__ import annotations

import re
from collections import Counter
from typing import Optional

from tftrt_board.advice.findings.context import MOST_QUOTES, CheckContext, ids
from tftrt_board.advice.findings.installation import has_used_tensorrt, tensorrt_missing, version_mismatch
from tftrt_board.advice.findings.library_errors import crash_remedy
from tftrt_board.advice.findings.phrases import BUILD_AT_RUN_TIME, CONVERT_WITH_A_GPU, DOCTOR
from tftrt_board.advice.reason_wording import reason_wording
from tftrt_board.advice.serving import CALIBRATION_NEEDS_IMPLICIT_BATCH, how_to_keep_out
from tftrt_board.converter import logged
from tftrt_board.converter.version import is_tf1
from tftrt_board.model.graph import CALIBRATION_OP, PLUMBING
from tftrt_board.model.log import Sign
from tftrt_board.model.run import Finding, Need, RunKind
from tftrt_board.model.settings import Settings
from tftrt_board.model.wording import listing, plural, shortened, tally

# What an error means, and what to do about it. The first pattern that it matches counts.
_KNOWN_ERRORS = (
    (
        r"device is not a GPU",
        "TensorFlow saw no GPU, and from 2.10 on the converter stops without one.",
        f"{CONVERT_WITH_A_GPU} Without a GPU, `tftrt-board convert` gives a preview of the placement.",
    ),
    (
        r"not specify calibration_input_fn",
        "Calibration inputs were given to a conversion that does not calibrate.",
        "Leave out calibration_input_fn, or convert with precision_mode='INT8' and use_calibration=True.",
    ),
    (
        r"calibration has to be built",
        "In dynamic-shape mode, INT8 is calibrated by build(), which was not called.",
        "Call build() with the smallest and the largest shapes that you serve, before save().",
    ),
    (
        r"mode does not support calibration",
        "This TensorFlow cannot calibrate INT8 in dynamic-shape mode.",
        CALIBRATION_NEEDS_IMPLICIT_BATCH,
    ),
    (
        r"calibration_input_fn|requires INT8 calibration",
        "INT8 needs calibration inputs.",
        "Give convert() a calibration_input_fn that yields a few hundred real inputs, or use FP16.",
    ),
    (
        r"build\(\) is not called|(?:Explicit batch|Dynamic shape).* build\(\)",
        "TensorFlow 2.5 and 2.6 do not save a dynamic-shape conversion that was not built.",
        "Call build() with the smallest and the largest shapes that you serve, before save().",
    ),
    (
        r"ResourceExhausted|MemoryError|(?i:out of memory)",
        "Memory ran out.",
        "Free the GPU of other processes, build with a smaller batch, or lower max_workspace_size_bytes.",
    ),
    (
        r"maximum protobuf size|larger than 2 ?GB|exceeds 2 ?GB",
        "Converting freezes the weights into the graph, and a graph can hold 2 GB at most.",
        "Convert the model in parts, and leave its largest tables outside them.",
    ),
    (
        r"SavedModel file does not exist",
        "The converter found no SavedModel at the path that it was given.",
        "Give it the folder that holds saved_model.pb. Export a Keras file as a SavedModel first.",
    ),
)


def conversion_failed(context: CheckContext) -> Optional[Finding]:
    error = context.run.error
    return _ended_in_error(context, error) if error else _segments_failed(context)


def _ended_in_error(context: CheckContext, error: str) -> Finding:
    message, remedy = error, "Fix the error and convert again."
    installation = tensorrt_missing(context) or version_mismatch(context)
    known = next((row for row in _KNOWN_ERRORS if re.search(row[0], error)), None)
    if known:
        _, meaning, remedy = known
        message = f"{meaning} The error: {error}"
    elif installation and re.search(r"(?i)tensorrt|nvinfer|InferLib|trt_engine_op", error):
        message = f"{installation.title}. The error: {error}"
        remedy = "Repair the installation, then convert again."
    elif crash := context.log.signs.get(Sign.CRASHED):
        remedy = crash_remedy(crash.text)
    failure = context.log.failure
    return Finding(
        "conversion_failed",
        "error",
        "The conversion failed",
        message,
        f"{remedy} This command checks the installation.",
        "log",
        DOCTOR,
        quotes=[failure.quote] if failure else (),
        cost=1.0,
    )


def _segments_failed(context: CheckContext) -> Optional[Finding]:
    failed = [each for each in context.log.replacements if each.failure]
    if not failed:
        return None
    cause = Counter(each.failure or "" for each in failed).most_common(1)[0][0]
    need = None
    if is_tf1(context.run) and "is_dynamic_op" in cause:
        remedy = (
            "Convert with is_dynamic_op=True, so that engines are built at run time, when shapes are known."
        )
        need = Need(
            BUILD_AT_RUN_TIME,
            f"{plural(len(failed), 'segment')} failed, because a static engine needs fully known shapes.",
            Settings(is_dynamic_op=True),
        )
    elif "has no inputs" in cause:
        remedy = "Such a segment computes only constants, so TensorFlow runs it at little cost. Leave it."
    else:
        remedy = f"The quoted lines name the cause. {how_to_keep_out(context.run)}"
    ops = context.native_with("conversion_failed")
    return Finding(
        "conversion_failed",
        "warning",
        f"{plural(len(failed), 'segment')} could not be made into engines",
        f"The converter accepted {plural(len(failed), 'segment')}, then failed to replace them, mostly "
        f"with: {cause}",
        remedy,
        "log",
        ops=ids(ops),
        quotes=[each.quote for each in failed[:MOST_QUOTES]],
        cost=context.weight_of(ops),
        need=need,
    )


def no_engines(context: CheckContext) -> Optional[Finding]:
    log, run = context.log, context.run
    logs_none = run.kind is RunKind.LOG and logged.engine_count(log) == 0
    if context.engines or not (run.kind is RunKind.MODEL or logs_none):
        return None
    finding = Finding("no_engines", "error", "", "", "", "log", ops=ids(context.native), cost=1.0)
    if tensorrt_missing(context):
        return finding._replace(
            title="Nothing was converted, because TensorRT is missing",
            message="There are 0 engines. Without TensorRT the converter leaves the graph as it is.",
            remedy="Repair the installation, then convert again.",
            evidence="log" if Sign.TENSORRT_MISSING in log.signs else "inferred",
            snippet=DOCTOR,
        )
    if not logged.made_engines(log) and (failure := _segments_failed(context)):
        return failure._replace(
            code="no_engines",
            severity="error",
            title="Nothing was converted: every segment failed",
            cost=1.0,
            need=None,  # the finding about the segments has it
        )
    if any(op.type == CALIBRATION_OP for op in context.native):
        return None  # its engines come with calibration, which has its own finding
    if run.is_converted or context.quotes(Sign.CONVERTER_RAN, Sign.SUMMARY) or logged.removed_no_node(log):
        return _no_segment_qualified(context, finding)
    if logged.engine_count(log) == 0:
        return _for_no_stated_cause(context, finding)
    return finding._replace(
        title="0 engines: the converter does not seem to have run",
        message="The graph has no TRTEngineOp, and none of the traces that the converter leaves. "
        "It is probably the original model.",
        remedy="`tftrt-board convert` previews a conversion without a GPU.",
        evidence="inferred",
    )


def _for_no_stated_cause(context: CheckContext, finding: Finding) -> Finding:
    unknown = "The log counts 0 engines, but has no line from the converter, so the cause is unknown."
    show_more = "Convert again with TF_CPP_MIN_LOG_LEVEL=0, and keep all that is printed."
    finding = finding._replace(title="0 engines, and the log does not say why")
    if has_used_tensorrt(context.log):
        return finding._replace(message=f"{unknown} TensorRT itself was loaded.", remedy=show_more)
    return finding._replace(
        message=f"{unknown} A likely one is a TensorFlow built without TensorRT, which leaves the graph as "
        "it is and raises no error.",
        remedy=f"{show_more} This command tells whether TensorFlow has TensorRT.",
        snippet=DOCTOR,
    )


def _no_segment_qualified(context: CheckContext, finding: Finding) -> Finding:
    quotes = context.quotes(Sign.CONVERTER_RAN, Sign.SUMMARY)[:1]
    finding = finding._replace(
        title="Nothing was converted: no segment qualified",
        evidence="log" if quotes or not context.native else "inferred",
        quotes=quotes,
    )
    message = (
        "The converter ran, and made 0 engines."
        if quotes or not context.native
        else "The graph looks converted, yet has 0 engines."
    )
    if not context.native:
        refused = list(
            dict.fromkeys(row.op_type for row in context.log.op_report if row.op_type not in PLUMBING)
        )
        return finding._replace(
            message=f"{message} It refused {listing(refused, most=5)}." if refused else message,
            remedy="Put the converted model beside this log, to see each op's reason.",
        )
    code = Counter(context.code_of(op.id) for op in context.native).most_common(1)[0][0]
    ops = context.native_with(code)
    title, advice = reason_wording(code, context.run)
    if code == "unknown":
        finding = finding._replace(title="Nothing was converted, though ops look acceptable")
    if code in ("needs_dynamic_shape", "segment_too_small"):
        advice = "It takes other settings, or fewer refused ops, to form a segment that is large enough."
    example = context.reasons[ops[0].id].explanation if ops[0].id in context.reasons else ""
    return finding._replace(
        message=f"{message} {title}: {tally(op.type for op in ops)}. Take {shortened(ops[0].name)}: "
        f"{example}",
        remedy=advice,
        snippet=DOCTOR if code == "unknown" else None,
        quotes=[*quotes, *context.support(ops)[1]],
    )
