"""No real model: single ops side by side, each on inputs of many shapes and types.

It puts thousands of questions to the validators of whichever TensorFlow runs it, from 1.15 on.
Usage: TF_CPP_VMODULE=segment=1 python operator_zoo.py DIRECTORY
"""

import contextlib
import inspect
import itertools
import os
import sys
from pathlib import Path

import numpy as np
import tensorflow.compat.v2 as tf
from tensorflow.core.protobuf import meta_graph_pb2
from tensorflow.python.compiler.tensorrt import trt_convert
from tensorflow.python.framework.versions import VERSION
from tensorflow.python.grappler import tf_optimizer

INVALID_USE = (ValueError, TypeError, IndexError, AttributeError, AssertionError)
SHAPES = [[None, 4, 4, 4], [2, 4, 4, 4], [1, 4, 4, 4], [None, None, None, 4], [None, 4, 4, None]]
SHAPES += [[None, 4, 4], [None, 4], [4, 4], [4], [], None]
OTHER_TYPES = [tf.float16, tf.float64, tf.int32, tf.int64, tf.uint8, tf.bool]

UNARY = "Abs Ceil Elu Erf Erfc Exp Floor LeakyRelu Log1p LogSoftmax LogicalNot Neg OnesLike Reciprocal Relu"
UNARY += " Relu6 Round Rsqrt Shape Sigmoid Sign Size Softmax Softplus Square Squeeze Tanh ZerosLike"
BINARY = "Add AddV2 BatchMatMul BatchMatMulV2 BiasAdd Equal FloorDiv FloorMod Greater GreaterEqual Less"
BINARY += " LessEqual LogicalAnd LogicalOr MatMul Maximum NotEqual Pow RealDiv SquaredDifference Sub"


def constant(like, *shape):
    return tf.constant((np.arange(np.prod(shape)) + 2).reshape(shape).astype(like.dtype.as_numpy_dtype))


def raw(op_type, *inputs):
    function = getattr(tf.raw_ops, op_type)
    return function(**dict(zip(inspect.signature(function).parameters, inputs)))


def elementwise_uses():
    for name in UNARY.split():
        yield lambda x, y, name=name: raw(name, x)
    for name in BINARY.split():
        yield lambda x, y, name=name: raw(name, x, y)
        yield lambda x, y, name=name: raw(name, x, constant(x, 4, 4) if "MatMul" in name else constant(x, 4))
    yield lambda x, y: x * constant(x, 2, 4, 4, 4)
    yield lambda x, y: x * constant(x, 1, 4, 4, 4)
    yield lambda x, y: x * constant(x, 4, 4)
    yield lambda x, y: x - tf.reduce_max(y, 1, keepdims=True)
    yield lambda x, y: x - tf.reduce_min(y, 1)
    yield lambda x, y: x - tf.reduce_sum(y)
    yield lambda x, y: tf.add_n([x, y])
    yield lambda x, y: tf.add_n([x, constant(x, *x.shape)])
    yield lambda x, y: tf.raw_ops.ClipByValue(t=x, clip_value_min=constant(x, 1)[0], clip_value_max=9)
    yield lambda x, y: tf.raw_ops.SelectV2(condition=x > y, t=x, e=y)
    yield lambda x, y: tf.raw_ops.SelectV2(condition=x > y, t=x, e=constant(x, 4))
    yield lambda x, y: tf.raw_ops.SelectV2(condition=np.array([True, False] * 2), t=x, e=y)
    yield lambda x, y: tf.raw_ops.Select(condition=x > y, x=x, y=y)
    for dtype in (tf.float32, tf.float16, tf.int32):
        yield lambda x, y, dtype=dtype: tf.cast(x, dtype)


def axis_uses():
    for axis in (0, 1, -1):
        yield lambda x, y, axis=axis: tf.reduce_mean(x, axis)
        yield lambda x, y, axis=axis: tf.argmax(x, axis, output_type=tf.int32)
        yield lambda x, y, axis=axis: tf.expand_dims(x, axis)
        yield lambda x, y, axis=axis: tf.squeeze(x[..., None] if axis else x, axis)
        yield lambda x, y, axis=axis: tf.concat([x, y], axis)
        yield lambda x, y, axis=axis: tf.stack([x, y], axis)
        yield lambda x, y, axis=axis: tf.split(x, 2, axis)[0]
        yield lambda x, y, axis=axis: tf.unstack(x, 4, axis)[0]
        yield lambda x, y, axis=axis: tf.gather(x, [1, 0], axis=axis)
        yield lambda x, y, axis=axis: tf.gather(x, tf.cast(y, tf.int32), axis=axis)
        yield lambda x, y, axis=axis: tf.gather(constant(x, 4, 4), tf.cast(y, tf.int32), axis=axis)
    yield lambda x, y: tf.gather(x, tf.cast(y, tf.int32), batch_dims=1, axis=1)
    yield lambda x, y: tf.gather(x, tf.cast(y, tf.int32), batch_dims=2, axis=2)
    yield lambda x, y: tf.gather(x, np.array([1, 0], np.int64), axis=1)
    yield lambda x, y: tf.argmax(x, 1)
    yield lambda x, y: tf.reduce_sum(x, np.array([1], np.int64))
    yield lambda x, y: tf.concat([x, constant(x, *x.shape)], 1)
    yield lambda x, y: tf.stack([x, constant(x, *x.shape)], 1)
    yield lambda x, y: tf.math.top_k(x, 2)[0]
    yield lambda x, y: tf.math.top_k(x, 2, sorted=False)[0]


def layout_uses():
    for index in np.s_[0, -1, 1:, :2, -2:, :-1, ::2, ::-1]:
        yield lambda x, y, index=index: x[index]
        yield lambda x, y, index=index: x[:, index]
        yield lambda x, y, index=index: x[..., index]
    yield lambda x, y: x[:, None]
    yield lambda x, y: x[:, : tf.shape(y)[0]]
    yield lambda x, y: tf.slice(x, [0] * len(x.shape), [-1] * (len(x.shape) - 1) + [2])
    yield lambda x, y: tf.slice(x, [1] * len(x.shape), [1] * len(x.shape))
    for shape in ([-1], [-1, 4], [-1, 64], [2, -1], [1, -1, 2], [2, 32, 2], [-1, 2, 2]):
        yield lambda x, y, shape=shape: tf.reshape(x, shape)
    yield lambda x, y: tf.reshape(x, [tf.shape(y)[0], -1])
    yield lambda x, y: tf.transpose(x)
    yield lambda x, y: tf.transpose(x, [0, *range(len(x.shape) - 1, 0, -1)])
    for padded in ([0], [1], [1, 2], [-1], [1, 2, 3]):
        yield lambda x, y, padded=padded: tf.pad(
            x, np.eye(len(x.shape), dtype=np.int32)[padded].sum(0)[:, None] * [1, 1]
        )
    yield lambda x, y: tf.tile(x, [2] * len(x.shape))
    yield lambda x, y: tf.tile(x, [1] + [2] * (len(x.shape) - 1))
    yield lambda x, y: tf.tile(constant(x, *[1] * len(x.shape)), tf.shape(y))
    yield lambda x, y: tf.fill(tf.shape(y), constant(x, 1)[0])
    yield lambda x, y: tf.range(tf.shape(y)[0])
    yield lambda x, y: tf.range(tf.shape(x)[0], tf.shape(y)[0], tf.size(y))
    yield lambda x, y: tf.range(tf.reduce_max(y))


def network_uses():
    yield lambda x, y: tf.nn.conv2d(x, constant(x, 2, 2, 4, 4), 1, "SAME")
    yield lambda x, y: tf.nn.conv2d(x, constant(x, 2, 2, 4, 4), 1, [[0, 0], [1, 1], [1, 1], [0, 0]])
    yield lambda x, y: tf.nn.conv2d(x, y, 1, "SAME")
    yield lambda x, y: tf.nn.conv2d(x, constant(x, 2, 2, 2, 4), 1, "SAME")
    yield lambda x, y: tf.nn.depthwise_conv2d(x, constant(x, 2, 2, 4, 4), [1] * 4, "SAME")
    yield lambda x, y: tf.nn.conv2d_transpose(x, constant(x, 2, 2, 4, 4), [2, 8, 8, 4], 2)
    yield lambda x, y: tf.nn.conv2d_transpose(x, constant(x, 2, 2, 4, 4), [tf.shape(x)[0], 8, 8, 4], 2)
    yield lambda x, y: tf.nn.conv3d(tf.expand_dims(x, 1), constant(x, 1, 2, 2, 4, 4), [1] * 5, "SAME")
    yield lambda x, y: tf.nn.conv3d_transpose(
        tf.expand_dims(x, 1), constant(x, 1, 3, 3, 4, 4), [2, 2, 8, 8, 4], 2
    )
    yield lambda x, y: tf.nn.max_pool3d(tf.expand_dims(x, 1), [1, 1, 2, 2, 1], 1, "SAME")
    yield lambda x, y: tf.nn.max_pool2d(x, 2, 2, "VALID")
    yield lambda x, y: tf.nn.avg_pool2d(x, 5, 1, "SAME")
    yield lambda x, y: tf.compat.v1.nn.fused_batch_norm(x, *[constant(x, 4)] * 2)[0]
    for layout in ("NHWC", "NCHW"):
        yield lambda x, y, layout=layout: tf.compat.v1.nn.fused_batch_norm(
            x, *[constant(x, 4)] * 4, data_format=layout, is_training=False
        )[0]
    yield lambda x, y: tf.nn.bias_add(x, constant(x, 4), "NCHW")
    yield lambda x, y: tf.nn.bias_add(x, tf.reshape(y, [4]))
    yield lambda x, y: tf.raw_ops.DataFormatVecPermute(x=tf.shape(x))
    yield lambda x, y: tf.identity_n([x, y])[0]
    for corners in (False, True):
        yield lambda x, y, corners=corners: tf.compat.v1.image.resize_bilinear(x, [8, 8], corners)
        yield lambda x, y, corners=corners: tf.compat.v1.image.resize_nearest_neighbor(x, [8, 8], corners)
    yield lambda x, y: tf.compat.v1.image.resize_bilinear(x, [8, 8], half_pixel_centers=True)
    yield lambda x, y: tf.compat.v1.image.resize_nearest_neighbor(x, tf.shape(y)[:2] * 2)
    yield lambda x, y: tf.nn.depth_to_space(x, 2)
    yield lambda x, y: tf.nn.space_to_depth(x, 2)
    yield lambda x, y: tf.image.combined_non_max_suppression(x, y[..., 0], 3, 3)[0]
    yield lambda x, y: tf.matmul(constant(x, 4, 4), x)
    yield lambda x, y: tf.matmul(x, constant(x, 4, 4), transpose_a=True)
    yield lambda x, y: tf.matmul(x, constant(x, 4, 4, 4))
    for equation in (
        "abc,abd->acd",
        "abc,abd->dac",
        "abC,abd->aCd",
        "abc,abc->",
        "...c,...c->...",
        "abc,abd->a",
        "ab,cb->ac",
        "abb,abc->ac",
    ):
        yield lambda x, y, equation=equation: tf.raw_ops.Einsum(inputs=[x, y], equation=equation)
    yield lambda x, y: tf.raw_ops.Einsum(inputs=[x], equation="abc->acb")
    yield lambda x, y: tf.quantization.fake_quant_with_min_max_args(x)


def build():
    """The graph, with its outputs in the collection that Grappler keeps."""
    inputs = [(tf.float32, shape) for shape in SHAPES]
    inputs += [(dtype, shape) for dtype in OTHER_TYPES for shape in ([None, 4, 4, 4], [4, 4])]
    uses = [*elementwise_uses(), *axis_uses(), *layout_uses(), *network_uses()]
    with tf.Graph().as_default() as graph:
        outputs = []
        for (dtype, shape), use in itertools.product(inputs, uses):
            # Inputs of its own, or what one op demands of a shape would hold for the others.
            x, y = (tf.compat.v1.placeholder(dtype, shape) for _ in range(2))
            with contextlib.suppress(*INVALID_USE):
                outputs.append(tf.identity(use(x, y)).op.name)
    meta_graph = meta_graph_pb2.MetaGraphDef(
        graph_def=tf.compat.v1.graph_util.extract_sub_graph(graph.as_graph_def(), outputs)
    )
    meta_graph.collection_def["train_op"].node_list.value.extend(outputs)
    return meta_graph


def validate(meta_graph, implicit_batch):
    """Run the converter's pass alone, with a minimum size that leaves the graph as it is."""
    config = tf.compat.v1.ConfigProto()
    rewriter = config.graph_options.rewrite_options
    rewriter.meta_optimizer_iterations = rewriter.ONE
    rewriter.optimizers.append("debug_stripper")  # an empty list would mean all of them
    parameters = rewriter.custom_optimizers.add(name="TensorRTOptimizer").parameter_map
    parameters["minimum_segment_size"].i = 10**6
    parameters["is_dynamic_op"].b = True
    parameters["use_calibration"].b = False
    parameters["use_implicit_batch"].b = implicit_batch
    tf_optimizer.OptimizeGraph(config, meta_graph, graph_id=b"tf_graph")


def main(directory):
    meta_graph = build()
    has_dynamic_mode = hasattr(trt_convert, "PROFILE_STRATEGY_RANGE")
    for mode in ("implicit", "dynamic") if has_dynamic_mode else ("implicit",):
        case = Path(directory, f"{VERSION}-{mode}")
        case.mkdir(parents=True, exist_ok=True)
        (case / "graph.pb").write_bytes(meta_graph.graph_def.SerializeToString())
        with open(case / "convert.log", "w") as log:
            os.dup2(log.fileno(), sys.stderr.fileno())
            validate(meta_graph, mode == "implicit")


if __name__ == "__main__":
    main(sys.argv[1])
