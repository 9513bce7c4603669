"""Dimensions, as the converter knows them and as well as they can be known.

The converter judges ops by Grappler's shape inference, which gives up early: it does not multiply
or gather the entries of a shape. A dimension that Grappler knows is an int here. Any other is a
`Symbol`, which may still carry the size that a closer look reveals.
"""

from __future__ import annotations

import math
from typing import Callable, Iterable, Optional, Sequence, Tuple, Union

# The power of a size that depends on the batch in some way other than as a factor.
_NOT_A_MULTIPLE = 1000
_MAX_SIZE = 2**63


class Symbol:
    """A dimension that the converter does not know. Two are equal only if they were unified."""

    __slots__ = ("size", "batch_power", "same_as")

    def __init__(self, size: Optional[int] = None, batch_power: int = 0) -> None:
        # the size for a batch of one
        self.size = size if size is not None and 0 <= size < _MAX_SIZE else None
        self.batch_power = batch_power  # the size grows as the batch to this power; 0 if it does not grow
        self.same_as: Optional[Dim] = None


class Unseen(Symbol):
    """A tensor's entry that Grappler did not follow. Each shape made from it gets an unknown of its own."""

    __slots__ = ()


class Packed(Unseen):
    """An unknown entry of a vector whose other entries Grappler does follow."""

    __slots__ = ()


Dim = Union[int, Symbol]
Shape = Tuple[Dim, ...]


def settle(dim: Dim) -> Dim:
    """What a dimension has turned out to be, after every `unify` so far."""
    root = dim
    while isinstance(root, Symbol) and root.same_as is not None:
        root = root.same_as
    while isinstance(dim, Symbol) and dim.same_as is not None:
        dim.same_as, dim = root, dim.same_as
    return root


def unify(first: Dim, second: Dim) -> Dim:
    """Record that an op needs two dimensions to be equal, and return the better known."""
    keep, drop = settle(first), settle(second)
    if keep is not drop:
        if isinstance(keep, Symbol) and (isinstance(drop, int) or keep.size is None):
            keep, drop = drop, keep
        if isinstance(drop, Symbol):
            drop.same_as = keep
    if isinstance(first, int) or isinstance(second, int):
        return keep
    learn(first, second)
    return first


def learn(dim: Dim, source: Dim) -> None:
    """Give a symbol the size of another dimension, without telling the converter."""
    if isinstance(dim, Symbol) and (
        dim.size is None or (dim.batch_power and certain_size(source) is not None)
    ):
        dim.size, dim.batch_power = size_per_example(source), batch_power(source)


def size_per_example(dim: Dim) -> Optional[int]:
    """The size if every unknown batch is one."""
    dim = settle(dim)
    return dim if isinstance(dim, int) else dim.size


def batch_power(dim: Dim) -> int:
    dim = settle(dim)
    return 0 if isinstance(dim, int) else dim.batch_power


def certain_size(dim: Dim) -> Optional[int]:
    if isinstance(dim, Symbol):
        dim = settle(dim)
    return dim if isinstance(dim, int) else None if dim.batch_power else dim.size


def hidden(dim: Dim) -> Symbol:
    """The same size, out of the converter's sight."""
    return Symbol(size_per_example(dim), batch_power(dim))


def unseen(value: Dim) -> Unseen:
    return Unseen(size_per_example(value), batch_power(value))


def packed(value: Dim) -> Packed:
    return Packed(size_per_example(value), batch_power(value))


def derive(function: Callable[..., int], *dims: Dim, power: Optional[int] = None) -> Dim:
    """Apply integer arithmetic. `power` says how the result grows with the batch, where that is known."""
    if all(isinstance(dim, int) for dim in dims):
        value = function(*dims)
        return value if abs(value) < _MAX_SIZE else Symbol()
    sizes = [size_per_example(dim) for dim in dims]
    if None in sizes:
        return Symbol()
    if power is None:
        power = _NOT_A_MULTIPLE if any(map(batch_power, dims)) else 0
    return Symbol(function(*sizes), power)


def total(dims: Iterable[Dim]) -> Dim:
    terms = [dim for dim in dims if dim != 0]
    return terms[0] if len(terms) == 1 else derive(lambda *sizes: sum(sizes), *terms)


def product(dims: Iterable[Dim]) -> Dim:
    factors = [dim for dim in dims if dim != 1]
    if len(factors) == 1:
        return factors[0]
    return derive(lambda *sizes: math.prod(sizes), *factors, power=sum(map(batch_power, factors)))


def quotient(dividend: Dim, divisor: Dim) -> Dim:
    if divisor == 1:
        return dividend
    if size_per_example(divisor) == 0:
        return Symbol()
    power = batch_power(dividend) - batch_power(divisor)
    result = derive(lambda a, b: a // b, dividend, divisor, power=power)
    # Dividing one example's size can round to 0, which says nothing about a real batch.
    return Symbol() if power and size_per_example(result) == 0 else result


def broadcast(first: Shape, second: Shape) -> Shape:
    if first == second or not second:
        return first
    if not first:
        return second
    rank = max(len(first), len(second))
    return tuple(
        map(_broadcast_dim, (1,) * (rank - len(first)) + first, (1,) * (rank - len(second)) + second)
    )


def _broadcast_dim(first: Dim, second: Dim) -> Dim:
    if first is second or second == 1:
        return first
    if first == 1 or isinstance(second, int):
        return second
    if isinstance(first, int):
        return first
    # Either may be 1 at run time, so the result is a third unknown.
    sizes = size_per_example(first), size_per_example(second)
    if sizes[0] == 1 and (sizes[1] != 1 or not batch_power(first)):
        return hidden(second)
    return hidden(second if sizes[0] is None and sizes[1] != 1 else first)


def unknown_shape(rank: int) -> Shape:
    return tuple(Symbol() for _ in range(rank))


def declared_shape(dims: Optional[Sequence[int]]) -> Optional[Shape]:
    """A shape as files write it, with -1 for what is unknown."""
    return None if dims is None else tuple(dim if dim >= 0 else Symbol() for dim in dims)
