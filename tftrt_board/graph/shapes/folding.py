"""What ops do to the few numbers from which a model computes a size. The shape rules give the shapes."""

from __future__ import annotations

import itertools
import math
import operator
import struct
from typing import Any, Callable, Dict, Iterable, List, NamedTuple, Optional, Sequence, Tuple

from tftrt_board.graph.shapes.accessors import Undecided, at, axis_of, exactly, int_attr, known
from tftrt_board.graph.shapes.slices import cuts_of, python_slice
from tftrt_board.graph.shapes.tensor_info import TensorInfo
from tftrt_board.model.cuts import INDEX, NEW_AXIS
from tftrt_board.model.graph import Op

Entry = Optional[float]  # None: not known
Sizes = Tuple[int, ...]

_LARGEST = 2**63


class Small(NamedTuple):
    """A tensor of a few entries, kept flat."""

    shape: Sizes
    entries: Sequence[Entry]

    @property
    def integers(self) -> Sizes:
        return tuple(int(known(entry)) for entry in self.entries)

    @property
    def strides(self) -> List[int]:
        return [math.prod(self.shape[axis + 1 :]) for axis in range(len(self.shape))]

    def axis(self, position: int) -> int:
        return axis_of(position, len(self.shape))

    def take(self, picks: Sequence[Iterable[int]], strides: Optional[Sequence[int]] = None) -> List[Entry]:
        """The entries at every combination of indices, where `picks` has the indices for each axis."""
        steps = strides or self.strides
        places = (sum(map(operator.mul, index, steps)) for index in itertools.product(*picks))
        return [at(self.entries, place) for place in places]

    def take_along(self, axis: int, indices: Iterable[int]) -> List[Entry]:
        return self.take([indices if each == axis else range(size) for each, size in enumerate(self.shape)])

    def spread(self, shape: Sizes) -> List[Entry]:
        """The entries after broadcasting or tiling to `shape`."""
        own = (1,) * (len(shape) - len(self.shape)) + self.shape
        picks = [[index % (size or 1) for index in range(wanted)] for size, wanted in zip(own, shape)]
        return Small(own, self.entries).take(picks)


class OpOutput(NamedTuple):
    """One output of an op, to be worked out."""

    op: Op
    inputs: Sequence[Small]
    port: int
    shape: Sizes


def fold(output: OpOutput, dtype: Optional[str]) -> Small:
    entries = exactly(math.prod(output.shape), FOLDS[output.op.type](output))
    return Small(output.shape, [_stored(entry, dtype) for entry in entries])


def _stored(entry: Entry, dtype: Optional[str]) -> Entry:
    """The entry rounded as `dtype` stores it. The last bit can decide which integer a cast gives."""
    if entry is None or not abs(entry) < _LARGEST:
        return None
    if dtype == "float32":
        return float(struct.unpack("f", struct.pack("f", entry))[0])
    convert = {"float64": float, "int32": int, "int64": int, "bool": bool}.get(dtype or "")
    return convert(entry) if convert else None


_Fold = Callable[[OpOutput], Sequence[Entry]]


def _each(arity: int, function: Callable[..., Any]) -> _Fold:
    def apply(*arguments: Entry) -> Entry:
        try:
            return None if None in arguments else function(*arguments)
        except (ArithmeticError, ValueError):  # such as a division by zero
            return None

    return lambda output: list(map(apply, *(x.spread(output.shape) for x in exactly(arity, output.inputs))))


def _over_all(function: Callable[[Any], Any]) -> _Fold:
    """A reduction to one number."""

    def apply(output: OpOutput) -> List[Entry]:
        entries = at(output.inputs, 0).entries
        return [function([known(entry) for entry in entries])]

    return apply


def _join(parts: Sequence[Small], rows: int) -> List[Entry]:
    """The entries of `parts` concatenated. `rows` is the product of the axes before the joined one."""
    entries: List[Entry] = []
    for row, part in itertools.product(range(rows), parts):
        length = len(part.entries) // rows
        entries += part.entries[row * length : (row + 1) * length]
    return entries


def _pack(output: OpOutput) -> List[Entry]:
    axis = axis_of(int_attr(output.op, "axis", 0), len(output.shape))
    return _join(output.inputs, math.prod(output.shape[:axis]))


def _concat(output: OpOutput) -> List[Entry]:
    axis = axis_of(at(at(output.inputs, -1).integers, 0), len(output.shape))
    return _join(output.inputs[:-1], math.prod(output.shape[:axis]))


def _unpack(output: OpOutput) -> List[Entry]:
    x = at(output.inputs, 0)
    return x.take_along(x.axis(int_attr(output.op, "axis", 0)), [output.port])


def _split(output: OpOutput) -> List[Entry]:
    where, x = exactly(2, output.inputs)
    axis = x.axis(at(where.integers, 0))
    length = at(output.shape, axis)
    return x.take_along(axis, range(output.port * length, (output.port + 1) * length))


def _split_unevenly(output: OpOutput) -> List[Entry]:
    x, sizes, where = exactly(3, output.inputs)
    axis = x.axis(at(where.integers, 0))
    rest = x.shape[axis] - sum(size for size in sizes.integers if size != -1)
    start = sum(rest if size == -1 else size for size in sizes.integers[: output.port])
    return x.take_along(axis, range(start, start + at(output.shape, axis)))


def _gather(output: OpOutput) -> List[Entry]:
    x, indices, where = exactly(3, output.inputs)
    if int_attr(output.op, "batch_dims", 0):
        raise Undecided
    return x.take_along(x.axis(at(where.integers, 0)), indices.integers)


def _transpose(output: OpOutput) -> List[Entry]:
    x, order = exactly(2, output.inputs)
    return x.take([range(size) for size in output.shape], [at(x.strides, axis) for axis in order.integers])


def _reverse(output: OpOutput) -> List[Entry]:
    x, axes = exactly(2, output.inputs)
    turned = set(map(x.axis, axes.integers))
    return x.take([range(size)[:: -1 if axis in turned else 1] for axis, size in enumerate(x.shape)])


def _slice(output: OpOutput) -> List[Entry]:
    x, begins, _ = exactly(3, output.inputs)
    return x.take([range(begin, begin + size) for begin, size in zip(begins.integers, output.shape)])


def _strided_slice(output: OpOutput) -> List[Entry]:
    x = at(output.inputs, 0)
    bounds = [TensorInfo(each.shape, each.integers) for each in output.inputs[1:]]
    cuts = [cut for cut in cuts_of(output.op, [TensorInfo(x.shape), *bounds]) if cut.kind != NEW_AXIS]
    picks: List[Sequence[int]] = []
    for size, cut in zip(x.shape, cuts):
        begin, end, stride = TensorInfo((3,), (cut.begin or 0, cut.end or 0, cut.step)).integers
        is_index = cut.kind == INDEX
        picks.append(
            [axis_of(begin, size)] if is_index else range(size)[python_slice(cut, begin, end, stride)]
        )
    return x.take(picks)


def _range(output: OpOutput) -> List[Entry]:
    start, _, delta = (at(x.entries, 0) for x in exactly(3, output.inputs))
    return [known(start) + index * known(delta) for index in range(at(output.shape, 0))]


def _broadcast_sizes(output: OpOutput) -> List[Entry]:
    count = at(output.shape, 0)
    first, second = ([*[1] * (count - len(x.entries)), *x.entries] for x in exactly(2, output.inputs))
    return [b if a == 1 else a for a, b in zip(first, second)]


def _for_all(op_types: str, function: _Fold) -> Dict[str, _Fold]:
    return dict.fromkeys(op_types.split(), function)


_UNARY: Dict[str, Callable[[Any], Any]] = {
    "Abs": abs,
    "Ceil": math.ceil,
    "Floor": math.floor,
    "Log": math.log,
    "LogicalNot": operator.not_,
    "Neg": operator.neg,
    "Reciprocal": lambda x: 1 / x,
    "Rint": round,
    "Round": round,
    "Sqrt": math.sqrt,
    "Square": lambda x: x * x,
}
_BINARY: Dict[str, Callable[[Any, Any], Any]] = {
    "Add": operator.add,
    "AddV2": operator.add,
    "Div": operator.truediv,  # a quotient of integers is cut toward zero when it is stored
    "Equal": operator.eq,
    "FloorDiv": operator.floordiv,
    "FloorMod": operator.mod,
    "Greater": operator.gt,
    "GreaterEqual": operator.ge,
    "Less": operator.lt,
    "LessEqual": operator.le,
    "LogicalAnd": lambda a, b: a and b,
    "LogicalOr": lambda a, b: a or b,
    "Maximum": max,
    "Minimum": min,
    "Mod": math.fmod,
    "Mul": operator.mul,
    "NotEqual": operator.ne,
    "Pow": math.pow,
    "RealDiv": operator.truediv,
    "Sub": operator.sub,
    "TruncateDiv": operator.truediv,
    "TruncateMod": math.fmod,
}
_REDUCTIONS: Dict[str, Callable[[Any], Any]] = {
    "All": all,
    "Any": any,
    "Max": lambda entries: max(entries, default=None),
    "Min": lambda entries: min(entries, default=None),
    "Prod": math.prod,
    "Sum": sum,
}
FOLDS: Dict[str, _Fold] = {
    **{op_type: _each(1, function) for op_type, function in _UNARY.items()},
    **{op_type: _each(2, function) for op_type, function in _BINARY.items()},
    **{op_type: _over_all(function) for op_type, function in _REDUCTIONS.items()},
    **_for_all("Select SelectV2", _each(3, lambda condition, then, other: then if condition else other)),
    **_for_all(
        "Cast Enter ExpandDims Identity Reshape Snapshot Squeeze StopGradient Switch",
        lambda output: at(output.inputs, 0).entries,
    ),
    **_for_all("BroadcastTo Tile", lambda output: at(output.inputs, 0).spread(output.shape)),
    "AddN": lambda output: _each(len(output.inputs) or 1, lambda *terms: sum(terms))(output),
    "BroadcastArgs": _broadcast_sizes,
    "ConcatV2": _concat,
    "Fill": lambda output: at(output.inputs, 1).spread(output.shape),
    "GatherV2": _gather,
    "OnesLike": lambda output: [1] * math.prod(output.shape),
    "Pack": _pack,
    "Range": _range,
    "ReverseV2": _reverse,
    "Slice": _slice,
    "Split": _split,
    "SplitV": _split_unevenly,
    "StridedSlice": _strided_slice,
    "Transpose": _transpose,
    "Unpack": _unpack,
    "ZerosLike": lambda output: [0] * math.prod(output.shape),
}
