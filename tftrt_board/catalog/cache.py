"""A bounded cache in which one thread builds a value while the others wait for it."""

from __future__ import annotations

import threading
from collections import OrderedDict
from concurrent.futures import Future
from typing import Any, Callable, Dict, Hashable, Tuple, TypeVar, cast

_T = TypeVar("_T")

# A model, its original and its analysis must fit together, however large they are.
_ALWAYS_KEPT = 4


class Cache:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._lock = threading.Lock()
        self._entries: OrderedDict[Hashable, Tuple[Any, int]] = OrderedDict()
        self._in_flight: Dict[Hashable, Future[Any]] = {}
        self.weight = 0

    def get(self, key: Hashable, build: Callable[[], _T], weigh: Callable[[_T], int]) -> _T:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return cast(_T, self._entries[key][0])
            is_builder = key not in self._in_flight
            future = self._in_flight.setdefault(key, Future())
        if is_builder:
            try:
                value = build()
                self._store(key, value, weigh(value))
                future.set_result(value)
            except BaseException as error:
                future.set_exception(error)
            finally:
                with self._lock:
                    del self._in_flight[key]
        return cast(_T, future.result())

    def _store(self, key: Hashable, value: Any, weight: int) -> None:
        with self._lock:
            self._entries[key] = (value, weight)
            self.weight += weight
            while self.weight > self._capacity and len(self._entries) > _ALWAYS_KEPT:
                self.weight -= self._entries.popitem(last=False)[1][1]
