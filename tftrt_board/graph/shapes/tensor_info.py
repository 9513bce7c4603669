"""What is known of one tensor, and the table of rules that work it out."""

from __future__ import annotations

from typing import Any, Callable, Dict, List, Optional, Sequence, Tuple, TypeVar, Union, cast

from tftrt_board.graph.shapes.accessors import Undecided, at, known
from tftrt_board.graph.shapes.dims import Shape, declared_shape, unknown_shape, unseen
from tftrt_board.model.graph import Constant, Op

INDEX_TYPES = ("int32", "int64")
MAX_RANK = 32
MAX_VALUES = 2 * MAX_RANK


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
        mine = self.shape, self.values, self.element, self.best.shape
        theirs = other.shape, other.values, other.element, other.best.shape
        return mine == theirs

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
        """The values, or an unknown for each entry if only the shape is known."""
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
        for value in self.values or ():
            if not isinstance(value, int):
                return None
        return cast("Optional[Tuple[int, ...]]", self.values)

    @property
    def integers(self) -> Tuple[int, ...]:
        return known(self.known_integers)

    @property
    def first_integer(self) -> int:
        return at(self.integers, 0)

    def with_hidden_values(self, shape: Optional[Shape]) -> TensorInfo:
        """The same values in another shape, after an op through which Grappler does not follow them."""
        return TensorInfo(shape, self.values and tuple(map(unseen, self.values)), self.element)


class ConstantInfo(TensorInfo):
    """A Const's `TensorInfo`, decoded on first use: half of all nodes are Consts, and few are read."""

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
