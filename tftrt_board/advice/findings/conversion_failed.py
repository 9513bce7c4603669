"""`conversion_failed`: a conversion that ended in an error, or segments that could not become engines."""

from __future__ import annotations

import re
from collections import Counter
from typing import Optional

from tftrt_board.advice.findings.context import MOST_QUOTES, CheckContext, ids
from tftrt_board.advice.findings.installation import tensorrt_missing, version_mismatch
from tftrt_board.advice.findings.library_errors import crash_remedy
from tftrt_board.advice.findings.phrases import BUILD_AT_RUN_TIME, CONVERT_WITH_A_GPU, DOCTOR
from tftrt_board.advice.serving import CALIBRATION_NEEDS_IMPLICIT_BATCH, how_to_keep_out
from tftrt_board.converter.version import is_tf1
from tftrt_board.model.log import Sign
from tftrt_board.model.run import Finding, Need
from tftrt_board.model.settings import Settings
from tftrt_board.model.wording import plural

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
    return _ended_in_error(context, error) if error else segments_failed(context)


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


def segments_failed(context: CheckContext) -> Optional[Finding]:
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
