"""Shape rules for convolutions, pooling, matrix products and image ops."""

from __future__ import annotations

from typing import Dict, List, Sequence, Tuple

from tftrt_board.graph.shapes.accessors import (
    at,
    at_least,
    channels_first,
    exactly,
    int_attr,
    ints_attr,
    known,
    nonzero,
    text_attr,
)
from tftrt_board.graph.shapes.arrays import as_shape, as_size
from tftrt_board.graph.shapes.dims import Dim, Shape, Symbol, broadcast, derive, product, quotient, unify
from tftrt_board.graph.shapes.tensor_info import SCALAR, Inputs, TensorInfo, rule
from tftrt_board.model.graph import Op

CONVOLUTIONS = (
    "Conv2D Conv3D DepthwiseConv2dNative FusedConv2DBiasActivation _FusedConv2D _FusedDepthwiseConv2dNative"
)
TRANSPOSED_CONVOLUTIONS = "Conv2DBackpropInput Conv3DBackpropInputV2 DepthwiseConv2dNativeBackpropInput"
MATRIX_PRODUCTS = "MatMul _FusedMatMul BatchMatMul BatchMatMulV2 BatchMatMulV3"


def _rank(op: Op) -> int:
    return 5 if "3D" in op.type else 4


def _slide(op: Op, dims: Shape, window: Sequence[Dim]) -> List[Dim]:
    """The spatial sizes after a window has slid over them."""
    rank = len(dims)
    first = 2 if channels_first(op) else 1
    strides, dilations = ints_attr(op, "strides"), ints_attr(op, "dilations", (1,) * rank)
    padding = text_attr(op, "padding")
    pads = ints_attr(op, "explicit_paddings") if padding == "EXPLICIT" else (0,) * (2 * rank)
    sizes = []
    for axis, extent in enumerate(window, first):
        size, stride = at(dims, axis), at(strides, axis)
        if padding != "SAME" or stride != 1:
            margin = at(pads, 2 * axis) + at(pads, 2 * axis + 1)
            extent = 1 if padding == "SAME" else extent
            size = derive(_positions, size, margin, extent, at(dilations, axis), stride)
        sizes.append(size)
    return sizes


def _positions(size: int, margin: int, extent: int, dilation: int, stride: int) -> int:
    span = (extent - 1) * dilation + 1
    return max(0, (size + margin - span) // nonzero(stride) + 1)


def _image(op: Op, batch: Dim, spatial: Sequence[Dim], channels: Dim) -> TensorInfo:
    return TensorInfo((batch, channels, *spatial) if channels_first(op) else (batch, *spatial, channels))


def _image_parts(op: Op, dims: Shape) -> Tuple[Shape, Dim]:
    """The spatial sizes and the channels."""
    return (dims[2:], at(dims, 1)) if channels_first(op) else (dims[1:-1], at(dims, -1))


@rule(CONVOLUTIONS)
def _convolve(op: Op, inputs: Inputs) -> TensorInfo:
    dims, kernel = at(inputs, 0).of_rank(_rank(op)), at(inputs, 1).of_rank(_rank(op))
    channels = kernel[-1]
    if "Depthwise" in op.type:
        channels = product((unify(kernel[-2], _image_parts(op, dims)[1]), channels))
    return _image(op, dims[0], _slide(op, dims, kernel[:-2]), channels)


@rule(TRANSPOSED_CONVOLUTIONS)
def _convolve_transposed(op: Op, inputs: Inputs) -> TensorInfo:
    sizes, kernel, x = exactly(3, inputs)
    rank = _rank(op)
    shape = as_shape(TensorInfo(sizes.shape or (rank,), sizes.values))
    if op.type != "Conv2DBackpropInput":
        return TensorInfo(shape)
    spatial, channels = (shape, Symbol()) if len(shape) == 2 else _image_parts(op, shape)
    if isinstance(channels, Symbol):
        channels = kernel.of_rank(rank)[-2]
    batch = x.of_rank(rank)[0]
    unify(kernel.of_rank(rank)[-1], _image_parts(op, x.of_rank(rank))[1])
    return _image(op, batch if len(shape) == 2 else unify(batch, shape[0]), spatial, channels)


@rule("MaxPool AvgPool MaxPool3D AvgPool3D MaxPoolWithArgmax")
def _pool(op: Op, inputs: Inputs) -> List[TensorInfo]:
    dims = at(inputs, 0).of_rank(_rank(op))
    window, _ = _image_parts(op, tuple(ints_attr(op, "ksize")))
    pooled = _image(op, dims[0], _slide(op, dims, window), _image_parts(op, dims)[1])
    return [pooled] * (2 if op.type == "MaxPoolWithArgmax" else 1)


@rule("BiasAdd BiasAddV1")
def _add_bias(op: Op, inputs: Inputs) -> TensorInfo:
    x, bias = exactly(2, inputs)
    if x.shape is None or (isinstance(at(x.shape, 1), int) and isinstance(x.shape[-1], int)):
        return x
    axis = 1 if channels_first(op) else len(x.shape) - 1
    channels = unify(x.shape[axis], bias.of_rank(1)[0])
    return TensorInfo((*x.shape[:axis], channels, *x.shape[axis + 1 :]))


@rule("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3")
def _normalize(op: Op, inputs: Inputs) -> List[TensorInfo]:
    dims = at(inputs, 0).of_rank(len(text_attr(op, "data_format", "NHWC")))
    spatial, channels = _image_parts(op, dims)
    channels = unify(channels, at(inputs, 1).of_rank(1)[0])
    return [_image(op, dims[0], spatial, channels)] + [TensorInfo((channels,))] * 4


@rule("DepthToSpace SpaceToDepth")
def _shuffle_pixels(op: Op, inputs: Inputs) -> TensorInfo:
    dims, block = at(inputs, 0).of_rank(4), int_attr(op, "block_size")
    spatial, channels = _image_parts(op, dims)
    area = product((block, block))
    if op.type == "DepthToSpace":
        return _image(op, dims[0], [product((dim, block)) for dim in spatial], quotient(channels, area))
    return _image(op, dims[0], [quotient(dim, block) for dim in spatial], product((channels, area)))


def _image_size(size: TensorInfo) -> Shape:
    return as_shape(TensorInfo((2,), size.values))


@rule("ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor ScaleAndTranslate")
def _resize(op: Op, inputs: Inputs) -> TensorInfo:
    dims = at(inputs, 0).of_rank(4)
    return TensorInfo((dims[0], *_image_size(at(inputs, 1)), dims[3]))


@rule("CropAndResize")
def _crop_and_resize(op: Op, inputs: Inputs) -> TensorInfo:
    image, boxes, owners, size = exactly(4, inputs)
    count = unify(boxes.of_rank(2)[0], owners.of_rank(1)[0])
    return TensorInfo((count, *_image_size(size), image.of_rank(4)[3]))


@rule("ExtractImagePatches")
def _patches(op: Op, inputs: Inputs) -> TensorInfo:
    dims = at(inputs, 0).of_rank(4)
    window = ints_attr(op, "ksizes")[1:3]
    spans = [(size - 1) * rate + 1 for size, rate in zip(window, ints_attr(op, "rates")[1:3])]
    return TensorInfo((dims[0], *_slide(op, dims, spans), product((*window, dims[3]))))


@rule("DecodeJpeg DecodePng DecodeBmp DecodeAndCropJpeg")
def _decode_image(op: Op, inputs: Inputs) -> TensorInfo:
    channels = int_attr(op, "channels", 0)
    return TensorInfo((Symbol(), Symbol(), channels if channels > 0 else Symbol()))


@rule("NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4 NonMaxSuppressionV5")
def _suppress(op: Op, inputs: Inputs) -> List[TensorInfo]:
    kept = TensorInfo(as_shape(at(inputs, 2)) if op.attrs.get("pad_to_max_output_size") else (Symbol(),))
    if op.type == "NonMaxSuppressionV5":
        return [kept, kept, SCALAR]
    return [kept, SCALAR] if op.type == "NonMaxSuppressionV4" else [kept]


@rule("CombinedNonMaxSuppression")
def _suppress_combined(op: Op, inputs: Inputs) -> List[TensorInfo]:
    batch = at(inputs, 0).of_rank(4)[0]
    count = as_size(at(inputs, 3))
    if op.attrs.get("pad_per_class"):
        count = derive(min, count, product((as_size(at(inputs, 2)), at(inputs, 1).of_rank(3)[2])))
    return [
        TensorInfo((batch, count, 4)),
        TensorInfo((batch, count)),
        TensorInfo((batch, count)),
        TensorInfo((batch,)),
    ]


def matrix_operands(op: Op, inputs: Inputs) -> Tuple[Shape, Shape]:
    """The two shapes of a matrix product, after any transposing."""
    batched = op.type.startswith("Batch")
    flags = ("adj_x", "adj_y") if batched else ("transpose_a", "transpose_b")
    shapes = []
    for x, flag in zip(at_least(2, inputs), flags):
        *batch, rows, columns = at_least(2, x.dims) if batched else x.of_rank(2)
        shapes.append((*batch, columns, rows) if op.attrs.get(flag) else (*batch, rows, columns))
    return shapes[0], shapes[1]


@rule(MATRIX_PRODUCTS)
def _multiply(op: Op, inputs: Inputs) -> TensorInfo:
    left, right = matrix_operands(op, inputs)
    unify(left[-1], right[-2])
    return TensorInfo((*broadcast(left[:-2], right[:-2]), left[-2], right[-1]))


def einsum_axes(op: Op, inputs: Inputs) -> Tuple[Dict[str, Dim], Shape]:
    """The size of each letter of an Einsum's equation, and the shape that its ellipsis stands for."""
    sizes: Dict[str, Dim] = {}
    ellipsis: Shape = ()
    terms = text_attr(op, "equation").partition("->")[0].split(",")
    for term, x in zip(terms, exactly(len(terms), inputs)):
        before, dots, after = term.partition("...")
        dims = x.dims if dots else x.of_rank(len(term))
        end = len(dims) - len(after)
        ellipsis = broadcast(ellipsis, dims[len(before) : end])
        for letter, dim in zip(before + after, dims[: len(before)] + dims[end:]):
            sizes[letter] = unify(sizes[letter], dim) if letter in sizes else dim
    return sizes, ellipsis


@rule("Einsum")
def _einsum(op: Op, inputs: Inputs) -> TensorInfo:
    sizes, ellipsis = einsum_axes(op, inputs)
    before, dots, after = text_attr(op, "equation").partition("->")[2].partition("...")
    leading = [known(sizes.get(letter)) for letter in before]
    trailing = [known(sizes.get(letter)) for letter in after]
    return TensorInfo((*leading, *ellipsis, *trailing) if dots else tuple(leading))
