"""Adds a profile's events up. Each format's reader hands over every event once, and no derived one."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import DefaultDict, Dict, Iterable, List, NamedTuple, Optional, Sequence, Set, Tuple, Union

from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import ENGINE_OP
from tftrt_board.model.profile import EngineEvent, Gpu, Kernel, OpTime, Profile, ProfileFormat
from tftrt_board.readers.profiles.names import MEMSET, EngineSpan, OpName

# Ops that wait, for a tensor or for other ops, whose own events hold the work.
_WAITING = frozenset(
    {"_Recv", "_HostRecv", "RecvTensor", "PartitionedCall", "StatefulPartitionedCall", "RemoteCall"}
    | {prefix + op for prefix in ("", "Stateless") for op in ("While", "If", "Case")}
)
_MAX_US = 1e18

Interval = Tuple[float, float]  # start and duration
HostEvent = Tuple[float, float, Union[OpName, EngineSpan]]


class GpuWork(NamedTuple):
    """What a GPU event did."""

    kernel: str
    op: Optional[OpName]
    transfer: Optional[str]  # from `transfer_kind`


def checked_us(duration: float) -> float:
    if not 0 <= duration < _MAX_US:
        raise InputError(f"the profile is damaged: an event lasts {duration} µs")
    return duration


class Tally:
    def __init__(self) -> None:
        self._ops: Dict[str, OpTime] = {}
        self._kernels: DefaultDict[Tuple[str, Optional[str]], float] = defaultdict(float)
        self._copies: DefaultDict[str, float] = defaultdict(float)
        self._gpus: Dict[str, Gpu] = {}
        self._on_gpu: Set[str] = set()
        self._engine_events: DefaultDict[Tuple[str, Optional[str]], List[float]] = defaultdict(list)

    def add_gpu(self, name: str, events: Dict[GpuWork, List[Interval]]) -> None:
        """All of one GPU's streams. The time between two calls of this does not count as idle."""
        kernels: List[Interval] = []
        transfers: List[Interval] = []
        for work, intervals in events.items():
            self._add_gpu_work(work, sum(checked_us(duration) for _, duration in intervals))
            (transfers if work.transfer else kernels).extend(intervals)
        if kernels:
            span, idle = _span_and_idle(kernels, transfers)
            before = self._gpus.get(name, Gpu(name, 0.0, 0.0))
            self._gpus[name] = Gpu(name, before.span_us + span, before.idle_us + idle)

    def add_thread(self, name: str, events: List[HostEvent]) -> None:
        """One host thread. Its events nest, so an op's time leaves out the ops that ran inside it."""
        drives_gpu = name.startswith("tf_gpu_private")
        events.sort(key=lambda event: (event[0], -event[1], isinstance(event[2], EngineSpan)))
        enclosing: List[Tuple[float, Union[OpName, EngineSpan]]] = []
        for start, duration, activity in events:
            # Half a nanosecond: rounding must not put an event inside the one just before it.
            while enclosing and enclosing[-1][0] < start + duration - 0.0005:
                enclosing.pop()
            if isinstance(activity, EngineSpan):
                self.add_engine_span(activity, duration, [outer for _, outer in enclosing[-4:]])
            else:
                self.add_host_op(activity, duration, drives_gpu)
                parent = enclosing[-1][1] if enclosing else None
                if isinstance(parent, OpName):
                    self._add_host_time(parent, -duration, drives_gpu)
            enclosing.append((start + duration, activity))

    def add_host_op(self, op: OpName, duration: float, drives_gpu: bool) -> None:
        self._op(op).calls += 1
        self._add_host_time(op, checked_us(duration), drives_gpu)

    def add_engine_span(
        self, span: EngineSpan, duration: float, enclosing: Sequence[Union[OpName, EngineSpan]] = ()
    ) -> None:
        # Calibration runs the native segment too, and that is no fallback.
        if EngineSpan("calibration") not in enclosing:
            engines = [op.node for op in enclosing if isinstance(op, OpName) and op.type == ENGINE_OP]
            self._engine_events[span.kind, engines[-1] if engines else None].append(checked_us(duration))

    def profile(self, path: str, format: ProfileFormat) -> Optional[Profile]:
        """None if no op, kernel or copy was seen."""
        if not (self._ops or self._kernels or self._copies or self._engine_events):
            return None
        profile = Profile(
            path,
            format,
            self._ops,
            [Kernel(name, op, us) for (name, op), us in self._kernels.items()],
            dict(self._copies),
            sorted(self._gpus.values()),
            [EngineEvent(*key, len(times), sum(times)) for key, times in self._engine_events.items()],
        )
        self._separate_launches(profile)
        return profile

    def _op(self, op: OpName) -> OpTime:
        if op.node not in self._ops:
            self._ops[op.node] = OpTime(op.type)
        return self._ops[op.node]

    def _add_host_time(self, op: OpName, us: float, drives_gpu: bool) -> None:
        if drives_gpu:
            self._ops[op.node].launch_us += us
        elif op.type not in _WAITING:
            self._ops[op.node].cpu_us += us

    def _add_gpu_work(self, work: GpuWork, us: float) -> None:
        node = work.op.node if work.op else None
        if node:
            self._on_gpu.add(node)
        if work.transfer is None:
            self._kernels[work.kernel, node] += us
            if work.op:
                self._op(work.op).kernel_us += us
        elif work.transfer != MEMSET:
            self._copies[work.transfer] += us

    def _separate_launches(self, profile: Profile) -> None:
        """Only now is it known which host events merely started work on a GPU."""
        # An engine proves a GPU. With no kernel traced, nothing tells a CPU op from a launch, unless the
        # format names each op's device.
        untraced_gpu = (
            profile.shows_engines and not profile.kernels and profile.format in ("XPlane", "trace JSON")
        )
        for name, op in profile.ops.items():
            seen_on_gpu = name in self._on_gpu or (op.launch_us > 0 and name != "_SOURCE")
            if untraced_gpu or seen_on_gpu or op.type == ENGINE_OP:
                op.launch_us, op.cpu_us = op.launch_us + op.cpu_us, 0.0
            op.cpu_us, op.launch_us = max(op.cpu_us, 0.0), max(op.launch_us, 0.0)


def _span_and_idle(kernels: List[Interval], transfers: Iterable[Interval]) -> Tuple[float, float]:
    first = min(kernels)[0]
    last = max(start + duration for start, duration in kernels)
    idle, busy_until = 0.0, first
    for start, duration in sorted([*kernels, *transfers]):
        if start > last:
            break
        if start > busy_until:
            idle += start - busy_until
        if start + duration > busy_until:
            busy_until = start + duration
    if not math.isfinite(last - first):
        raise InputError("the profile is damaged: an event has no finite start time")
    return last - first, idle
