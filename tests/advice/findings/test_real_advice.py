"""Each change to a model that a finding advises, made and given to the real converter."""

import os
import subprocess
import sys

import pytest

from tests.command import report
from tests.corpus import ROOT
from tftrt_board.recording.environment import Environment

pytestmark = pytest.mark.converter

CONVERT_MODELS = """
import numpy as np, tensorflow as tf
from tensorflow.python.compiler.tensorrt import trt_convert as trt
from tftrt_board.recording.standalone.conversion import pretend_gpu

pretend_gpu(trt)
layers = tf.keras.layers

def convert(name, shape, middle, batch=None, dynamic=True):
    inputs = tf.keras.Input(shape, batch)
    outputs = layers.Dense(8, "relu")(middle(layers.Dense(8, "relu")(inputs)))
    tf.saved_model.save(tf.keras.Model(inputs, outputs), "source/" + name)
    converter = trt.TrtGraphConverterV2("source/" + name, use_dynamic_shape=dynamic)
    converter.convert()
    converter.save(name)

def resize(aligned):
    return layers.Lambda(lambda x: tf.compat.v1.image.resize_bilinear(x, [9, 9], align_corners=aligned))

def suppress(x):
    return tf.image.combined_non_max_suppression(x[..., None, :4], x[..., 4:], 2, 4).nmsed_boxes

convert("layer_norm", [4, 8], layers.LayerNormalization())
convert("layer_norm_fixed", [4, 8], layers.LayerNormalization(), batch=2)
convert("layer_norm_epsilon", [4, 8], layers.LayerNormalization(epsilon=1e-5))
convert("layer_norm_epsilon_implicit", [4, 8], layers.LayerNormalization(epsilon=1e-5), dynamic=False)
convert("unrolled", [3, 8], layers.LSTM(8, unroll=True))
convert("resize", [4, 4, 8], resize(False))
convert("resize_aligned", [4, 4, 8], resize(True))
convert("nms", [6, 8], layers.Lambda(suppress))
convert("nms_implicit", [6, 8], layers.Lambda(suppress), dynamic=False)
image = tf.random.stateless_uniform([1, 4, 4, 1], [0, 0])
assert not np.allclose(resize(False)(image), resize(True)(image), atol=0.01)
"""


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    """The op types that stayed native in a model, by its name."""
    folder = tmp_path_factory.mktemp("advice")
    libraries = os.pathsep.join(Environment(sys.executable).added_folders)
    environ = {
        **os.environ,
        "LD_LIBRARY_PATH": libraries,
        "CUDA_VISIBLE_DEVICES": "",
        "PYTHONPATH": str(ROOT),
    }
    result = subprocess.run(
        [sys.executable, "-c", CONVERT_MODELS], cwd=folder, env=environ, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr[-3000:]
    return lambda name: {op["op"] for op in report(folder / name)["native"]}


def test_a_small_epsilon_converts_layer_normalization_and_fixed_shapes_do_not(native):
    assert "FusedBatchNormV3" in native("layer_norm") & native("layer_norm_fixed")
    assert native("layer_norm_epsilon") == set()
    assert not native("layer_norm_epsilon_implicit") & {"FusedBatchNormV3", "Mean", "Rsqrt"}


def test_an_unrolled_rnn_has_no_loop(native):
    assert not native("unrolled") & {"Enter", "Merge", "While", "MatMul"}


def test_align_corners_converts_a_resize(native):
    assert (native("resize"), native("resize_aligned")) == ({"ResizeBilinear"}, set())


def test_combined_nms_converts_in_dynamic_shape_mode_only(native):
    assert "CombinedNonMaxSuppression" in native("nms_implicit") - native("nms")
