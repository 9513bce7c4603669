"""How a rule reads an op that may be malformed, or of which too little may be known.

Each accessor raises `Undecided` in those cases. Callers of rules catch nothing else, so a mistake in a rule
surfaces.
"""

from __future__ import annotations

from typing import Optional, Sequence, TypeVar

from tftrt_board.graph.shapes.dims import Shape, declared_shape
from tftrt_board.model.graph import Op, TensorSpec
from tftrt_board.model.limits import MAX_OUTPUTS

_T = TypeVar("_T")


class Undecided(Exception):
    """A rule has no answer: something that it needs is not known, or the op is malformed."""


def at(items: Sequence[_T], position: int) -> _T:
    try:
        return items[position]
    except IndexError:
        raise Undecided from None


def exactly(count: int, items: Sequence[_T]) -> Sequence[_T]:
    if len(items) != count:
        raise Undecided
    return items


def at_least(count: int, items: Sequence[_T]) -> Sequence[_T]:
    if len(items) < count:
        raise Undecided
    return items


def known(value: Optional[_T]) -> _T:
    if value is None:
        raise Undecided
    return value


def nonzero(step: int) -> int:
    if step == 0:
        raise Undecided
    return step


def axis_of(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise Undecided
    return axis % rank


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


def text_attr(op: Op, name: str, default: Optional[str] = None) -> str:
    value = op.attrs.get(name, default)
    if not isinstance(value, str):
        raise Undecided
    return value


def shape_attr(op: Op, name: str) -> Optional[Shape]:
    spec = op.attrs.get(name)
    return declared_shape(spec.shape) if isinstance(spec, TensorSpec) else None


def output_count(op: Op, name: str) -> int:
    return min(int_attr(op, name), MAX_OUTPUTS)


def channels_first(op: Op) -> bool:
    return str(op.attrs.get("data_format", "")).startswith("NC")
