"""A title for each reason code, and what to do about it with the run's TensorFlow."""

from __future__ import annotations

from typing import NamedTuple

from tftrt_board.converter.version import tensorflow_release
from tftrt_board.model.release import LAST_TENSORFLOW, Release, dotted
from tftrt_board.model.run import Run
from tftrt_board.model.settings import (
    DEFAULT_MINIMUM_SIZE,
    DYNAMIC_SHAPES_SINCE,
    ENGINE_CAP_SINCE,
    ENGINE_CAP_VARIABLE,
    SETTINGS,
)

_DYNAMIC = (
    "These convert with use_dynamic_shape=True, where engines must be built for the shapes that you serve."
    " A model's plan says whether that is worth it."
)

_TEXTS = {
    "no_converter": (
        "No converter for the op type",
        "Write the layer with ops that convert, or move it to the start or the end of the model, where it"
        " splits no engine.",
    ),
    "control_flow": (
        "Loop or branch",
        "No engine can hold a loop or a branch. A loop of fixed length can be unrolled, and a condition that"
        " does not depend on the data can be decided, before the model is exported.",
    ),
    "jit_compiled": (
        "Inside a jit_compile function",
        "No setting makes the converter look inside a function that has jit_compile=True, so export the model"
        " without that argument. Keras sets it itself on each convolution with groups > 1. Replace such a"
        " layer with a depthwise convolution if each group has one input channel; otherwise split the"
        " channels, convolve each part and concatenate.",
    ),
    "kept_native": (
        "Kept native by fix",
        "Leave it. It selects or anchors boxes, or was named with --keep-native, or its engine would fail"
        " or give wrong results.",
    ),
    "needs_dynamic_shape": ("Needs dynamic-shape mode", _DYNAMIC),
    "unsupported_dtype": (
        "Unsupported data type",
        "Use float32 or float16 for values and int32 for indices, and cast once, at the model's inputs.",
    ),
    "unsupported_use": (
        "Unsupported use of the op",
        "Each op's reason names the limit that it breaks. Write the layer so that it keeps to that limit.",
    ),
    "graph_output": (
        "Input or output of the model",
        "Wrap an output in tf.identity and name that as the output, so that the op before it can convert.",
    ),
    "denylisted": (
        "On the denylist",
        "A model's plan says whether it is safe, and worth it, to take the op type off the denylist.",
    ),
    "segment_too_small": (
        "Segment too small",
        "Fix the refused ops around it, so that it joins a larger segment. A tiny engine seldom saves"
        " what it costs to launch.",
    ),
    "engine_cap": (
        "Dropped by the engine cap",
        f"{ENGINE_CAP_VARIABLE} sets the cap, and a model's plan says whether to lift it. Fixing the ops"
        " that split the model is better still, as it gives fewer, larger engines.",
    ),
    "conversion_failed": (
        "Its engine could not be made",
        "The converter's log says why. If shapes were not fully known, export with fixed input shapes.",
    ),
    "unknown": ("Reason unknown", "The files do not tell."),
}


class ReasonWording(NamedTuple):
    title: str
    advice: str


def reason_wording(code: str, run: Run) -> ReasonWording:
    title, advice = _TEXTS.get(code, _TEXTS["unknown"])
    sentences = (
        advice,
        _for_version(code, tensorflow_release(run)),
        _either_limit(code, run),
        "" if code == "kept_native" else _to_confirm(run),
    )
    return ReasonWording(title, " ".join(filter(None, sentences)))


def _for_version(code: str, tensorflow: Release) -> str:
    if code == "no_converter" and tensorflow < (2, 12):
        return f"TensorFlow 2.12 to {dotted(LAST_TENSORFLOW)} convert more op types."
    if code == "unsupported_use" and tensorflow < DYNAMIC_SHAPES_SINCE:
        since = dotted(DYNAMIC_SHAPES_SINCE)
        return f"From TensorFlow {since} on, a dynamic-shape mode lifts the limits on the batch axis."
    if code == "denylisted" and (variable := SETTINGS["op_denylist"].variable_in(tensorflow)):
        return f"The list is in {variable}."
    if code == "needs_dynamic_shape" and tensorflow < (2, 8):
        return "In this TensorFlow the mode is young: it converts more from 2.12 on."
    if code == "conversion_failed" and tensorflow < (2, 0):
        return "With is_dynamic_op=True, engines are built at run time, when shapes are known."
    return ""


def _either_limit(code: str, run: Run) -> str:
    states_its_cap = run.recording.settings.max_engines is not None or (run.log and run.log.cap)
    if code != "segment_too_small" or states_its_cap or tensorflow_release(run) < ENGINE_CAP_SINCE:
        return ""
    return (
        f"If a segment of {DEFAULT_MINIMUM_SIZE} nodes or more was dropped, check whether"
        f" minimum_segment_size was raised or {ENGINE_CAP_VARIABLE} was lowered: either can leave the"
        " same engines."
    )


def _to_confirm(run: Run) -> str:
    if run.predicted or (run.log is not None and run.log.is_verbose):
        return ""
    if run.graph is None and run.log and (run.log.rejected or any(row.message for row in run.log.op_report)):
        return ""  # with no model, the converter's word is all that there is
    if tensorflow_release(run) < (1, 13):
        return "This reason is inferred; TensorFlow logs its own only from 1.13 on."
    return (
        "For the converter's own word on each op, set TF_CPP_VMODULE=segment=1 before importing TensorFlow,"
        " convert again, and save the output beside the model."
    )
