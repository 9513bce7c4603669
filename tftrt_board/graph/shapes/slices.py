"""Shape rules for Slice and StridedSlice."""

from __future__ import annotations

import operator
from typing import List, NamedTuple, Optional

from tftrt_board.graph.shapes.accessors import Undecided, at, exactly, int_attr, nonzero
from tftrt_board.graph.shapes.dims import Dim, Symbol, derive, hidden, unknown_shape
from tftrt_board.graph.shapes.tensor_info import Inputs, TensorInfo, rule
from tftrt_board.model.graph import Op


class Cut(NamedTuple):
    """What a StridedSlice does at one position. None is an open end, as in Python."""

    kind: str  # "range", "index" or "new"
    begin: Optional[Dim] = None
    end: Optional[Dim] = None
    stride: Dim = 1


WHOLE = Cut("range")


def cuts_of(op: Op, inputs: Inputs) -> List[Cut]:
    """One cut for each axis of the input and each new axis, with the ellipsis spelled out."""
    x, begins, ends, strides = exactly(4, inputs)
    no_begin, no_end, ellipsis, new, shrink = (
        int_attr(op, f"{name}_mask", 0) for name in ("begin", "end", "ellipsis", "new_axis", "shrink_axis")
    )
    cuts: List[Cut] = []
    gap = None
    for position, (begin, end, stride) in enumerate(zip(begins.entries, ends.entries, strides.entries)):
        bit = 1 << position
        if ellipsis & bit:
            gap = position
        elif new & bit:
            cuts.append(Cut("new"))
        elif shrink & bit:
            cuts.append(Cut("index", begin))
        else:
            cuts.append(
                Cut("range", None if no_begin & bit else begin, None if no_end & bit else end, stride)
            )
    missing = len(x.dims) - sum(cut.kind != "new" for cut in cuts)
    if missing < 0:
        raise Undecided
    gap = len(cuts) if gap is None else gap
    return cuts[:gap] + [WHOLE] * missing + cuts[gap:]


def _length(dim: Dim, cut: Cut) -> Dim:
    if isinstance(dim, Symbol) and cut.begin is None and cut.end is None and cut.stride in (1, -1):
        return hidden(dim)  # Grappler loses track of unknowns here

    def count(size: int, begin: int, end: int, stride: int) -> int:
        return len(range(size)[python_slice(cut, begin, end, stride)])

    return derive(count, dim, cut.begin or 0, cut.end or 0, cut.stride)


def python_slice(cut: Cut, begin: int, end: int, stride: int) -> slice:
    return slice(None if cut.begin is None else begin, None if cut.end is None else end, nonzero(stride))


@rule("StridedSlice")
def _strided_slice(op: Op, inputs: Inputs) -> TensorInfo:
    x = at(inputs, 0)
    dims = iter(x.dims)
    cuts = cuts_of(op, inputs)
    shape: List[Dim] = []
    for cut in cuts:
        dim = 1 if cut.kind == "new" else next(dims)
        if cut.kind != "index":
            shape.append(_length(dim, cut))
    if x.values is None or len(cuts) != 1 or any(part.known_integers is None for part in inputs[1:]):
        return TensorInfo(tuple(shape))
    cut = cuts[0]
    begin, end, stride = (part.first_integer for part in inputs[1:])
    if cut.kind == "index":
        return TensorInfo((), (at(x.values, begin),))
    return TensorInfo(tuple(shape), x.values[python_slice(cut, begin, end, stride)])


def _sliced_size(dim: Dim, begin: Dim, size: Dim) -> Dim:
    """A size of -1 takes all that is left."""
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
