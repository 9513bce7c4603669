"""A walk over any graph. It uses no recursion, since a model is deeper than Python's stack."""

from typing import Callable, Iterable, Iterator, TypeVar

_Item = TypeVar("_Item")


def reachable(starts: Iterable[_Item], next_of: Callable[[_Item], Iterable[_Item]]) -> Iterator[_Item]:
    """The starts and all that `next_of` leads to from them, each once."""
    seen, pending = set(), list(starts)
    while pending:
        item = pending.pop()
        if item not in seen:
            seen.add(item)
            yield item
            pending += next_of(item)
