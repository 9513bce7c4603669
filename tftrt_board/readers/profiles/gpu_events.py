"""One GPU's events, in columns: a profile has millions."""

from __future__ import annotations

import math
import operator
from collections import defaultdict
from typing import DefaultDict, Iterable, List, NamedTuple, Optional, Tuple

from tftrt_board.model.errors import InputError
from tftrt_board.readers.profiles.names import OpName

_MAX_US = 1e18


class GpuWork(NamedTuple):
    """What a GPU event did."""

    kernel: str
    op: Optional[OpName]
    transfer: Optional[str]  # from `transfer_kind`


class Intervals:
    def __init__(self) -> None:
        self.starts: List[float] = []
        self.durations: List[float] = []

    def add(self, start: float, duration: float) -> None:
        self.starts.append(start)
        self.durations.append(duration)

    def ends(self) -> Iterable[float]:
        return map(operator.add, self.starts, self.durations)

    def total_us(self) -> float:
        if not math.isfinite(sum(self.starts)):
            raise InputError("the profile is damaged: an event has no finite start time")
        checked_us(min(self.durations))
        return checked_us(sum(self.durations))


GpuEvents = DefaultDict[GpuWork, Intervals]


def no_gpu_events() -> GpuEvents:
    return defaultdict(Intervals)


def checked_us(duration: float) -> float:
    if not 0 <= duration < _MAX_US:
        raise InputError(f"the profile is damaged: an event lasts {duration} µs")
    return duration


def span_and_idle(events: GpuEvents) -> Optional[Tuple[float, float]]:
    """The time from the first kernel's start to the last one's end, and how much of it had no event."""
    kernels = [intervals for work, intervals in events.items() if work.transfer is None]
    if not kernels:
        return None
    first = min(min(intervals.starts) for intervals in kernels)
    last = max(max(intervals.ends()) for intervals in kernels)
    starts = sorted(start for intervals in events.values() for start in intervals.starts)
    ends = sorted(end for intervals in events.values() for end in intervals.ends())
    # Nothing runs between the nth end and the next start, since by then as many have ended as began.
    gaps = (start - end for end, start in zip(ends, starts[1:]) if first <= end < start <= last)
    return last - first, sum(gaps, 0.0)
