"""Shape rules for sources, for ops that keep or broadcast a shape, and for reductions."""

from __future__ import annotations

import operator
from typing import Callable, Dict, List, Optional

from tftrt_board.graph.shapes.accessors import at, axis_of, exactly, known, nonzero, shape_attr, text_attr
from tftrt_board.graph.shapes.dims import (
    Dim,
    Shape,
    Symbol,
    broadcast,
    certain_size,
    derive,
    hidden,
    product,
    quotient,
    unify,
    unknown_shape,
    unseen,
)
from tftrt_board.graph.shapes.tensor_info import INDEX_TYPES, SCALAR, UNKNOWN, Inputs, TensorInfo, rule
from tftrt_board.model.graph import Op

_ARITHMETIC: Dict[str, Callable[[Dim, Dim], Dim]] = {
    "Add": lambda a, b: derive(operator.add, a, b),
    "AddV2": lambda a, b: derive(operator.add, a, b),
    "Sub": lambda a, b: derive(operator.sub, a, b),
    "Mul": lambda a, b: product((a, b)),
    "FloorDiv": quotient,
    "FloorMod": lambda a, b: derive(lambda x, y: x % y if y else -1, a, b),
    "Maximum": lambda a, b: derive(max, a, b),
    "Minimum": lambda a, b: derive(min, a, b),
}


@rule("Placeholder PlaceholderV2 PlaceholderWithDefault VariableV2 Variable EnsureShape")
def _declared(op: Op, inputs: Inputs) -> TensorInfo:
    shape = shape_attr(op, "shape")
    given = at(inputs, 0).shape if op.type == "EnsureShape" else None
    if given is None or shape is None:
        return TensorInfo(given if shape is None else shape)
    return TensorInfo(tuple(map(unify, given, shape)))


@rule("VarHandleOp")
def _variable_handle(op: Op, inputs: Inputs) -> TensorInfo:
    return TensorInfo((), element=shape_attr(op, "shape"))


@rule("Identity RefIdentity")
def _identity(op: Op, inputs: Inputs) -> TensorInfo:
    return at(inputs, 0)


@rule("IdentityN")
def _identities(op: Op, inputs: Inputs) -> List[TensorInfo]:
    return list(inputs)


@rule("Cast")
def _cast(op: Op, inputs: Inputs) -> TensorInfo:
    x = at(inputs, 0)
    return x if x.values is None or op.attrs.get("DstT") in INDEX_TYPES else TensorInfo(x.shape)


@rule(
    "Abs Acos Acosh AdjustContrastv2 AdjustHue AdjustSaturation Angle AsString Asin Asinh Atan Atanh Ceil"
    " CheckNumerics ClipByValue ComplexAbs Conj Cos Cosh Cumprod Cumsum DataFormatDimMap Dequantize Digamma"
    " Elu Erf Erfc Exp Expm1 FFT FFT2D FFT3D FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars"
    " FakeQuantWithMinMaxVarsPerChannel Floor HSVToRGB IFFT IFFT2D IFFT3D Imag Inv Invert IsFinite IsInf"
    " IsNan LRN LeakyRelu Lgamma Log Log1p LogSoftmax LogicalNot MatrixBandPart MatrixInverse MatrixSetDiagV3"
    " Neg OnesLike PreventGradient QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4"
    " RGBToHSV Real Reciprocal Relu Relu6 ReverseSequence ReverseV2 Rint Roll Round Rsqrt Selu Sigmoid Sign"
    " Sin Sinh Softmax Softplus Softsign Sqrt Square StaticRegexReplace StopGradient StringLower"
    " StringToHashBucketFast StringToNumber Tan Tanh TensorScatterAdd TensorScatterUpdate Bucketize"
    " ZerosLike _CopyFromHostToGpu"
)
def _same_shape(op: Op, inputs: Inputs) -> TensorInfo:
    x = at(inputs, 0)
    return x if x.values is None else TensorInfo(x.shape)


@rule(
    "Add AddV2 Atan2 BitwiseAnd BitwiseOr BitwiseXor Complex Div DivNoNan Equal FloorDiv FloorMod Greater"
    " GreaterEqual LeftShift Less LessEqual LogicalAnd LogicalOr Maximum Minimum Mod Mul MulNoNan NotEqual"
    " Pow RealDiv RightShift SquaredDifference Sub TruncateDiv TruncateMod Xdivy Xlogy"
)
def _binary(op: Op, inputs: Inputs) -> TensorInfo:
    x, y = exactly(2, inputs)
    if x.shape is None or y.shape is None:
        return UNKNOWN
    shape = broadcast(x.shape, y.shape)
    if x.values is None or y.values is None or op.type not in _ARITHMETIC or len(shape) > 1:
        return TensorInfo(shape)
    count = max(len(x.values), len(y.values))
    left, right = (values * count if len(values) == 1 else values for values in (x.values, y.values))
    return TensorInfo(shape, tuple(map(unseen, map(_ARITHMETIC[op.type], left, right))))


@rule("SelectV2")
def _select_broadcasting(op: Op, inputs: Inputs) -> TensorInfo:
    condition, then, otherwise = exactly(3, inputs)
    return TensorInfo(broadcast(condition.dims, broadcast(then.dims, otherwise.dims)))


@rule("AddN Select")
def _equal_shapes(op: Op, inputs: Inputs) -> TensorInfo:
    return TensorInfo(common_shape(inputs[1:] if op.type == "Select" else inputs))


def common_shape(inputs: Inputs) -> Optional[Shape]:
    """The shape of tensors that an op needs to be alike."""
    common = None
    for x in inputs:
        if x.shape is not None:
            common = x.shape if common is None else tuple(map(unify, common, x.of_rank(len(common))))
    return common


@rule("All Any ArgMax ArgMin EuclideanNorm Max Mean Min Prod Sum")
def _reduce(op: Op, inputs: Inputs) -> TensorInfo:
    x, axes = exactly(2, inputs)
    keep = op.attrs.get("keep_dims", False)
    rank = len(x.dims)
    if axes.known_integers is None:
        if keep:
            return TensorInfo(unknown_shape(rank))
        return TensorInfo(unknown_shape(rank - 1)) if op.type in ("ArgMax", "ArgMin") else UNKNOWN
    reduced = {axis_of(axis, rank) for axis in axes.integers}
    shape = tuple(1 if i in reduced else dim for i, dim in enumerate(x.dims) if keep or i not in reduced)
    if op.type == "Prod" and x.values is not None and len(reduced) == rank:
        return TensorInfo(shape, (unseen(product(x.values)),))
    return TensorInfo(shape)


@rule("TopKV2")
def _top_k(op: Op, inputs: Inputs) -> List[TensorInfo]:
    x, k = exactly(2, inputs)
    return [TensorInfo(x.dims[:-1] + k.entries[:1])] * 2


@rule("Shape ShapeN")
def _shape(op: Op, inputs: Inputs) -> List[TensorInfo]:
    return [
        TensorInfo((Symbol(),)) if x.shape is None else TensorInfo((len(x.shape),), x.shape) for x in inputs
    ]


@rule("Size Rank")
def _size(op: Op, inputs: Inputs) -> TensorInfo:
    shape = at(inputs, 0).shape
    if shape is None:
        return SCALAR
    return TensorInfo((), (len(shape) if op.type == "Rank" else product(shape),))


@rule("DataFormatVecPermute")
def _permute_vector(op: Op, inputs: Inputs) -> TensorInfo:
    x = at(inputs, 0)
    source, target = text_attr(op, "src_format", "NHWC"), text_attr(op, "dst_format", "NCHW")
    if x.values is None or len(x.values) != len(source):
        return TensorInfo(x.shape)
    by_letter = dict(zip(source, x.values))
    return TensorInfo(x.shape, tuple(unseen(known(by_letter.get(letter))) for letter in target))


@rule("Range")
def _range(op: Op, inputs: Inputs) -> TensorInfo:
    if any(not x.values for x in inputs):
        return TensorInfo((Symbol(),))
    start, limit, delta = (x.entries[0] for x in exactly(3, inputs))
    if certain_size(start) == 0 and certain_size(delta) == 1 and isinstance(limit, Symbol):
        return TensorInfo((hidden(limit),))
    return TensorInfo((derive(_step_count, start, limit, delta),))


def _step_count(start: int, limit: int, delta: int) -> int:
    rounded_up = -((start - limit) // nonzero(delta))
    return max(0, rounded_up)
