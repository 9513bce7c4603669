"""Shape rules for Slice and StridedSlice."""

from __future__ import annotations

import operator
from typing import List

from tftrt_board.graph.shapes.accessors import Undecided, at, exactly, int_attr, nonzero
from tftrt_board.graph.shapes.dims import Dim, Symbol, derive, hidden, unknown_shape
from tftrt_board.graph.shapes.tensor_info import Inputs, TensorInfo, rule
from tftrt_board.model.cuts import INDEX, NEW_AXIS, Cut, decode_cuts
from tftrt_board.model.graph import Op


def cuts_of(op: Op, inputs: Inputs) -> List[Cut]:
    x, begins, ends, steps = exactly(4, inputs)
    bounds = zip(begins.entries, ends.entries, steps.entries)
    cuts = decode_cuts(len(x.dims), bounds, lambda mask: int_attr(op, mask, 0))
    if cuts is None:
        raise Undecided
    return cuts


def _length(dim: Dim, cut: Cut) -> Dim:
    if isinstance(dim, Symbol) and cut.begin is None and cut.end is None and cut.step in (1, -1):
        return hidden(dim)  # Grappler loses track of unknowns here

    def count(size: int, begin: int, end: int, stride: int) -> int:
        return len(range(size)[python_slice(cut, begin, end, stride)])

    return derive(count, dim, cut.begin or 0, cut.end or 0, cut.step)


def python_slice(cut: Cut, begin: int, end: int, stride: int) -> slice:
    return slice(None if cut.begin is None else begin, None if cut.end is None else end, nonzero(stride))


@rule("StridedSlice")
def _strided_slice(op: Op, inputs: Inputs) -> TensorInfo:
    x = at(inputs, 0)
    dims = iter(x.dims)
    cuts = cuts_of(op, inputs)
    shape: List[Dim] = []
    for cut in cuts:
        dim = 1 if cut.kind == NEW_AXIS else next(dims)
        if cut.kind != INDEX:
            shape.append(_length(dim, cut))
    if x.values is None or len(cuts) != 1 or any(part.known_integers is None for part in inputs[1:]):
        return TensorInfo(tuple(shape))
    cut = cuts[0]
    begin, end, stride = (part.first_integer for part in inputs[1:])
    if cut.kind == INDEX:
        return TensorInfo((), (at(x.values, begin),))
    return TensorInfo(tuple(shape), x.values[python_slice(cut, begin, end, stride)])


def _sliced_size(dim: Dim, begin: Dim, size: Dim) -> Dim:
    """The length of one axis of a Slice. A size of -1 takes all that is left."""
    if size != -1:
        return size
    return dim if begin == 0 else derive(operator.sub, dim, begin)


@rule("Slice")
def _slice(op: Op, inputs: Inputs) -> TensorInfo:
    x, begins, sizes = exactly(3, inputs)
    if sizes.values is None:
        return TensorInfo(unknown_shape(len(sizes.entries if x.shape is None else x.shape)))
    rank = len(sizes.values)
    starts = TensorInfo((rank,), begins.values).entries
    shape = tuple(map(_sliced_size, x.of_rank(rank), starts, sizes.values))
    if sizes.known_integers is None:
        shape = tuple(hidden(dim) if size == -1 else dim for dim, size in zip(shape, sizes.values))
    if x.values is None or rank != 1 or begins.known_integers is None or not isinstance(shape[0], int):
        return TensorInfo(shape)
    return TensorInfo(shape, x.values[begins.first_integer :][: shape[0]])
