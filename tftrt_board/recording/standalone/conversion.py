"""Run TF-TRT on one SavedModel.

Usage: conversion.py JOB, where JOB is JSON with the keys that `main` reads.
"""

import inspect
import json
import os
import sys
import types
from typing import Any, Dict, Tuple

# The settings that are environment variables and not keywords, and the first TensorFlow to read each.
VARIABLES = {"max_engines": "TF_TRT_MAX_ALLOWED_ENGINES", "op_denylist": "TF_TRT_OP_DENYLIST"}
FIRST_RELEASE = {"max_engines": (2, 9), "op_denylist": (2, 4)}
DEFAULT_MAX_ENGINES = 20


def release(version: str) -> Tuple[int, ...]:
    return tuple(int(part) for part in version.split(".")[:2])


def settings_of(converter: Any) -> Dict[str, Any]:
    """A converter's settings by keyword name, with the two that it takes from the environment."""
    params = converter._conversion_params._asdict()
    # This leaves out the RewriterConfig that old versions keep among them.
    settings = {name: value for name, value in params.items() if isinstance(value, (int, str))}
    settings["precision_mode"] = params["precision_mode"].upper()
    settings["use_dynamic_shape"] = bool(getattr(converter, "_use_dynamic_shape", False))
    if settings["use_dynamic_shape"]:
        settings["dynamic_shape_profile_strategy"] = converter._profile_strategy
    if converter._input_saved_model_dir:
        settings["input_saved_model_signature_key"] = converter._input_saved_model_signature_key
    return {**settings, **_environment_settings()}


def _environment_settings() -> Dict[str, Any]:
    import tensorflow as tf

    version = release(tf.__version__)
    settings: Dict[str, Any] = {"max_engines": 0}
    if version >= FIRST_RELEASE["max_engines"]:
        settings["max_engines"] = max(0, int(os.environ.get(VARIABLES["max_engines"]) or DEFAULT_MAX_ENGINES))
    # TF 2.3 brought the list, under another name.
    variable = "TF_TRT_OP_BLACKLIST" if version == (2, 3) else VARIABLES["op_denylist"]
    if version >= (2, 3) and os.environ.get(variable):
        settings["op_denylist"] = [op for op in os.environ[variable].split(",") if op]
    return settings


def _new_converter(trt: Any, model: str, keywords: Dict[str, Any]) -> Any:
    accepted = inspect.signature(trt.TrtGraphConverterV2.__init__).parameters
    direct = {name: value for name, value in keywords.items() if name in accepted}
    bundled = {name: value for name, value in keywords.items() if name not in accepted}
    if bundled:  # older converters take most settings as one tuple
        defaults = trt.DEFAULT_TRT_CONVERSION_PARAMS
        unknown = sorted(set(bundled) - set(defaults._fields))
        if unknown:
            raise ValueError("this TensorFlow's converter has no setting " + ", ".join(unknown))
        direct["conversion_params"] = defaults._replace(**bundled)
    return trt.TrtGraphConverterV2(input_saved_model_dir=model, **direct)


def pretend_gpu(trt: Any) -> None:
    """Let the converter plan for a GPU that is not there. Only building engines needs a real one."""
    from tensorflow.core.protobuf.device_properties_pb2 import DeviceProperties, NamedDevice
    from tensorflow.python.grappler import cluster, tf_optimizer

    # Grappler's layout pass changes what is converted, and runs only if it is told of a GPU.
    turing = DeviceProperties(
        type="GPU", environment={"architecture": "7.5", "cuda": "11080", "cudnn": "8600"}
    )
    machine = cluster.Cluster(
        devices=[
            NamedDevice(name=f"/job:localhost/replica:0/task:0/device:{device.type}:0", properties=device)
            for device in (DeviceProperties(type="CPU"), turing)
        ]
    )

    def optimize(*args: Any, **kwargs: Any) -> Any:
        return tf_optimizer.OptimizeGraph(*args, cluster=machine, **kwargs)

    trt.tf_optimizer = types.SimpleNamespace(OptimizeGraph=optimize)
    # From TF 2.10, convert() makes one tensor and stops unless it landed on a GPU.
    trt.array_ops = types.SimpleNamespace(zeros=lambda shape: types.SimpleNamespace(device="/device:GPU:0"))


def main(job: Dict[str, Any]) -> None:
    outcome: Dict[str, Any] = {}

    def report(**facts: Any) -> None:
        outcome.update(facts)
        with open(job["outcome"], "w", encoding="utf-8") as file:
            json.dump(outcome, file)

    try:
        import tensorflow as tf
        from tensorflow.python.compiler.tensorrt import trt_convert as trt

        tf.compat.v1.enable_eager_execution()  # TF 1.15 starts without it
        converter = _new_converter(trt, job["model"], job["keywords"])
        report(settings=settings_of(converter))  # now, in case the conversion kills the process
        if job["preview"]:
            pretend_gpu(trt)
        converter.convert()
        converter.save(job["save"])
    except Exception as error:
        report(error=f"{type(error).__name__}: {error}")
        raise


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
