"""Shape rules for ops that rearrange, join, cut or index tensors."""

from __future__ import annotations

from typing import List, Optional, Sequence

from tftrt_board.graph.shapes.accessors import (
    Undecided,
    at,
    axis_of,
    exactly,
    int_attr,
    ints_attr,
    nonzero,
    output_count,
)
from tftrt_board.graph.shapes.dims import (
    Dim,
    Packed,
    Shape,
    Symbol,
    Unseen,
    derive,
    hidden,
    learn,
    packed,
    product,
    quotient,
    size_per_example,
    total,
    unify,
    unknown_shape,
    unseen,
)
from tftrt_board.graph.shapes.elementwise import common_shape
from tftrt_board.graph.shapes.tensor_info import MAX_VALUES, UNKNOWN, Inputs, TensorInfo, rule
from tftrt_board.model.graph import Op


def as_shape(tensor: TensorInfo) -> Shape:
    """The shape that a tensor's values spell."""
    return tuple(map(_as_dim, tensor.entries))


def as_size(tensor: TensorInfo) -> Dim:
    """The size that a scalar spells."""
    return at(as_shape(tensor), 0)


def _as_dim(entry: Dim) -> Dim:
    if isinstance(entry, int):
        return entry if entry >= 0 else Symbol()
    return hidden(entry) if isinstance(entry, Unseen) else entry


def _replace(shape: Shape, axis: int, *dims: Dim) -> Shape:
    return shape[:axis] + dims + shape[axis + 1 :]


@rule("Fill RandomStandardNormal RandomUniform RandomUniformInt StatelessRandomUniformV2 TruncatedNormal")
def _fill(op: Op, inputs: Inputs) -> TensorInfo:
    return TensorInfo(as_shape(at(inputs, 0)))


@rule("BroadcastTo SparseToDense")
def _broadcast_to(op: Op, inputs: Inputs) -> TensorInfo:
    return TensorInfo(as_shape(at(inputs, 1)))


@rule("ScatterNd")
def _scatter(op: Op, inputs: Inputs) -> TensorInfo:
    return TensorInfo(as_shape(at(inputs, 2)))


@rule("Reshape")
def _reshape(op: Op, inputs: Inputs) -> TensorInfo:
    x, target = exactly(2, inputs)
    shape = as_shape(target)
    open_axes = [axis for axis, dim in enumerate(shape) if isinstance(dim, Symbol)]
    open_inputs = [dim for dim in x.shape or () if isinstance(dim, Symbol)]
    if x.shape is None:
        return x.with_hidden_values(shape)
    if not open_axes:
        if len(open_inputs) == 1:
            unify(open_inputs[0], _remainder(shape, x.shape, x.shape.index(open_inputs[0])))
    elif (axis := _axis_to_work_out(shape, open_axes, target)) is not None:
        rest = _remainder(x.shape, shape, axis)
        if len(open_axes) == 1 and open_inputs in ([], [rest]):  # all that Grappler works out
            shape = _replace(shape, axis, rest)
        else:
            learn(shape[axis], rest)
    return x.with_hidden_values(shape)


def _axis_to_work_out(shape: Shape, open_axes: Sequence[int], target: TensorInfo) -> Optional[int]:
    if len(open_axes) == 1:
        return open_axes[0]
    if -1 in target.entries:
        return target.entries.index(-1)
    sizeless = [axis for axis in open_axes if size_per_example(shape[axis]) is None]
    return sizeless[0] if len(sizeless) == 1 else None


def _remainder(whole: Shape, shape: Shape, axis: int) -> Dim:
    """The size that `axis` needs for `shape` to hold as much as `whole`."""
    above, below = list(whole), []
    for dim in _replace(shape, axis):
        if isinstance(dim, Symbol) and dim in above:
            above.remove(dim)
        else:
            below.append(dim)
    fixed, divisor = product(dim for dim in above if isinstance(dim, int)), product(below)
    if fixed == divisor:
        return product(dim for dim in above if isinstance(dim, Symbol))
    return quotient(product(above), divisor)


@rule("ExpandDims")
def _expand(op: Op, inputs: Inputs) -> TensorInfo:
    x = at(inputs, 0)
    axis = axis_of(at(inputs, 1).first_integer, len(x.dims) + 1)
    return x.with_hidden_values(x.dims[:axis] + (1,) + x.dims[axis:])


@rule("Squeeze")
def _squeeze(op: Op, inputs: Inputs) -> TensorInfo:
    x = at(inputs, 0)
    axes = {axis_of(axis, len(x.dims)) for axis in ints_attr(op, "squeeze_dims", ())}
    if not axes:
        if not all(isinstance(dim, int) for dim in x.dims):
            return UNKNOWN
        axes = {axis for axis, dim in enumerate(x.dims) if dim == 1}
    return x.with_hidden_values(tuple(dim for axis, dim in enumerate(x.dims) if axis not in axes))


@rule("Transpose ConjugateTranspose")
def _transpose(op: Op, inputs: Inputs) -> TensorInfo:
    x, order = exactly(2, inputs)
    axes = order.known_integers
    if axes is None:
        return TensorInfo(unknown_shape(len(order.entries if x.shape is None else x.shape)))
    dims = x.of_rank(len(axes))
    return TensorInfo(tuple([at(dims, axis) for axis in axes]))


@rule("ConcatV2 Concat")
def _concat(op: Op, inputs: Inputs) -> TensorInfo:
    parts, where = (inputs[:-1], at(inputs, -1)) if op.type == "ConcatV2" else (inputs[1:], at(inputs, 0))
    rank = at([len(part.shape) for part in parts if part.shape is not None], 0)
    if where.known_integers is None:
        return TensorInfo(unknown_shape(rank))
    axis = axis_of(where.first_integer, rank)
    shapes = [part.of_rank(rank) for part in parts]
    others = _replace(shapes[0], axis)
    for shape in shapes[1:]:
        others = tuple(map(unify, others, _replace(shape, axis)))
    length = total(shape[axis] for shape in shapes)
    shape = others[:axis] + (length,) + others[axis:]
    if rank == 1 and isinstance(length, int) and length <= MAX_VALUES and any(p.values for p in parts):
        return TensorInfo(shape, _joined_entries(parts))
    return TensorInfo(shape)


def _joined_entries(parts: Inputs) -> Shape:
    """The entries of concatenated vectors.

    If Grappler did not follow one part, such as tf.tensordot's gathered sizes, it sees none of them.
    """
    entries = tuple(entry for part in parts for entry in part.entries)
    if all(map(_is_followed, parts)):
        return entries
    return tuple(entry if entry == -1 else unseen(entry) for entry in entries)


def _is_followed(vector: TensorInfo) -> bool:
    if vector.values is None:
        return not vector.entries
    return all(isinstance(entry, Packed) or not isinstance(entry, Unseen) for entry in vector.values)


@rule("Pack")
def _pack(op: Op, inputs: Inputs) -> TensorInfo:
    dims = TensorInfo(common_shape(inputs)).dims
    axis = axis_of(int_attr(op, "axis", 0), len(dims) + 1)
    shape = dims[:axis] + (len(inputs),) + dims[axis:]
    if axis or len(dims) > 1 or not any(x.values for x in inputs):
        return TensorInfo(shape)
    entries = [entry for x in inputs for entry in TensorInfo(dims, x.values).entries]
    if dims:
        return TensorInfo(shape, tuple(map(unseen, entries)))
    # Grappler keeps known entries of a packed vector, but forgets which unknown the others were.
    return TensorInfo(shape, tuple(entry if isinstance(entry, int) else packed(entry) for entry in entries))


@rule("Unpack")
def _unpack(op: Op, inputs: Inputs) -> List[TensorInfo]:
    x = at(inputs, 0)
    if x.values is not None and len(x.dims) == 1:
        return [TensorInfo((), (unseen(value),)) for value in x.values]
    axis = axis_of(int_attr(op, "axis", 0), len(x.dims))
    count = output_count(op, "num")
    unify(count, x.dims[axis])
    return [TensorInfo(_replace(x.dims, axis))] * count


@rule("Split")
def _split(op: Op, inputs: Inputs) -> List[TensorInfo]:
    where, x = exactly(2, inputs)
    axis = axis_of(where.first_integer, len(x.dims))
    count = output_count(op, "num_split")
    return [TensorInfo(_replace(x.dims, axis, quotient(x.dims[axis], count)))] * count


@rule("SplitV")
def _split_unevenly(op: Op, inputs: Inputs) -> List[TensorInfo]:
    x, sizes, where = exactly(3, inputs)
    axis = axis_of(where.first_integer, len(x.dims))
    given = total(size for size in sizes.entries if size != -1)
    rest = derive(lambda whole, used: whole - used, x.dims[axis], given)
    return [TensorInfo(_replace(x.dims, axis, rest if size == -1 else size)) for size in sizes.entries]


@rule("Pad PadV2 MirrorPad")
def _pad(op: Op, inputs: Inputs) -> TensorInfo:
    x, paddings = at(inputs, 0), at(inputs, 1)
    if paddings.values is None:
        return TensorInfo(unknown_shape(len(paddings.entries) // 2 if x.shape is None else len(x.shape)))
    pads = paddings.values
    return TensorInfo(tuple(map(total, zip(x.of_rank(len(pads) // 2), pads[::2], pads[1::2]))))


@rule("Tile")
def _tile(op: Op, inputs: Inputs) -> TensorInfo:
    x, multiples = exactly(2, inputs)
    if x.shape is not None:
        multiples = TensorInfo((len(x.shape),), multiples.values)
    counts = as_shape(multiples)
    return TensorInfo(tuple(map(product, zip(x.of_rank(len(counts)), counts))))


@rule("GatherV2 Gather ResourceGather")
def _gather(op: Op, inputs: Inputs) -> TensorInfo:
    x, indices = at(inputs, 0), at(inputs, 1)
    dims = TensorInfo(x.element).dims if op.type == "ResourceGather" else x.dims
    batch = int_attr(op, "batch_dims", 0)
    if batch < 0:
        batch += len(indices.dims)
    axis = axis_of(at(inputs, 2).first_integer if op.type == "GatherV2" else batch, len(dims))
    shape = _replace(dims, axis, *indices.dims[batch:])
    if x.values is None or indices.known_integers is None or len(dims) != 1:
        return TensorInfo(shape)
    return TensorInfo(shape, tuple(unseen(at(x.values, index)) for index in indices.integers))


@rule("GatherNd")
def _gather_nd(op: Op, inputs: Inputs) -> TensorInfo:
    x, indices = exactly(2, inputs)
    depth = at(indices.dims, -1)
    if not isinstance(depth, int):
        raise Undecided
    return TensorInfo(indices.dims[:-1] + x.dims[depth:])


@rule("OneHot")
def _one_hot(op: Op, inputs: Inputs) -> TensorInfo:
    dims = at(inputs, 0).dims
    axis = axis_of(int_attr(op, "axis", -1), len(dims) + 1)
    return TensorInfo(dims[:axis] + as_shape(at(inputs, 1))[:1] + dims[axis:])


@rule("Where")
def _where(op: Op, inputs: Inputs) -> TensorInfo:
    shape = at(inputs, 0).shape
    return TensorInfo((Symbol(), Symbol() if shape is None else len(shape)))


@rule("Unique")
def _unique(op: Op, inputs: Inputs) -> List[TensorInfo]:
    return [TensorInfo((Symbol(),)), TensorInfo(at(inputs, 0).of_rank(1))]


@rule("SegmentSum SegmentMean SegmentMax SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN")
def _segment(op: Op, inputs: Inputs) -> TensorInfo:
    return TensorInfo((Symbol(),) + at(inputs, 0).dims[1:])


@rule("UnsortedSegmentSum UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd")
def _unsorted_segment(op: Op, inputs: Inputs) -> TensorInfo:
    x, ids, count = exactly(3, inputs)
    return TensorInfo(as_shape(count) + x.dims[len(ids.dims) :])


@rule("MatrixDiag MatrixDiagV2 MatrixDiagV3")
def _diagonal_matrix(op: Op, inputs: Inputs) -> TensorInfo:
    dims = at(inputs, 0).dims
    offset_and_sizes = [x.integers for x in inputs[1:4]]
    if offset_and_sizes not in ([], [(0,), (-1,), (-1,)]):
        raise Undecided
    return TensorInfo((*dims, at(dims, -1)))


@rule("BroadcastArgs")
def _broadcast_sizes(op: Op, inputs: Inputs) -> TensorInfo:
    first, second = exactly(2, inputs)
    return TensorInfo((derive(max, first.of_rank(1)[0], second.of_rank(1)[0]),))


@rule("SpaceToBatchND BatchToSpaceND")
def _space_and_batch(op: Op, inputs: Inputs) -> TensorInfo:
    x, blocks, margins = exactly(3, inputs)
    edges: Sequence[Dim] = margins.entries
    spatial = list(zip(x.dims[1:], blocks.entries, edges[::2], edges[1::2]))
    if op.type == "SpaceToBatchND":
        batch = product((at(x.dims, 0), *blocks.entries))
        sizes = [derive(lambda n, block, a, b: (n + a + b) // nonzero(block), *dims) for dims in spatial]
    else:
        batch = quotient(at(x.dims, 0), product(blocks.entries))
        sizes = [derive(lambda n, block, a, b: n * block - a - b, *dims) for dims in spatial]
    return TensorInfo((batch, *sizes, *x.dims[1 + len(sizes) :]))
