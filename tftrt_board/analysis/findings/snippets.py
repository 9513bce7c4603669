"""Code to paste, in the converter API of the user's TensorFlow."""

from __future__ import annotations

from typing import Any, Dict, List

from tftrt_board.analysis.findings.context import CheckContext
from tftrt_board.analysis.settings import known_settings
from tftrt_board.model.release import LAST_TENSORFLOW
from tftrt_board.model.settings import SETTINGS

_IMPORT = "from tensorflow.python.compiler.tensorrt import trt_convert as trt"
_KEPT = ("precision_mode", "use_dynamic_shape", "minimum_segment_size", "maximum_cached_engines")
_DEFAULTS = {name: SETTINGS[name].default for name in (*_KEPT, "use_calibration", "max_engines")}
_DEFAULTS["op_denylist"] = ""
_VARIABLES = {
    name: SETTINGS[name].variable_in(LAST_TENSORFLOW) or "" for name in ("max_engines", "op_denylist")
}
_SAVED_MODEL, _SAVE = "input_saved_model_dir=saved_model_dir", "converter.save(output_dir)"
_BUILD = "converter.build(input_fn=lambda: [(example_input,)])  # one tuple for each input shape"
_CALIBRATION_INPUTS = "calibration_input_fn=lambda: ((batch,) for batch in calibration_batches)"


def is_tf1(context: CheckContext) -> bool:
    return not context.is_at_least(2, 0)


def conversion(context: CheckContext, builds: bool = False, **changed: Any) -> str:
    """The conversion with its present settings, as far as they are known, and some changed."""
    settings = {**_present_settings(context), **changed}
    variables = {variable: settings.pop(key) for key, variable in _VARIABLES.items() if key in settings}
    is_calibrated = settings.get("precision_mode") == "INT8" and settings.get("use_calibration", True)
    if not context.is_at_least(1, 14):
        lines = _contrib(settings, is_calibrated)
    elif is_tf1(context):
        lines = _tf1(context, settings, is_calibrated)
    else:
        lines = _tf2(context, settings, is_calibrated, builds)
    return "\n".join([environment(**variables), *lines] if variables else lines)


def _contrib(settings: Dict[str, Any], is_calibrated: bool) -> List[str]:
    call = _call("trt.create_inference_graph", "frozen_graph", "output_names", **settings)
    calibration = [
        "# Run real inputs through trt_graph in a session, then:",
        "trt_graph = trt.calib_graph_to_infer_graph(trt_graph)",
    ]
    return ["import tensorflow.contrib.tensorrt as trt", f"trt_graph = {call}", *calibration * is_calibrated]


def _tf1(context: CheckContext, settings: Dict[str, Any], is_calibrated: bool) -> List[str]:
    is_saved = bool(context.run.model and context.run.model.signatures)
    source = [_SAVED_MODEL] if is_saved else ["input_graph_def=frozen_graph", "nodes_blacklist=output_names"]
    calibration = "trt_graph = converter.calibrate(output_names, num_runs=10, feed_dict_fn=next_feed_dict)"
    converter = f"converter = {_call('trt.TrtGraphConverter', *source, **settings)}"
    return [
        _IMPORT,
        converter,
        "trt_graph = converter.convert()",
        *[calibration] * is_calibrated,
        *[_SAVE] * is_saved,
    ]


def _tf2(context: CheckContext, settings: Dict[str, Any], is_calibrated: bool, builds: bool) -> List[str]:
    arguments = [_SAVED_MODEL]
    if context.run.signature not in (None, "serving_default"):
        arguments.append(_keywords({"input_saved_model_signature_key": context.run.signature}))
    is_dynamic = bool(settings.get("use_dynamic_shape"))
    if not context.is_at_least(2, 8):
        shape_settings = {key: settings.pop(key) for key in list(settings) if "dynamic_shape" in key}
        arguments.append(
            f"conversion_params=trt.DEFAULT_TRT_CONVERSION_PARAMS._replace({_keywords(settings)})"
        )
        settings = shape_settings
    return [
        _IMPORT,
        f"converter = {_call('trt.TrtGraphConverterV2', *arguments, **settings)}",
        f"converter.convert({_CALIBRATION_INPUTS * is_calibrated})",
        *[_BUILD] * (builds or is_dynamic),
        _SAVE,
    ]


def _present_settings(context: CheckContext) -> Dict[str, Any]:
    known = known_settings(context.run).to_json()
    known["op_denylist"] = ",".join(map(str, known.get("op_denylist") or ()))
    if not context.is_at_least(2, 9):
        known.pop("max_engines", None)
    if known.get("precision_mode") != "INT8":
        known.pop("use_calibration", None)
    settings = {key: known[key] for key, default in _DEFAULTS.items() if known.get(key, default) != default}
    if is_tf1(context):
        batches = [each.max_batch_size for each in context.engines] + [
            each.batch for each in context.log.runtime
        ]
        settings.update({"max_batch_size": max(filter(None, batches))} if any(batches) else {})
        settings.update(
            {"is_dynamic_op": not context.engines[0].static}
            if context.engines and context.is_at_least(1, 10)
            else {}
        )
    return settings


def _keywords(settings: Dict[str, Any]) -> str:
    return ", ".join(f"{key}={value!r}" for key, value in settings.items())


def _call(function: str, *arguments: str, **settings: Any) -> str:
    lines = [*arguments, *(_keywords({key: value}) for key, value in settings.items())]
    return "\n".join((f"{function}(", *(f"    {line}," for line in lines), ")"))


def environment(**variables: Any) -> str:
    lines = [f"os.environ[{name!r}] = {str(value)!r}" for name, value in variables.items()]
    return "\n".join(("import os", *lines))
