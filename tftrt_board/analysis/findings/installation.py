"""Findings about conversions that made nothing, and about the installation behind them."""

from __future__ import annotations

import re
from collections import Counter
from typing import Optional, Tuple

from tftrt_board.analysis.findings import snippets
from tftrt_board.analysis.findings.case import MOST_QUOTES, Case, ids
from tftrt_board.analysis.reasons import describe
from tftrt_board.analysis.wording import listing, plural, shortened, tally
from tftrt_board.model.graph import CALIBRATION_OP, PLUMBING
from tftrt_board.model.run import Change, Finding

_DOCTOR = "tftrt-board doctor"


def _has_no_tf_trt(case: Case) -> bool:
    version = case.run.tensorflow
    return (
        version is not None
        and version[:2] >= (2, 18)
        and not case.engines
        and "converter_ran" not in case.log.signs
    )


def tensorrt_missing(case: Case) -> Optional[Finding]:
    quotes = case.quotes("tensorrt_missing")
    if _has_no_tf_trt(case):
        return Finding(
            "tensorrt_missing",
            "error",
            f"TensorFlow {case.run.tensorflow} is built without TensorRT",
            f"This comes from TensorFlow {case.run.tensorflow}. Official builds from 2.18 on cannot convert "
            "with TF-TRT.",
            "Convert and serve with TensorFlow 2.17 or older, or with an NVIDIA container that has TF-TRT.",
            "log"
            if quotes
            else "inferred"
            if case.run.tensorflow and case.run.tensorflow.estimated
            else "graph",
            _DOCTOR,
            quotes=quotes,
            cost=1.1,
        )
    if not quotes or case.log.engine_names:  # the process went on to make engines, so it found the library
        return None
    effect = "no engine can be built or run in that process" if case.engines else "nothing can be converted"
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


def version_mismatch(case: Case) -> Optional[Finding]:
    log = case.log
    linked, loaded = _numbers(log.linked_tensorrt or ""), _numbers(log.loaded_tensorrt or "")
    # A newer minor version of the same major one is supported.
    differs = all(map(any, (linked, loaded))) and (linked[0] != loaded[0] or loaded[:2] < linked[:2])
    if not differs and "version_mismatch" not in log.signs:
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
    quotes = case.quotes("version_mismatch") or case.quotes("linked_tensorrt", "loaded_tensorrt")
    return Finding(
        "version_mismatch", "warning", title, message, remedy, "log", _DOCTOR, quotes=quotes, cost=0.04
    )


def conversion_failed(case: Case) -> Optional[Finding]:
    error = case.run.recording.error
    if error:
        remedy = "Fix the error and convert again. This command checks the installation."
        return Finding(
            "conversion_failed", "error", "The conversion failed", error, remedy, "log", _DOCTOR, cost=1.0
        )
    failed = [each for each in case.log.replacements if each.failure]
    if not failed:
        return None
    cause = Counter(each.failure or "" for each in failed).most_common(1)[0][0]
    needs_dynamic_op = snippets.is_tf1(case) and "is_dynamic_op" in cause
    ops = case.native_with("conversion_failed")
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
        snippets.conversion(case, is_dynamic_op=True) if needs_dynamic_op else None,
        ops=ids(ops),
        quotes=[each.quote for each in failed[:MOST_QUOTES]],
        cost=case.weight_of(ops),
    )


def no_engines(case: Case) -> Optional[Finding]:
    log, run = case.log, case.run
    says_none = (
        log.candidate_segments == 0 or log.counts.get("trt_only") == 0 or log.counts.get("converted") == 0
    )
    all_failed = bool(log.replacements) and all(each.failure for each in log.replacements)
    if case.engines or not (run.graph or says_none or all_failed):
        return None
    finding = Finding("no_engines", "error", "", "", "", "log", ops=ids(case.native), cost=1.0)
    if tensorrt_missing(case):
        return finding._replace(
            title="Nothing was converted, because TensorRT is missing",
            message="There are 0 engines. Without TensorRT the converter leaves the graph as it is.",
            remedy="Repair the installation, then convert again.",
            evidence="log" if "tensorrt_missing" in log.signs else "inferred",
            snippet=_DOCTOR,
        )
    if all_failed and (failure := conversion_failed(case)):
        return failure._replace(
            code="no_engines", severity="error", title="Nothing was converted: every segment failed", cost=1.0
        )
    if any(op.type == CALIBRATION_OP for op in case.native):
        return None  # its engines come with calibration, which has its own finding
    if run.is_converted or "converter_ran" in log.signs or says_none:
        return _no_segment_qualified(case, finding)
    return finding._replace(
        title="0 engines: the converter does not seem to have run",
        message="The graph has no TRTEngineOp, and none of the traces that the converter leaves. "
        "It is probably the original model.",
        remedy="Convert it, and look at the result. `tftrt-board convert` previews that without a GPU.",
        evidence="inferred",
        snippet=snippets.conversion(case, precision_mode="FP16"),
    )


def _no_segment_qualified(case: Case, finding: Finding) -> Finding:
    has_run = "converter_ran" in case.log.signs
    finding = finding._replace(
        title="Nothing was converted: no segment qualified",
        evidence="log" if has_run else "inferred",
        quotes=case.quotes("converter_ran"),
    )
    message = (
        "The converter ran, and made 0 engines."
        if has_run
        else "The graph looks converted, yet has 0 engines."
    )
    if not case.native:
        refused = list(
            dict.fromkeys(row.op_type for row in case.log.op_report if row.op_type not in PLUMBING)
        )
        return finding._replace(
            message=f"{message} It refused {listing(refused, most=5)}." if refused else message,
            remedy="Put the converted model beside this log, to see each op's reason.",
        )
    code = Counter(case.code_of(op.id) for op in case.native).most_common(1)[0][0]
    ops = case.native_with(code)
    title, advice = describe(code, case.run)
    example = case.reasons[ops[0].id].explanation if ops[0].id in case.reasons else ""
    change = {"needs_dynamic_shape": Change(dynamic_shape=True), "segment_too_small": Change(1)}.get(code)
    outcome = change and case.predict(change)
    return finding._replace(
        message=f"{message} {title}: {tally(op.type for op in ops)}. Take {shortened(ops[0].name)}: "
        f"{example}",
        remedy=f"{advice} That gives {outcome}." if outcome and outcome.engines else advice,
        snippet=_DOCTOR if code == "unknown" else None,
        quotes=[*finding.quotes, *case.support(ops)[1]],
        change=outcome.change if outcome and outcome.engines else None,
    )
