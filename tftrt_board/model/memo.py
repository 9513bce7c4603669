"""The one way to keep what was worked out about an object, for as long as the object lives.

While one thread works a value out, the others wait for it. A failure is not kept. A function of
plain values, such as a release, has no object to keep its results on, and uses `functools.lru_cache`.
"""

from __future__ import annotations

import functools
import threading
from typing import Any, Callable, Generic, TypeVar, cast

_T = TypeVar("_T")
_Function = TypeVar("_Function", bound=Callable[..., Any])
_PENDING = object()


class _Slot:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.value: Any = _PENDING


def memoized(function: _Function) -> _Function:
    """Keeps each result on the first argument. The others must be positional and hashable."""

    @functools.wraps(function)
    def remembering(owner: object, *arguments: Any) -> Any:
        slots = vars(owner).setdefault("_memoized", {})
        key = (function, *arguments)
        slot = slots.get(key) or slots.setdefault(key, _Slot())
        with slot.lock:
            if slot.value is _PENDING:
                slot.value = function(owner, *arguments)
        return slot.value

    return cast(_Function, remembering)


class memoized_property(Generic[_T]):
    """Like `functools.cached_property`, whose lock is shared by all objects, and gone from Python 3.12."""

    def __init__(self, method: Callable[[Any], _T]) -> None:
        self._name = method.__name__
        self._method = memoized(method)

    def __get__(self, owner: object, _: object = None) -> _T:
        value = vars(owner)[self._name] = self._method(owner)  # later reads are plain attribute reads
        return value
