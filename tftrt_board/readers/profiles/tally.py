"""Adds a profile's events up. Each format's reader hands over every event once, and no derived one."""

from __future__ import annotations

from collections import defaultdict
from typing import Any, DefaultDict, Dict, List, Mapping, Optional, Sequence, Set, Tuple, Union

from tftrt_board.model.graph import ENGINE_OP
from tftrt_board.model.profile import EngineEvent, Gpu, Kernel, OpTime, Profile, ProfileFormat
from tftrt_board.readers.profiles.gpu_events import GpuEvents, GpuWork, checked_us, span_and_idle
from tftrt_board.readers.profiles.names import MEMSET, EngineSpan, OpName

# Ops that wait, for a tensor or for other ops, whose own events hold the work.
_WAITING = frozenset(
    {"_Recv", "_HostRecv", "RecvTensor", "PartitionedCall", "StatefulPartitionedCall", "RemoteCall"}
    | {prefix + op for prefix in ("", "Stateless") for op in ("While", "If", "Case")}
)
_ROUNDING_US = 0.0005  # an inner event may seem to end this much after the one around it
_SPAN_DEPTH = 4  # how far out an engine's span looks for its op

Activity = Union[OpName, EngineSpan]
# Start, duration and the key of what ran. The garbage collector passes over tuples of plain values.
HostEvent = Tuple[float, float, Any]


class Tally:
    def __init__(self) -> None:
        self._ops: Dict[str, OpTime] = {}
        self._kernels: DefaultDict[Tuple[str, Optional[str]], float] = defaultdict(float)
        self._copies: DefaultDict[str, float] = defaultdict(float)
        self._gpus: Dict[str, Gpu] = {}
        self._on_gpu: Set[str] = set()
        self._engine_events: DefaultDict[Tuple[str, Optional[str]], List[float]] = defaultdict(list)

    def add_gpu(self, name: str, events: GpuEvents) -> None:
        """All of one GPU's streams. The time between two calls of this does not count as idle."""
        for work, intervals in events.items():
            self._add_gpu_work(work, intervals.total_us())
        if times := span_and_idle(events):
            before = self._gpus.get(name, Gpu(name, 0.0, 0.0))
            self._gpus[name] = Gpu(name, before.span_us + times[0], before.idle_us + times[1])

    def add_thread(self, name: str, events: List[HostEvent], activities: Mapping[Any, Activity]) -> None:
        """One host thread. Its events nest, so an op's time leaves out the ops that ran inside it."""
        events.sort(key=lambda event: (event[0], -event[1]))
        own_times: DefaultDict[OpName, List[float]] = defaultdict(list)
        enclosing: List[Tuple[float, Activity]] = []
        for start, duration, key in events:
            activity, end = activities[key], start + checked_us(duration)
            while enclosing and enclosing[-1][0] < end - _ROUNDING_US:
                enclosing.pop()
            if isinstance(activity, EngineSpan):
                self.add_engine_span(activity, duration, [outer for _, outer in enclosing[-_SPAN_DEPTH:]])
            else:
                if enclosing and isinstance(parent := enclosing[-1][1], OpName):
                    own_times[parent][-1] -= duration
                own_times[activity].append(duration)
            enclosing.append((end, activity))
        for op, times in own_times.items():
            self.add_host_op(op, max(sum(times), 0.0), name.startswith("tf_gpu_private"), len(times))

    def add_host_op(self, op: OpName, us: float, drives_gpu: bool, calls: int = 1) -> None:
        time = self._op(op)
        time.calls += calls
        if op.type in _WAITING:
            return
        if drives_gpu:
            time.launch_us += checked_us(us)
        else:
            time.cpu_us += checked_us(us)

    def add_engine_span(self, span: EngineSpan, duration: float, enclosing: Sequence[Activity] = ()) -> None:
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
        """Counts a GPU op's host time as its launch. Which ops those are is known only at the end."""
        # An engine proves a GPU. With no kernel traced, nothing tells a CPU op from a launch, unless the
        # format names each op's device.
        untraced_gpu = (
            profile.shows_engines and not profile.kernels and profile.format in ("XPlane", "trace JSON")
        )
        for name, op in profile.ops.items():
            seen_on_gpu = name in self._on_gpu or (op.launch_us > 0 and name != "_SOURCE")
            if untraced_gpu or seen_on_gpu or op.type == ENGINE_OP:
                op.launch_us, op.cpu_us = op.launch_us + op.cpu_us, 0.0
