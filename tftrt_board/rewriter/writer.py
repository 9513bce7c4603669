"""The methods with which a rule writes its replacement."""

import abc
import functools
from typing import Any, Iterable, List, Optional, Sequence, Tuple, Union

from ..model.cuts import INDEX, RANGE, WHOLE, Cut
from .sizes import known
from .values import Value

Extent = Union[int, Value]  # a size, as a number or as a scalar tensor

BACKWARDS = Cut(step=-1)
GATHERS_CONSTANT_INDICES_SINCE = (2, 8)
TILE_SINCE = (2, 9)
HIGHEST_RANK = 8  # of a tensor in TensorRT
_MOST_SLICES = 4  # with more slices than this, one gather is less work


class Writer(abc.ABC):
    """Writes ops through the partial evaluator, so constants are folded and other rules apply."""

    tensorflow: Tuple[int, int]
    numpy: Any  # rules do not import NumPy, since their conditions also run in a browser

    @abc.abstractmethod
    def op(self, op_type: str, *inputs: Any, **attrs: Any) -> Value:
        """The op's first output. Numbers and lists become constants of the type that the op needs."""

    @abc.abstractmethod
    def constant(self, data: Any, dtype: str) -> Value: ...

    def chained(self, op_type: str, operands: Iterable[Value]) -> Value:
        """Combines the operands from left to right, with an op that takes two."""
        return functools.reduce(functools.partial(self.op, op_type), operands)

    def extents(self, x: Value) -> List[Extent]:
        return [dim if isinstance(dim, int) else self.extent(x, axis) for axis, dim in enumerate(x.dims)]

    def extent(self, x: Value, axis: int) -> Value:
        return self.pick(self.op("Shape", x), 0, axis)

    def vector(self, extents: Sequence[Extent]) -> Value:
        if all(isinstance(extent, int) for extent in extents):
            return self.constant(extents, "int32")
        return self.op("Pack", extents)

    def reshape(self, x: Value, extents: Sequence[Extent]) -> Value:
        return self.op("Reshape", x, self.vector(extents))

    def ensured(self, x: Value, axis: int, length: Extent) -> Value:
        """`x`, through a Reshape that fails unless the axis has this length. It costs no kernel."""
        if x.dims[axis] == length:
            return x
        extents = self.extents(x)
        # Without the added axis, Grappler would take the Reshape for one that does nothing.
        checked = self.reshape(x, [1, *extents[:axis], length, *extents[axis + 1 :]])
        return self.op("Squeeze", checked, squeeze_dims=[0])

    def ensured_like(self, x: Value, other: Value, axes: Iterable[int]) -> Value:
        for axis in axes:
            if x.dims[axis] != other.dims[axis]:
                x = self.ensured(x, axis, self.extents(other)[axis])
        return x

    def raised(self, x: Value, rank: int) -> Value:
        """`x` with axes of 1 in front, as broadcasting adds them."""
        while x.rank < rank:
            x = self.op("ExpandDims", x, 0)
        return x

    def along(self, vector: Value, axis: int, rank: int) -> Value:
        """A vector, shaped to broadcast along one axis."""
        return self.reshape(vector, [-1 if each == axis else 1 for each in range(rank)])

    def filled(self, extents: Sequence[Extent], value: Value) -> Value:
        return self.op("Fill", self.vector(extents), value)

    def cast(self, x: Value, dtype: str) -> Value:
        return x if x.dtype == dtype else self.op("Cast", x, DstT=dtype)

    def concat(self, parts: Sequence[Value], axis: int) -> Value:
        return parts[0] if len(parts) == 1 else self.op("ConcatV2", parts, axis)

    def cut(self, x: Value, cuts: Sequence[Cut]) -> Value:
        """A StridedSlice of `x`. `cuts` must have no new axis and no open size."""
        if all(cut == WHOLE for cut in cuts):
            return x

        def mask(bits: Sequence[bool]) -> int:
            return sum(bit << position for position, bit in enumerate(bits))

        return self.op(
            "StridedSlice",
            x,
            [cut.begin or 0 for cut in cuts],
            [(cut.begin or 0) + 1 if cut.kind == INDEX else cut.end or 0 for cut in cuts],
            [cut.step for cut in cuts],
            begin_mask=mask([cut.begin is None for cut in cuts]),
            end_mask=mask([cut.kind == RANGE and cut.end is None for cut in cuts]),
            shrink_axis_mask=mask([cut.kind == INDEX for cut in cuts]),
        )

    def cut_axis(self, x: Value, axis: int, cut: Cut) -> Value:
        return self.cut(x, [*[WHOLE] * axis, cut])

    def part(self, x: Value, axis: int, begin: int, end: Optional[int]) -> Value:
        """The elements from `begin` to `end`. Unlike a cut, it fails if the axis is too short."""
        if axis not in x.open_axes:
            return self.cut_axis(x, axis, Cut(RANGE, begin, end))
        begins, lengths = [0] * x.rank, [-1] * x.rank
        begins[axis], lengths[axis] = begin, -1 if end is None else end - begin
        return self.op("Slice", x, begins, lengths)

    def reverse(self, x: Value, axis: int) -> Value:
        return self.cut_axis(x, axis, BACKWARDS)

    def pick(self, x: Value, axis: int, index: int) -> Value:
        return self.cut_axis(x, axis, Cut(INDEX, index))

    def take(self, x: Value, axis: int, indices: Sequence[int]) -> Value:
        """Gathers `indices` along an axis. They must be in range, and either all or none of them negative."""
        length = known([x.dims[axis]])
        if length:
            indices = [index % length[0] for index in indices]
        elif min(indices) < 0:
            return self.op("GatherV2", x, self.op("AddV2", self.extent(x, axis), indices), axis)
        runs = _runs(indices)
        # A slice would clip an open axis that is too short, where a gather fails.
        if (len(runs) > _MOST_SLICES or not length) and self.tensorflow >= GATHERS_CONSTANT_INDICES_SINCE:
            return self.gather(x, axis, indices)
        if not length:
            return self.concat([self.part(x, axis, index, index + 1) for index in indices], axis)
        return self.concat([self.cut_axis(x, axis, _cut_for(run)) for run in runs], axis)

    def gather(self, x: Value, axis: int, indices: Any) -> Value:
        return self.op("GatherV2", x, self.constant(indices, "int32"), axis)

    def counting(self, count: Value, most: int) -> Value:
        """0, 1, 2 and so on, as many as `count` says, which is at most `most`.

        The converter takes no Range, and only slices with constant bounds. So `count` elements are put in
        front of a countdown, and as many as the countdown has are cut from the front.
        """
        filler = self.op("Tile", self.constant([0], "int32"), self.vector([count]))
        countdown = self.constant(range(most - 1, -1, -1), "int32")
        return self.reverse(self.part(self.concat([filler, countdown], 0), 0, most, None), 0)


def _runs(indices: Sequence[int]) -> List[List[int]]:
    """Splits the indices into stretches that count up or down by one."""
    runs: List[List[int]] = []
    for index in indices:
        run = runs[-1] if runs else []
        steps = (run[1] - run[0],) if len(run) > 1 else (1, -1)
        if run and index - run[-1] in steps:
            run.append(index)
        else:
            runs.append([index])
    return runs


def _cut_for(run: Sequence[int]) -> Cut:
    step = -1 if run[-1] < run[0] else 1
    end = run[-1] + step
    return Cut(RANGE, run[0], None if end < 0 else end, step)
