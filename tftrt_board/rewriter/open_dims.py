"""How the open sizes of an op's output follow from those of its inputs, for every input of the model.

TensorFlow works out the known sizes. An op with no formula here gets a new unknown for each open one.
"""

import functools
import itertools
from typing import Callable, Dict, FrozenSet, List, Optional, Sequence, Tuple

from ..model.cuts import INDEX, NEW_AXIS
from .sizes import OpenSize, Size, exact_quotient, is_never_negative, length_from, product
from .values import Site, Unproven, require

Dims = Sequence[Size]
_Formula = Callable[[Site], Dims]
_FORMULAS: Dict[str, _Formula] = {}

# These keep the open axes of their first input, in order, unless they drop one.
_KEEP_OPEN_AXES = frozenset(
    """Abs BiasAdd Cast Ceil ClipByValue Cos Cumsum Elu Erf Exp ExpandDims Floor FusedBatchNorm
    FusedBatchNormV2 FusedBatchNormV3 LeakyRelu Log Log1p LogSoftmax LogicalNot Neg OnesLike Pack Reciprocal
    Relu Relu6 ReverseV2 Round Rsqrt Selu Sigmoid Sign Sin Softmax Softplus Softsign Sqrt Square Squeeze Tanh
    Unpack ZerosLike AddN""".split()  # noqa: SIM905
)


def output_dims(site: Site, inferred: Optional[Dims]) -> Optional[Tuple[Size, ...]]:
    """The dims of the op's first output: those that TensorFlow `inferred`, with the open ones worked out."""
    try:
        if site.type in _KEEP_OPEN_AXES and inferred is not None:
            derived = _with_open_axes(inferred, site.inputs[0].dims)
        else:
            require(site.type in _FORMULAS)
            derived = _FORMULAS[site.type](site)
    except Unproven:
        return None if inferred is None else tuple(inferred)
    pairs = zip(derived if inferred is None else inferred, derived)
    return tuple(given if isinstance(given, int) else found for given, found in pairs)


def _with_open_axes(inferred: Dims, source: Dims) -> Dims:
    open_axes = [dim for dim in source if isinstance(dim, OpenSize)]
    require(len(open_axes) == sum(isinstance(dim, OpenSize) for dim in inferred))
    return [open_axes.pop(0) if isinstance(dim, OpenSize) else dim for dim in inferred]


def _formula(op_types: str) -> Callable[[_Formula], _Formula]:
    def declare(formula: _Formula) -> _Formula:
        _FORMULAS.update(dict.fromkeys(op_types.split(), formula))
        return formula

    return declare


class _Broadcast(OpenSize):
    """Whichever of several open sizes is not 1."""

    def __init__(self, parts: FrozenSet[Size]) -> None:
        super().__init__()
        self.parts = parts


_broadcast_of = functools.lru_cache(maxsize=None)(_Broadcast)


def _broadcast_size(sizes: Sequence[Size]) -> Size:
    expanded = (size.parts if isinstance(size, _Broadcast) else [size] for size in sizes)
    parts = frozenset(itertools.chain(*expanded)) - {1}
    numbers = [part for part in parts if isinstance(part, int)]
    return _broadcast_of(parts) if len(parts) > 1 and not numbers else next(iter(numbers or parts), 1)


def _broadcast(*shapes: Dims) -> List[Size]:
    axes = itertools.zip_longest(*map(reversed, shapes), fillvalue=1)
    return [_broadcast_size(sizes) for sizes in axes][::-1]


@_formula(
    "Add AddV2 Sub Mul Div RealDiv DivNoNan FloorDiv FloorMod Pow Maximum Minimum SquaredDifference Equal "
    "NotEqual Less LessEqual Greater GreaterEqual LogicalAnd LogicalOr SelectV2"
)
def _elementwise(site: Site) -> Dims:
    require(site.attrs.get("incompatible_shape_error", True))
    return _broadcast(*(each.dims for each in site.inputs))


@_formula("Max Mean Min Prod Sum All Any ArgMax ArgMin")
def _reduction(site: Site) -> Dims:
    x = site.inputs[0]
    axes = [x.axis(axis) for axis in site.inputs[1].integers]
    if site.attrs.get("keep_dims"):
        return [1 if axis in axes else dim for axis, dim in enumerate(x.dims)]
    return [dim for axis, dim in enumerate(x.dims) if axis not in axes]


@_formula("MatMul BatchMatMul BatchMatMulV2")
def _matrix_product(site: Site) -> Dims:
    left, right = (each.dims for each in site.inputs)
    rows = left[-1 if site.attrs.get("transpose_a") or site.attrs.get("adj_x") else -2]
    columns = right[-2 if site.attrs.get("transpose_b") or site.attrs.get("adj_y") else -1]
    return [*_broadcast(left[:-2], right[:-2]), rows, columns]


@_formula("Einsum")
def _einsum(site: Site) -> Dims:
    operands, _, result = site.attrs["equation"].partition("->")
    require("." not in operands)
    sizes = dict(zip(operands.replace(",", ""), (dim for each in site.inputs for dim in each.dims)))
    return [sizes[letter] for letter in result]


@_formula("Transpose")
def _transpose(site: Site) -> Dims:
    return [site.inputs[0].dims[axis] for axis in site.inputs[1].integers]


@_formula("Reshape")
def reshaped_dims(site: Site) -> Dims:
    x, target = site.inputs
    # An entry that can be negative can be -1, which asks for the size that is left over.
    dims = [size if is_never_negative(size) else OpenSize() for size in target.sizes]
    unsure = [axis for axis, size in enumerate(target.sizes) if not is_never_negative(size)]
    open_axes = [axis for axis, dim in enumerate(dims) if isinstance(dim, OpenSize)]
    if x.shape is not None and 1 in (len(unsure), len(open_axes)):
        axis = (unsure or open_axes)[0]
        rest = product(dims[:axis] + dims[axis + 1 :])
        left_over = exact_quotient(product(x.dims), rest)
        dims[axis] = dims[axis] if left_over is None else left_over
    return dims


@_formula("Fill")
def _fill(site: Site) -> Dims:
    return site.inputs[0].sizes


@_formula("Conv2DBackpropInput")
def _transposed_convolution(site: Site) -> Dims:
    sizes, x = site.inputs[0].sizes, site.inputs[2]
    if len(sizes) == 4:
        return sizes
    channels = site.inputs[1].dims[2]
    return [x.dims[0], channels, *sizes] if site.channels_first else [x.dims[0], *sizes, channels]


@_formula("Tile")
def _tile(site: Site) -> Dims:
    return [dim * repeats for dim, repeats in zip(site.inputs[0].dims, site.inputs[1].sizes)]


@_formula("Pad PadV2 MirrorPad")
def _pad(site: Site) -> Dims:
    amounts = site.inputs[1].sizes
    return [
        dim + before + after for dim, before, after in zip(site.inputs[0].dims, amounts[::2], amounts[1::2])
    ]


@_formula("ConcatV2")
def _concat(site: Site) -> Dims:
    *parts, where = site.inputs
    joined = parts[0].axis(where.integer)
    axes = zip(*(part.dims for part in parts))
    return [sum(sizes) if axis == joined else sizes[0] for axis, sizes in enumerate(axes)]


@_formula("GatherV2")
def _gather(site: Site) -> Dims:
    table, indices, where = site.inputs
    axis = table.axis(where.integer)
    return [*table.dims[:axis], *indices.dims[site.attrs.get("batch_dims", 0) :], *table.dims[axis + 1 :]]


@_formula("Slice")
def _slice(site: Site) -> Dims:
    x, begins, lengths = site.inputs
    return [
        dim - begin if length == -1 else length if is_never_negative(length) else OpenSize()
        for dim, begin, length in zip(x.dims, begins.sizes, lengths.sizes)
    ]


@_formula("StridedSlice")
def _strided_slice(site: Site) -> Dims:
    remaining = iter(site.inputs[0].dims)
    dims: List[Size] = []
    for cut in site.cuts:
        dim = 1 if cut.kind == NEW_AXIS else next(remaining)
        if cut.kind != INDEX:
            is_whole = cut.begin is None and abs(cut.step) == 1 and cut.end is None
            dims.append(dim if is_whole else length_from(dim, cut))
    return dims


@_formula("ResizeBilinear ResizeNearestNeighbor ResizeBicubic")
def _resize(site: Site) -> Dims:
    x = site.inputs[0].dims
    return [x[0], *site.inputs[1].sizes, x[3]]


@_formula("DepthToSpace")
def _depth_to_space(site: Site) -> Dims:
    x, block, spatial = site.inputs[0].dims, site.attrs["block_size"], site.spatial_axes(4)
    return [x[0], *(x[axis] * block if axis in spatial else OpenSize() for axis in (1, 2, 3))]


@_formula("Conv2D Conv3D DepthwiseConv2dNative MaxPool AvgPool MaxPool3D AvgPool3D")
def _window(site: Site) -> Dims:
    x, padding = site.inputs[0], site.attrs["padding"]
    require(padding != "EXPLICIT")
    dims: List[Size] = [x.dims[0], *(OpenSize() for _ in x.dims[1:])]
    for position, axis in enumerate(site.spatial_axes(x.rank)):
        taps = site.attrs["ksize"][axis] if "ksize" in site.attrs else site.inputs[1].length(position)
        rate = site.attrs["dilations"][axis] if "dilations" in site.attrs else 1
        starts = x.dims[axis] - (0 if padding == "SAME" else (taps - 1) * rate)
        stride = site.attrs["strides"][axis]
        dims[axis] = starts if stride == 1 else length_from(starts, "every", stride)
    return dims
