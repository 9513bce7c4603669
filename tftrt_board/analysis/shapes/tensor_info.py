"""What is known of one tensor, and the table of rules that work it out."""

from __future__ import annotations

from typing import Any, Callable, Dict, List, Optional, Sequence, Tuple, TypeVar, Union

from tftrt_board.analysis.shapes.dims import Shape, declared_shape, unknown_shape, unseen
from tftrt_board.model.graph import Constant, Op, TensorSpec
from tftrt_board.model.limits import MAX_OUTPUTS

INDEX_TYPES = ("int32", "int64")
MAX_RANK = 32
MAX_VALUES = 2 * MAX_RANK


class Undecided(Exception):
    """A rule needs something that is not known."""


# What a rule raises on missing knowledge, or on an op with the wrong inputs or attributes.
NO_ANSWER = (Undecided, LookupError, TypeError, ValueError, AttributeError, ArithmeticError)


class TensorInfo:
    """A tensor as the converter sees it. Where it lacks even the rank, `closer` may hold more."""

    __slots__ = ("shape", "values", "element", "closer")

    def __init__(
        self,
        shape: Optional[Shape] = None,
        values: Optional[Shape] = None,
        element: Optional[Shape] = None,
        closer: Optional[TensorInfo] = None,
    ) -> None:
        self.shape = shape if shape is None or len(shape) <= MAX_RANK else None
        # The entries of an integer tensor, flat; or the length of a TensorArray or TensorList.
        self.values = values if values is None or len(values) <= MAX_VALUES else None
        self.element = element  # the shape of such a list's items, or of a variable
        self.closer = closer

    @property
    def best(self) -> TensorInfo:
        return self.closer or self

    def equals(self, other: TensorInfo) -> bool:
        return (self.shape, self.values, self.element, self.best.shape) == (
            (other.shape, other.values, other.element, other.best.shape)
        )

    @property
    def dims(self) -> Shape:
        if self.shape is None:
            raise Undecided
        return self.shape

    def of_rank(self, rank: int) -> Shape:
        """The shape, for an op that accepts only one rank."""
        if self.shape is None:
            return unknown_shape(rank)
        if len(self.shape) != rank:
            raise Undecided
        return self.shape

    @property
    def entries(self) -> Shape:
        """The values, or as many unknowns as there are."""
        if self.values is not None:
            return self.values
        count = 1
        for dim in self.dims:
            if not isinstance(dim, int) or count * dim > MAX_VALUES:
                raise Undecided
            count *= dim
        return unknown_shape(count)

    @property
    def known_integers(self) -> Optional[Tuple[int, ...]]:
        integers = tuple(value for value in self.values or () if isinstance(value, int))
        return integers if self.values is not None and len(integers) == len(self.values) else None

    @property
    def integers(self) -> Tuple[int, ...]:
        integers = self.known_integers
        if integers is None:
            raise Undecided
        return integers

    def with_hidden_values(self, shape: Optional[Shape]) -> TensorInfo:
        """The same values in another shape, after an op through which Grappler does not follow them."""
        return TensorInfo(shape, self.values and tuple(map(unseen, self.values)), self.element)


class ConstantInfo(TensorInfo):
    """Half of a graph's nodes are Consts, and most are never looked at, so each is decoded on first use."""

    __slots__ = ("_op",)

    def __init__(self, op: Op) -> None:
        self._op = op
        self.closer = None

    def __getattr__(self, name: str) -> Any:
        value = self._op.attrs.get("value")
        if isinstance(value, Constant):
            super().__init__(
                declared_shape(value.shape), value.values if value.dtype in INDEX_TYPES else None
            )
        else:
            super().__init__()
        return object.__getattribute__(self, name)


UNKNOWN = TensorInfo()
SCALAR = TensorInfo(())

Inputs = Sequence[TensorInfo]
Rule = Callable[[Op, Inputs], Union[TensorInfo, List[TensorInfo]]]
RULES: Dict[str, Rule] = {}
_RuleT = TypeVar("_RuleT", bound=Rule)


def rule(op_types: str) -> Callable[[_RuleT], _RuleT]:
    def register(function: _RuleT) -> _RuleT:
        RULES.update(dict.fromkeys(op_types.split(), function))
        return function

    return register


def int_attr(op: Op, name: str, default: Optional[int] = None) -> int:
    value = op.attrs.get(name, default)
    if not isinstance(value, int):
        raise Undecided
    return value


def ints_attr(op: Op, name: str, default: Optional[Sequence[int]] = None) -> Sequence[int]:
    values = op.attrs.get(name, default)
    if not isinstance(values, (list, tuple)) or not all(isinstance(value, int) for value in values):
        raise Undecided
    return values


def shape_attr(op: Op, name: str) -> Optional[Shape]:
    spec = op.attrs.get(name)
    return declared_shape(spec.shape) if isinstance(spec, TensorSpec) else None


def output_count(op: Op, name: str) -> int:
    return min(int_attr(op, name), MAX_OUTPUTS)


def axis_of(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise Undecided
    return axis % rank


def channels_first(op: Op) -> bool:
    return str(op.attrs.get("data_format", "")).startswith("NC")
