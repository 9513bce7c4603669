"""Code to paste, in the converter API of the user's TensorFlow."""

from __future__ import annotations

from typing import Any, Dict, Sequence

from tftrt_board.analysis.findings.case import Case
from tftrt_board.analysis.settings import known_settings

_IMPORT = "from tensorflow.python.compiler.tensorrt import trt_convert as trt"
_DEFAULTS = {
    "precision_mode": "FP32",
    "use_dynamic_shape": False,
    "minimum_segment_size": 3,
    "maximum_cached_engines": 1,
}


def is_tf1(case: Case) -> bool:
    return not case.is_at_least(2, 0)


def conversion(case: Case, steps: Sequence[str] = (), convert_with: str = "", **changed: Any) -> str:
    """The conversion with its present settings, as far as they are known, and some changed.

    `steps` come between converting and saving.
    """
    settings = {**_present_settings(case), **changed}
    if not case.is_at_least(1, 14):
        call = _call("trt.create_inference_graph", "frozen_graph", "output_names", **settings)
        return f"import tensorflow.contrib.tensorrt as trt\ntrt_graph = {call}"
    if is_tf1(case):
        call = _call(
            "trt.TrtGraphConverter",
            "input_graph_def=frozen_graph",
            "nodes_blacklist=output_names",
            **settings,
        )
        return "\n".join((_IMPORT, f"converter = {call}", "trt_graph = converter.convert()", *steps))
    arguments = ["input_saved_model_dir=saved_model_dir"]
    if not case.is_at_least(2, 8):
        shape_settings = {key: settings.pop(key) for key in list(settings) if "dynamic_shape" in key}
        arguments.append(
            f"conversion_params=trt.DEFAULT_TRT_CONVERSION_PARAMS._replace({_keywords(settings)})"
        )
        settings = shape_settings
    call = _call("trt.TrtGraphConverterV2", *arguments, **settings)
    return "\n".join(
        (
            _IMPORT,
            f"converter = {call}",
            f"converter.convert({convert_with})",
            *steps,
            "converter.save(output_dir)",
        )
    )


def _present_settings(case: Case) -> Dict[str, Any]:
    known = known_settings(case.run)
    settings = {key: known[key] for key, default in _DEFAULTS.items() if known.get(key, default) != default}
    if is_tf1(case) and case.engines:
        settings["is_dynamic_op"] = not case.engines[0].static
        if case.engines[0].max_batch_size:
            settings["max_batch_size"] = case.engines[0].max_batch_size
    return settings


def _keywords(settings: Dict[str, Any]) -> str:
    return ", ".join(f"{key}={value!r}" for key, value in settings.items())


def _call(function: str, *arguments: str, **settings: Any) -> str:
    lines = [*arguments, *(_keywords({key: value}) for key, value in settings.items())]
    return "\n".join((f"{function}(", *(f"    {line}," for line in lines), ")"))


BUILD = "converter.build(input_fn=lambda: [(example_input,)])  # one tuple for each input shape"


def environment(**variables: Any) -> str:
    lines = [f"os.environ[{name!r}] = {str(value)!r}" for name, value in variables.items()]
    return "\n".join(("import os", *lines))
