"""What to do so that engines serve every input shape. It depends on the batch mode and on the release."""

from __future__ import annotations

from typing import NamedTuple, Optional, Sequence

from tftrt_board.converter.version import is_tf1, tensorflow_release
from tftrt_board.model.graph import Engine
from tftrt_board.model.log import Sign
from tftrt_board.model.release import dotted
from tftrt_board.model.run import Need, Run
from tftrt_board.model.settings import (
    CALIBRATED_DYNAMIC_SHAPES_SINCE,
    DYNAMIC_SHAPES_SINCE,
    SETTINGS,
    Settings,
)

LARGER_CACHE = 16
ONE_ENGINE_FOR_EACH_SHAPE = (
    "In implicit batch mode, give build() each shape at its largest batch, and set maximum_cached_engines "
    "to the number of shapes: at its default of 1, only the last is kept."
)
RANGE_OF_SHAPES = (
    "In dynamic-shape mode, use the Range profile strategy, and give build() the smallest and the largest "
    "shapes that you serve."
)
CALIBRATION_NEEDS_IMPLICIT_BATCH = (
    f"TensorFlow calibrates INT8 in dynamic-shape mode only from {dotted(CALIBRATED_DYNAMIC_SHAPES_SINCE)} "
    "on. To have that mode, use a newer TensorFlow, or FP16."
)
_OPTIMAL = "An Optimal profile serves only the very shapes that it was built for, not even a smaller batch."


class Remedy(NamedTuple):
    text: str
    need: Optional[Need] = None


def how_to_build(run: Run, engines: Sequence[Engine]) -> str:
    """Advice on calling build() in TensorFlow 2. With no engines, it covers each possible mode."""
    if engines:
        return RANGE_OF_SHAPES if engines[0].use_dynamic_shape else ONE_ENGINE_FOR_EACH_SHAPE
    if run.log and Sign.PROFILES in run.log.signs:
        return RANGE_OF_SHAPES
    if tensorflow_release(run) < DYNAMIC_SHAPES_SINCE:
        return ONE_ENGINE_FOR_EACH_SHAPE
    return f"{RANGE_OF_SHAPES} {ONE_ENGINE_FOR_EACH_SHAPE}"


def for_unserved_shapes(run: Run, engines: Sequence[Engine]) -> Remedy:
    """The remedy for engines that fell back because none was built for the input."""
    if is_tf1(run) and engines and not any(engine.static for engine in engines):
        return Remedy(
            "These engines are built at run time, for any input shape, so it is the build that failed. The "
            f"errors before it in the log say why. {how_to_keep_out(run)}"
        )
    if is_tf1(run):
        return _for_static_engines(run)
    if any(engine.use_dynamic_shape and _is_optimal(engine) for engine in engines):
        return Remedy(
            f"{_OPTIMAL} Convert with dynamic_shape_profile_strategy='Range', and give build() the smallest "
            "and the largest shapes that you serve.",
            Need(
                "Build one Range profile, from the smallest shape that you serve to the largest.",
                "An input fell back to TensorFlow, because an Optimal profile serves only its own shapes.",
                Settings(dynamic_shape_profile_strategy="Range"),
            ),
        )
    sentences = ["Build the engines for every input shape that you serve.", how_to_build(run, engines)]
    if not engines and tensorflow_release(run) >= DYNAMIC_SHAPES_SINCE:
        sentences.append(_OPTIMAL)
    need = Need(
        "Build the engines for every input shape that you serve.",
        "An input fell back to TensorFlow, because no engine was built for its shape.",
    )
    return Remedy(" ".join(sentences), need)


def _is_optimal(engine: Engine) -> bool:
    return str(engine.attrs.get("profile_strategy", "")).lower() == "optimal"


def _for_static_engines(run: Run) -> Remedy:
    if not SETTINGS["is_dynamic_op"].exists_in(tensorflow_release(run)):
        return Remedy("Convert with a max_batch_size of at least the largest batch that you serve.")
    return Remedy(
        "A static engine serves one shape, up to its max_batch_size, which is 1 by default. Convert with "
        f"is_dynamic_op=True and maximum_cached_engines={LARGER_CACHE}, so that TensorFlow builds an engine "
        "for each input shape and keeps several.",
        Need(
            "Let TensorFlow build an engine for each input shape at run time, and keep several.",
            "An input fell back to TensorFlow, because no engine was built for its shape.",
            Settings(is_dynamic_op=True, maximum_cached_engines=LARGER_CACHE),
        ),
    )


def how_to_keep_out(run: Run) -> str:
    """Advice on keeping an op out of TensorRT, when it makes an engine's build fail."""
    if variable := SETTINGS["op_denylist"].variable_in(tensorflow_release(run)):
        return f"If one op type is to blame, keep it out of TensorRT with {variable}."
    if (1, 14) <= tensorflow_release(run) < (2, 0):
        return "If one node is to blame, keep it out of TensorRT by adding its name to nodes_blacklist."
    if is_tf1(run):
        return "If one node is to blame, keep it out of TensorRT by adding its name to the outputs."
    return "This TensorFlow cannot keep an op type out of TensorRT; 2.3 and later can."


def how_to_log_builds(run: Run) -> str:
    """Advice on seeing each build in the log. TensorFlow 2.1 and older log builds by default."""
    if tensorflow_release(run) <= (2, 1):
        return 'The log has a line "Building a new TensorRT engine" for each build.'
    return "To see each build in the log, serve with TF_CPP_VMODULE=trt_engine_op=1."
