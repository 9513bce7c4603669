"""Time a call, with the first one apart because it builds the engines."""

from __future__ import annotations

import statistics
import time
from typing import Any, Callable, Mapping

from tftrt_board.model.errors import InputError
from tftrt_board.model.run import Measurement


def measure_latency(label: str, call: Callable[[], Any], calls: int) -> Measurement:
    if not callable(call):
        raise InputError("measure() takes a function to call, such as `lambda: model(batch)`")
    if calls < 1:
        raise InputError("measure() needs at least one warm call")
    first, *warm = (_milliseconds(call) for _ in range(1 + calls))
    return Measurement(label, first, statistics.median(warm), calls)


def _milliseconds(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    _wait_for(call())
    return (time.perf_counter() - start) * 1000


def _wait_for(result: Any) -> None:
    """A GPU call returns once its work is queued. Fetching each tensor waits for that work."""
    if hasattr(result, "numpy"):
        result.numpy()
    elif isinstance(result, Mapping):
        _wait_for(list(result.values()))
    elif isinstance(result, (list, tuple)):
        for part in result:
            _wait_for(part)
    elif hasattr(result, "dense_shape"):  # a SparseTensor or IndexedSlices
        _wait_for(result.values)
