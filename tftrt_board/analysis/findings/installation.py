"""Findings about conversions that made nothing, and about the installation behind them."""

from __future__ import annotations

import re
from collections import Counter
from typing import Optional, Tuple

from tftrt_board.analysis.findings import snippets
from tftrt_board.analysis.findings.context import MOST_QUOTES, CheckContext, ids
from tftrt_board.analysis.reasons import reason_wording
from tftrt_board.analysis.wording import listing, plural, shortened, tally
from tftrt_board.model.graph import CALIBRATION_OP, PLUMBING
from tftrt_board.model.log import Sign
from tftrt_board.model.run import Finding

_DOCTOR = "tftrt-board doctor"


def _has_no_tf_trt(context: CheckContext) -> bool:
    version = context.run.tensorflow
    return (
        version is not None
        and version[:2] >= (2, 18)
        and not context.engines
        and Sign.CONVERTER_RAN not in context.log.signs
    )


def tensorrt_missing(context: CheckContext) -> Optional[Finding]:
    quotes = context.quotes(Sign.TENSORRT_MISSING)
    if _has_no_tf_trt(context):
        return Finding(
            "tensorrt_missing",
            "error",
            f"TensorFlow {context.run.tensorflow} is built without TensorRT",
            f"This comes from TensorFlow {context.run.tensorflow}. Official builds from 2.18 on cannot "
            "convert with TF-TRT.",
            "Convert and serve with TensorFlow 2.17 or older, or with an NVIDIA container that has TF-TRT.",
            "log"
            if quotes
            else "inferred"
            if context.run.tensorflow and context.run.tensorflow.estimated
            else "graph",
            _DOCTOR,
            quotes=quotes,
            cost=1.1,
        )
    if not quotes or context.log.engine_names:  # the process went on to make engines, so it found the library
        return None
    effect = (
        "no engine can be built or run in that process" if context.engines else "nothing can be converted"
    )
    return Finding(
        "tensorrt_missing",
        "error",
        "TensorFlow could not load TensorRT",
        f"The log shows that TensorRT is missing, so {effect}.",
        "Install the TensorRT version that this TensorFlow links, and put its lib folder on "
        "LD_LIBRARY_PATH. This command tells which version that is.",
        "log",
        _DOCTOR,
        quotes=quotes,
        cost=1.1,
    )


def _numbers(version: str) -> Tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"\d{1,9}", version))


def version_mismatch(context: CheckContext) -> Optional[Finding]:
    log = context.log
    linked, loaded = _numbers(log.linked_tensorrt or ""), _numbers(log.loaded_tensorrt or "")
    # A newer minor version of the same major one is supported.
    differs = all(map(any, (linked, loaded))) and (linked[0] != loaded[0] or loaded[:2] < linked[:2])
    if not differs and Sign.VERSION_MISMATCH not in log.signs:
        return None
    if linked and loaded and linked != loaded:
        title = f"TensorFlow links TensorRT {log.linked_tensorrt}, but loaded {log.loaded_tensorrt}"
        message = f"{title}. Engines may fail to build or to load, and TensorFlow then runs their ops itself."
        remedy = f"Install TensorRT {log.linked_tensorrt}, or put it first on LD_LIBRARY_PATH."
    else:
        title = "An engine was built by another TensorRT version"
        message = (
            "TensorRT refused a saved engine or library of another version. A plan loads only where it was "
            "built."
        )
        remedy = "Convert and build again on the machine, or in the container, that serves the model."
    quotes = context.quotes(Sign.VERSION_MISMATCH) or context.quotes(
        Sign.LINKED_TENSORRT, Sign.LOADED_TENSORRT
    )
    return Finding(
        "version_mismatch", "warning", title, message, remedy, "log", _DOCTOR, quotes=quotes, cost=0.04
    )


def conversion_failed(context: CheckContext) -> Optional[Finding]:
    error = context.run.recording.error
    if error:
        remedy = "Fix the error and convert again. This command checks the installation."
        return Finding(
            "conversion_failed", "error", "The conversion failed", error, remedy, "log", _DOCTOR, cost=1.0
        )
    failed = [each for each in context.log.replacements if each.failure]
    if not failed:
        return None
    cause = Counter(each.failure or "" for each in failed).most_common(1)[0][0]
    needs_dynamic_op = snippets.is_tf1(context) and "is_dynamic_op" in cause
    ops = context.native_with("conversion_failed")
    return Finding(
        "conversion_failed",
        "warning",
        f"{plural(len(failed), 'segment')} could not be made into engines",
        f"The converter accepted {plural(len(failed), 'segment')}, then failed to replace them, mostly "
        f"with: {cause}",
        "Let TensorFlow build the engines at run time, when shapes are known."
        if needs_dynamic_op
        else "The quoted lines name the cause. If one op type is to blame, keep it out with "
        "TF_TRT_OP_DENYLIST.",
        "log",
        snippets.conversion(context, is_dynamic_op=True) if needs_dynamic_op else None,
        ops=ids(ops),
        quotes=[each.quote for each in failed[:MOST_QUOTES]],
        cost=context.weight_of(ops),
    )


def no_engines(context: CheckContext) -> Optional[Finding]:
    log, run = context.log, context.run
    says_none = (
        log.candidate_segments == 0 or log.counts.get("trt_only") == 0 or log.counts.get("converted") == 0
    )
    all_failed = bool(log.replacements) and all(each.failure for each in log.replacements)
    if context.engines or not (run.graph or says_none or all_failed):
        return None
    finding = Finding("no_engines", "error", "", "", "", "log", ops=ids(context.native), cost=1.0)
    if tensorrt_missing(context):
        return finding._replace(
            title="Nothing was converted, because TensorRT is missing",
            message="There are 0 engines. Without TensorRT the converter leaves the graph as it is.",
            remedy="Repair the installation, then convert again.",
            evidence="log" if Sign.TENSORRT_MISSING in log.signs else "inferred",
            snippet=_DOCTOR,
        )
    if all_failed and (failure := conversion_failed(context)):
        return failure._replace(
            code="no_engines", severity="error", title="Nothing was converted: every segment failed", cost=1.0
        )
    if any(op.type == CALIBRATION_OP for op in context.native):
        return None  # its engines come with calibration, which has its own finding
    if run.is_converted or Sign.CONVERTER_RAN in log.signs or says_none:
        return _no_segment_qualified(context, finding)
    return finding._replace(
        title="0 engines: the converter does not seem to have run",
        message="The graph has no TRTEngineOp, and none of the traces that the converter leaves. "
        "It is probably the original model.",
        remedy="Convert it, and look at the result. `tftrt-board convert` previews that without a GPU.",
        evidence="inferred",
        snippet=snippets.conversion(context, precision_mode="FP16"),
    )


def _no_segment_qualified(context: CheckContext, finding: Finding) -> Finding:
    has_run = Sign.CONVERTER_RAN in context.log.signs
    finding = finding._replace(
        title="Nothing was converted: no segment qualified",
        evidence="log" if has_run else "inferred",
        quotes=context.quotes(Sign.CONVERTER_RAN),
    )
    message = (
        "The converter ran, and made 0 engines."
        if has_run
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
    example = context.reasons[ops[0].id].explanation if ops[0].id in context.reasons else ""
    return finding._replace(
        message=f"{message} {title}: {tally(op.type for op in ops)}. Take {shortened(ops[0].name)}: "
        f"{example}",
        remedy=advice,
        snippet=_DOCTOR if code == "unknown" else None,
        quotes=[*finding.quotes, *context.support(ops)[1]],
    )
