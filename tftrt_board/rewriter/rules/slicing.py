"""Ops that cut a tensor apart, or reorder it along an axis."""

import itertools
from typing import List, Sequence

from ...model.cuts import INDEX, NEW_AXIS, WHOLE, Cut
from ..sizes import OpenSize, Size, known
from ..values import Site, Value, numbers, require
from ..writer import BACKWARDS, Writer
from .table import Replacement, rule

_MOST_PIECES = 256
MOST_COUNTED = 65_536  # elements, in a slice that becomes a gather


def _resolved(site: Site) -> List[Cut]:
    """A slice's cuts, with no open size. A computed end is allowed only if it is the axis's own size."""
    dims = iter(site.inputs[0].dims)
    cuts = []
    for cut in site.cuts:
        reaches_the_end = cut.kind != NEW_AXIS and cut.end == next(dims) and cut.step > 0
        cuts.append(cut._replace(end=None) if reaches_the_end else cut)
    require(not any(isinstance(bound, OpenSize) for cut in cuts for bound in (cut.begin, cut.end)))
    return cuts


@rule("StridedSlice", dtypes=("float32", "float16", "int32", "bool"))
def new_axis(site: Site) -> Replacement:
    """A slice that adds an axis, x[..., None], becomes ExpandDims."""
    require(site.attrs.get("new_axis_mask"))
    cuts = _resolved(site)

    def replacement(new: Writer) -> Value:
        y = new.cut(site.inputs[0], [cut for cut in cuts if cut.kind != NEW_AXIS])
        for axis, cut in enumerate(cut for cut in cuts if cut.kind != INDEX):
            if cut.kind == NEW_AXIS:
                y = new.op("ExpandDims", y, axis)
        return y

    return replacement


@rule("StridedSlice")
def slice_to_own_size(site: Site) -> Replacement:
    """A slice whose computed end is the size of its axis becomes a slice to the end."""
    require(not all(bound.is_constant for bound in site.inputs[1:]))
    cuts = _resolved(site)
    return lambda new: new.cut(site.inputs[0], cuts)


@rule("Slice")
def block_of_own_size(site: Site) -> Replacement:
    """A block whose computed size reaches to the end of its axis becomes a slice to the end."""
    x, begins, sizes = site.inputs
    require(not sizes.is_constant)
    axes = zip(begins.integers, sizes.sizes, x.dims)
    lengths = numbers([-1 if begin + size == dim else size for begin, size, dim in axes])
    return lambda new: new.op("Slice", x, begins.integers, lengths)


@rule("StridedSlice", since=(2, 12))
def slice_from_end(site: Site) -> Replacement:
    """A slice that counts from the end of an open axis, x[:, -1], becomes a gather."""
    x, cuts = site.inputs[0], _resolved(site)
    from_end = [axis for axis in x.open_axes if (cuts[axis].begin or 0) < 0]
    require(from_end and all(cuts[axis].step == 1 and cuts[axis].end is None for axis in from_end))
    axis = from_end[0]  # this rule comes to the others in turn
    count, is_index = -cuts[axis].begin, cuts[axis].kind == INDEX
    require(count <= MOST_COUNTED)

    def replacement(new: Writer) -> Value:
        length = new.extent(x, axis)
        if is_index:
            y = new.op("GatherV2", x, new.op("Sub", length, count), axis)
            return new.cut(y, [*cuts[:axis], *cuts[axis + 1 :]])
        taken = new.op("Minimum", length, count)  # a short axis is taken whole
        places = new.op("AddV2", new.counting(taken, count), new.op("Sub", length, taken))
        return new.cut(new.op("GatherV2", x, places, axis), [*cuts[:axis], WHOLE, *cuts[axis + 1 :]])

    return replacement


def _pieces(new: Writer, x: Value, axis: int, lengths: Sequence[int]) -> List[Value]:
    ends = itertools.accumulate(lengths)
    return [new.part(x, axis, end - length, end) for end, length in zip(ends, lengths)]


@rule("Split", data=1)
def even_split(site: Site) -> Replacement:
    """A Split of a tensor with an open size becomes slices."""
    x, count = site.inputs[1], site.attrs["num_split"]
    axis = x.axis(site.inputs[0].integer)
    length = x.dims[axis]
    require(known(x.dims) is None and count <= _MOST_PIECES and length != 0)

    def replacement(new: Writer) -> List[Value]:
        if isinstance(length, int):
            return _pieces(new, x, axis, [length // count] * count)
        extents = new.extents(x)
        share = new.op("FloorDiv", extents[axis], count)
        stacked = new.reshape(x, [*extents[:axis], count, share, *extents[axis + 1 :]])
        return [new.pick(stacked, axis, index) for index in range(count)]

    return replacement


@rule("SplitV")
def uneven_split(site: Site) -> Replacement:
    """A split into given sizes becomes slices."""
    x, lengths = site.inputs[0], site.inputs[1].sizes
    axis = x.axis(site.inputs[2].integer)
    rest: Size = x.dims[axis] - sum(length for length in lengths if length != -1)
    adds_up = -1 in lengths or rest == 0
    require(adds_up or known(lengths))
    lengths = tuple(rest if length == -1 else length for length in lengths)
    open_at = [index for index, length in enumerate(lengths) if isinstance(length, OpenSize)]
    require(len(open_at) <= 1 and 0 not in lengths)
    middle = open_at[0] if open_at else len(lengths)
    front, back = numbers(lengths[:middle]), numbers(lengths[middle + 1 :])

    def replacement(new: Writer) -> List[Value]:
        pieces = _pieces(new, x if adds_up else new.ensured(x, axis, sum(front)), axis, front)
        if not open_at:
            return pieces
        between = new.part(x, axis, sum(front), None) if front else x
        if not back:
            return [*pieces, between]
        between = new.reverse(new.part(new.reverse(between, axis), axis, sum(back), None), axis)
        return [*pieces, between, *_pieces(new, new.take(x, axis, range(-sum(back), 0)), axis, back)]

    return replacement


@rule("Unpack")
def unstack(site: Site) -> Replacement:
    """Unstacking a tensor with an open size becomes slices."""
    x, count = site.inputs[0], site.attrs["num"]
    axis = x.axis(site.attrs.get("axis", 0))
    require(known(x.dims) is None and count <= _MOST_PIECES)

    def replacement(new: Writer) -> List[Value]:
        y = new.ensured(x, axis, count)
        return [new.pick(y, axis, index) for index in range(count)]

    return replacement


@rule("Roll")
def roll(site: Site) -> Replacement:
    """Rolling an axis of known length becomes two slices, joined the other way round."""
    x, shifts, axes = site.inputs
    moves = [(x.axis(axis), x.length(axis), shift) for axis, shift in zip(axes.integers, shifts.integers)]
    require(all(length for _, length, _ in moves))

    def replacement(new: Writer) -> Value:
        y = x
        for axis, length, shift in moves:
            if shift % length:
                y = new.take(y, axis, [(index - shift) % length for index in range(length)])
        return y

    return replacement


@rule("ReverseV2")
def reverse(site: Site) -> Replacement:
    """Reversing an axis becomes a slice that steps backwards."""
    x = site.inputs[0]
    axes = [x.axis(axis) for axis in site.inputs[1].integers]
    return lambda new: new.cut(x, [BACKWARDS if axis in axes else WHOLE for axis in range(x.rank)])


@rule("ConcatV2")
def empty_part(site: Site) -> Replacement:
    """A part that is always empty is left out of a concatenation."""
    *parts, where = site.inputs
    axis = parts[0].axis(where.integer)
    filled = [part for part in parts if part.dims[axis] != 0]
    require(0 < len(filled) < len(parts))
    other_axes = [each for each in range(parts[0].rank) if each != axis]

    def replacement(new: Writer) -> Value:
        y = new.concat(filled, axis)
        for empty in (part for part in parts if part not in filled):
            y = new.ensured_like(y, empty, other_axes)
        return y

    return replacement
