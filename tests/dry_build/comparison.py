"""Runs TF-TRT's build phase on one engine, and compares the recorded layers with TensorFlow."""

import numpy as np
import tensorflow as tf

from tests.dry_build.engines import Call
from tests.dry_build.stand_in import NETWORK
from tests.dry_build.verdicts import OK, Differs, Fails, Unchecked, Verdict, require

TOLERANCE = 1e-3
HALF_TOLERANCE = 5e-2  # for a segment that TensorFlow computes in float16
_LARGEST_ORDINARY = 1e4


def check_engine(engine, build, has_implicit_batch):
    """`build` is native.cc's `convert`. Call this in a process of its own, which it can crash."""
    if len(engine.calls) < 2:
        raise Unchecked(engine.why_unreached)
    np.seterr(all="ignore")
    calls, batch_size = engine.calls, 0
    if has_implicit_batch:  # such an engine is built for the shapes of one call
        batch_size = _batch_size(calls[0])
        shapes = [tf.TensorShape(each.shape).as_proto() for each in calls[0].inputs]
        engine.node.attr["input_shapes"].CopyFrom(tf.compat.v1.AttrValue(list={"shape": shapes}))
        calls = [_row_of(calls[0], row) for row in (0, -1)]
    NETWORK.samples, NETWORK.has_implicit_batch = [call.inputs for call in calls], has_implicit_batch
    node, segment = engine.node.SerializeToString(), engine.segment.SerializeToString()
    if error := build(node, len(node), segment, len(segment), batch_size):
        raise Fails(f"TF-TRT: {error.decode()}")
    NETWORK.check()
    has_halves = any(each.dtype == np.float16 for each in engine.calls[0].inner.values())
    tolerance = HALF_TOLERANCE if has_halves else TOLERANCE
    largest = max(_compare(call, sample, tolerance) for sample, call in enumerate(calls))
    for port, outputs in enumerate(zip(*(call.outputs for call in calls))):
        if not any(np.isfinite(each).any() for each in outputs):
            raise Unchecked(f"TensorFlow's output {port} is empty, or never finite, on these inputs")
    return [Verdict(OK, f"largest relative error {largest:.1e}, {len(NETWORK.layers)} layers")]


def _batch_size(call):
    sizes = {each.shape[:1] for each in call.inputs}
    require(len(sizes) == 1 and () not in sizes, "its inputs do not share a batch size")
    if any(each.shape[:1] not in sizes for each in call.outputs):
        raise Differs("TensorFlow's output has another batch size than the input")
    return len(call.inputs[0])


def _row_of(call, row):
    return Call([each[row] for each in call.inputs], [each[row] for each in call.outputs], {})


def _compare(call, sample, tolerance):
    """The largest error of an output.

    Untrained weights can fade a mistake out, so the tensors that TF-TRT names after nodes are compared too.
    """
    tensors = (tensor for layer in NETWORK.layers for tensor in layer.outputs)
    for tensor in (each for each in tensors if each.name in call.inner and each not in NETWORK.outputs):
        found, expected = tensor.values[sample], call.inner[tensor.name]
        if expected.dtype.kind == "f":
            # It may be in NCHW by now, and may be mere rounding noise, such as a constant less its mean.
            layouts = [found, np.moveaxis(found, 1, -1)] if found.ndim > 3 else [found]
            error = min(_relative_error(each, expected, least=0.1) for each in layouts)
            _require_close(error, tolerance, tensor, found, expected)
    errors = []
    for tensor, expected in zip(NETWORK.outputs, call.outputs, strict=True):
        found = tensor.values[sample].astype(tensor.dtype)
        errors.append(_relative_error(found, expected))
        _require_close(errors[-1], tolerance, tensor, found, expected)
    return max(errors)


def _require_close(error, tolerance, tensor, found, expected):
    if error > tolerance:
        shapes = f"with shape {found.shape} for TensorFlow's {expected.shape}"
        raise Differs(f"relative error {error:.2g} at layer {tensor.layer.name}, {shapes}")


def _relative_error(found, expected, least=1e-30):
    """Relative to the largest ordinary value, since a mask of -1e9 would hide any mistake."""
    if found.shape != expected.shape or expected.dtype.kind != "f":
        return float(not np.array_equal(found, expected))
    sizes = np.abs(expected.astype(float))
    scale = np.fmax(sizes, sizes[sizes < _LARGEST_ORDINARY].max(initial=least))
    errors = np.abs(found.astype(float) - expected) / scale
    is_same = (found == expected) | (np.isnan(found) & np.isnan(expected))
    return float(np.nan_to_num(np.where(is_same, 0, errors), nan=1, posinf=1).max(initial=0))
