"""Runs the conversion script with the real converter, as if there were a GPU.

Only building and calibrating are replaced: their inputs go to the original model, and are printed.
Usage: without_gpu.py CONVERSION_SCRIPT JOB
"""

import json
import runpy
import sys
from pathlib import Path

import tensorflow as tf
from tensorflow.python.compiler.tensorrt import trt_convert as trt

real_convert = trt.TrtGraphConverterV2.convert


def feed_original(converter, purpose, input_fn):
    original = converter._saved_model.signatures[converter._input_saved_model_signature_key]
    for arrays in input_fn():
        tensors = [tf.convert_to_tensor(array) for array in arrays]
        # The converted function takes them by position, so its own inputs say which is which.
        names = [each.op.name for each in converter._converted_func.inputs]
        assert len(names) == len(tensors)
        keys = {key.lower(): key for key in original.structured_input_signature[1]}
        (result,) = original(**{keys[name.lower()]: each for name, each in zip(names, tensors)}).values()
        print(f"{purpose}: {result.shape.as_list()} {result.numpy().max():g}")


def convert(converter, calibration_input_fn=None):
    assert converter._need_calibration == bool(calibration_input_fn)
    converter._need_calibration = False
    real_convert(converter)
    if calibration_input_fn:
        feed_original(converter, "calibrate", calibration_input_fn)


def build(converter, input_fn):
    feed_original(converter, "build", input_fn)
    converter._build_called_once = True


if __name__ == "__main__":
    script = runpy.run_path(sys.argv[1])
    script["pretend_gpu"](trt)
    trt.TrtGraphConverterV2.convert, trt.TrtGraphConverterV2.build = convert, build
    script["main"](json.loads(Path(sys.argv[2]).read_text()))
