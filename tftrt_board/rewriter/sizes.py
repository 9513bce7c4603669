"""Sizes that are known only when the model runs, as polynomials, so that equal ones are seen to be equal."""

import functools
import itertools
import operator
from collections import Counter
from typing import Dict, Hashable, Iterable, Optional, Tuple, Union

# A product of unknowns, as their sorted numbers. An unknown that can be negative has a negative number.
_Product = Tuple[int, ...]
_Terms = Dict[_Product, int]
_numbers = itertools.count(1)


class OpenSize:
    """A polynomial in unknown sizes. Arithmetic on it gives an int as soon as the unknowns cancel."""

    def __init__(self, terms: Optional[_Terms] = None) -> None:
        """With no terms, it is a new unknown."""
        self.terms = terms or {(next(_numbers),): 1}

    def __add__(self, other: "Size") -> "Size":
        return _sum(itertools.chain(self.terms.items(), _terms(other).items()))

    def __mul__(self, other: "Size") -> "Size":
        pairs = itertools.product(self.terms.items(), _terms(other).items())
        return _sum((tuple(sorted(left + right)), a * b) for (left, a), (right, b) in pairs)

    def __sub__(self, other: "Size") -> "Size":
        return self + other * -1

    def __rsub__(self, other: int) -> "Size":
        return self * -1 + other

    def __radd__(self, other: int) -> "Size":
        return self + other

    def __rmul__(self, other: int) -> "Size":
        return self * other

    def __eq__(self, other: object) -> bool:
        """True only if they are equal for every input."""
        return isinstance(other, OpenSize) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))


Size = Union[int, OpenSize]


def _terms(size: Size) -> _Terms:
    return size.terms if isinstance(size, OpenSize) else {(): size}


def _sum(terms: Iterable[Tuple[_Product, int]]) -> Size:
    totals: _Terms = Counter()
    for unknowns, factor in terms:
        totals[unknowns] += factor
    remaining = {unknowns: factor for unknowns, factor in totals.items() if factor}
    return OpenSize(remaining) if any(remaining) else remaining.get((), 0)


def any_integer() -> OpenSize:
    """A new unknown that, unlike the length of an axis, can be negative."""
    return OpenSize({(-next(_numbers),): 1})


@functools.lru_cache(maxsize=None)
def length_from(*recipe: Hashable) -> OpenSize:
    """An unknown length, which is the same wherever it is worked out in the same way."""
    return OpenSize()


def is_never_negative(size: Size) -> bool:
    return follows_from_lengths(size) and min(_terms(size).values()) >= 0


def follows_from_lengths(size: Size) -> bool:
    """Whether the size depends only on lengths of axes. TensorRT cannot make a shape of a tensor's values."""
    return all(min(unknowns, default=1) > 0 for unknowns in _terms(size))


def product(sizes: Iterable[Size]) -> Size:
    return functools.reduce(operator.mul, sizes, 1)


def exact_quotient(dividend: Size, divisor: Size) -> Optional[Size]:
    """None unless the division leaves no remainder, whatever the unknowns are."""
    if len(_terms(divisor)) != 1 or divisor == 0:
        return None
    ((cancelled, by),) = _terms(divisor).items()
    terms = []
    for unknowns, factor in _terms(dividend).items():
        if factor % by or Counter(cancelled) - Counter(unknowns):
            return None
        terms.append((tuple(sorted((Counter(unknowns) - Counter(cancelled)).elements())), factor // by))
    return _sum(terms)


def known(sizes: Iterable[Size]) -> Optional[Tuple[int, ...]]:
    """The same sizes, if none of them is open."""
    listed = list(sizes)
    numbers = tuple(size for size in listed if isinstance(size, int))
    return numbers if len(numbers) == len(listed) else None


def guessed(size: Size, guesses: Dict[int, int], default: int) -> int:
    """The size for these values of its unknowns. One that `guesses` lacks is entered there as `default`."""
    total = 0
    for unknowns, factor in _terms(size).items():
        total += factor * least_elements(guesses.setdefault(each, default) for each in unknowns)
    return max(total, 0)


def least_elements(sizes: Iterable[Size]) -> int:
    """The product of the sizes, with each open size taken as 1."""
    return functools.reduce(operator.mul, (size for size in sizes if isinstance(size, int)), 1)
