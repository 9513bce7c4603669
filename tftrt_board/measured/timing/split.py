"""Divides a profile's time among engines, native ops and copies."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Container, DefaultDict, Dict, Iterable, List, Literal, NamedTuple, Optional

from tftrt_board.measured.tensor_cores import uses_tensor_cores
from tftrt_board.measured.timing.matching import Matcher, computes
from tftrt_board.model.graph import ENGINE_OP, Engine, Graph, Op
from tftrt_board.model.memo import memoized_property
from tftrt_board.model.profile import EngineEvent, Profile
from tftrt_board.model.run import Run
from tftrt_board.model.wording import joined

# "launch": the GPU was used but not traced, so all that is known is how long the host took to start ops.
Basis = Literal["gpu", "cpu", "launch"]
# These name a kind of profile. A total is named by `time_words`, since any kind may have ops on the CPU.
BasisWords = Literal["GPU time", "CPU time", "host launch time"]
BASIS_WORDS: Dict[Basis, BasisWords] = {"gpu": "GPU time", "cpu": "CPU time", "launch": "host launch time"}
_KIND_WORDS: Dict[Basis, str] = {"gpu": "GPU", "launch": "host launch", "cpu": "CPU"}
# "segment": an op of an engine that TensorFlow ran, in the original model or as a fallback.
Place = Literal["engine", "segment", "native"]


def time_words(kinds: Container[Basis]) -> str:
    """The name of a sum of these kinds of time, as in: GPU and CPU time."""
    return f"{joined([word for kind, word in _KIND_WORDS.items() if kind in kinds]) or 'measured'} time"


class TimedOp(NamedTuple):
    name: str  # in the profile
    type: str
    place: Place
    op: Optional[str]  # an `Op.id`, if the graph has it
    engine: Optional[str]  # an `Engine.name`, if the graph has the engine
    us: float
    on_cpu: bool
    tensor_core_us: Optional[float]  # None if its kernels' names are not known


class Coverage(NamedTuple):
    """How much of the original model's time the conversion touches."""

    basis: Basis
    total_us: float
    in_engines_us: float
    folded_us: float  # in ops that the converted graph no longer has
    total_words: str

    @property
    def share(self) -> float:
        return min((self.in_engines_us + self.folded_us) / self.total_us, 1.0)

    @property
    def max_speedup(self) -> Optional[float]:
        """The speed-up if engines took no time at all. None if next to no time would be left."""
        return 1 / (1 - self.share) if self.share < 0.998 else None


@dataclass
class Timing:
    """The times in the converted model's profile, or in the original's if that is the only one."""

    profile: Profile
    of_original: bool
    basis: Basis
    ops: List[TimedOp]  # the slowest first
    engine_events: List[EngineEvent]  # with the graph's names for the engines
    engine_names: List[str]
    coverage: Optional[Coverage]

    @memoized_property
    def op_us(self) -> Dict[str, float]:
        times: DefaultDict[str, float] = defaultdict(float)
        for row in self.ops:
            if row.op:
                times[row.op] += row.us
        return dict(times)

    @memoized_property
    def engine_us(self) -> Dict[str, Optional[float]]:
        """Each engine's time, including its ops' where TensorFlow ran them. None if none is attributed."""
        times: DefaultDict[Optional[str], float] = defaultdict(float)
        for row in self.ops:
            times[row.engine] += row.us
        return {name: times[name] or None for name in self.engine_names}

    @memoized_property
    def unattributed_us(self) -> float:
        return sum((kernel.us for kernel in self.profile.kernels if kernel.op is None), 0.0)

    @memoized_property
    def total_us(self) -> float:
        return sum(row.us for row in self.ops) + self.unattributed_us + self.profile.copy_us

    @memoized_property
    def us_by_kind(self) -> Dict[Basis, float]:
        """The total, split by kind of time. Copies count as GPU time."""
        profile = self.profile
        launch_us = sum(op.launch_us for op in profile.ops.values()) if self.basis == "launch" else 0.0
        parts: Dict[Basis, float] = {
            "gpu": profile.kernel_us + profile.copy_us,
            "launch": launch_us,
            "cpu": profile.cpu_us,
        }
        return {kind: us for kind, us in parts.items() if us}

    @property
    def total_words(self) -> str:
        return time_words(self.us_by_kind)

    @memoized_property
    def tensor_core_share(self) -> Optional[float]:
        """The share of kernel time on Tensor Cores. None if the profile lacks the names of most kernels."""
        kernels, total = self.profile.kernels, self.profile.kernel_us
        if 2 * sum(kernel.us for kernel in kernels if kernel.name) <= total:
            return None
        return sum(kernel.us for kernel in kernels if uses_tensor_cores(kernel.name)) / total

    @memoized_property
    def calls(self) -> Optional[int]:
        """An estimate of how often the model was called: how often most ops outside loops ran."""
        ops = self.profile.ops.items()
        counts = Counter(
            op.calls for name, op in ops if op.calls and computes(op.type) and "while" not in name
        )
        return counts.most_common(1)[0][0] if counts else None

    def share_of(self, ops: Iterable[str] = (), engines: Iterable[str] = ()) -> float:
        """The share of all measured time that these ops and engines take, for ranking findings."""
        ops, engines = set(ops), set(engines)
        return self.share(sum(row.us for row in self.ops if row.op in ops or row.engine in engines))

    def share(self, us: float) -> float:
        return min(us / self.total_us, 1.0) if self.total_us else 0.0


def measure(run: Run) -> Optional[Timing]:
    profile = run.profile or run.original_profile
    if profile is None:
        return None
    matcher = Matcher(run.graph)
    ops = _timed_ops(profile, matcher)
    # A profile in which an engine's ops ran, and no engine did, is the original's however it was given.
    of_original = run.profile is None or (not profile.shows_engines and any(row.engine for row in ops))
    original = profile if of_original else run.original_profile
    return Timing(
        profile,
        of_original,
        _basis(profile),
        ops,
        [_renamed(event, matcher) for event in profile.engine_events],
        list(run.graph.engines) if run.graph else [],
        _coverage(original, matcher, run.original) if original and run.graph else None,
    )


def _basis(profile: Profile) -> Basis:
    if profile.kernels:
        return "gpu"
    return "launch" if any(op.launch_us for op in profile.ops.values()) else "cpu"


def _timed_ops(profile: Profile, matcher: Matcher) -> List[TimedOp]:
    by_launch = _basis(profile) == "launch"
    tensor_core_us: DefaultDict[Optional[str], float] = defaultdict(float)
    for kernel in profile.kernels:
        if kernel.name:
            tensor_core_us[kernel.op] += kernel.us if uses_tensor_cores(kernel.name) else 0.0
    rows = []
    for name, time in profile.ops.items():
        us = time.kernel_us + time.cpu_us + (time.launch_us if by_launch else 0.0)
        if us or time.type == ENGINE_OP:
            row = TimedOp(
                name, time.type, "native", None, None, us, time.cpu_us > 0, tensor_core_us.get(name)
            )
            rows.append(_placed(row, matcher.find(name)))
    return sorted(rows, key=lambda row: (-row.us, row.name))


def _placed(row: TimedOp, node: Op | Engine | None) -> TimedOp:
    if isinstance(node, Engine):
        return row._replace(place="engine", engine=node.name)
    if row.type == ENGINE_OP:
        return row._replace(place="engine")
    if node is None:
        return row
    # A Const may be both in an engine and outside it, so plumbing is no sign that a segment ran.
    if node.engine and not node.is_plumbing:
        return row._replace(place="segment", op=node.id, engine=node.engine)
    return row._replace(op=node.id)


def _renamed(event: EngineEvent, matcher: Matcher) -> EngineEvent:
    node = matcher.find(event.engine) if event.engine else None
    return event._replace(engine=node.name) if isinstance(node, Engine) else event


def _coverage(profile: Profile, converted: Matcher, original: Optional[Graph]) -> Optional[Coverage]:
    rows = [row for row in _timed_ops(profile, converted) if computes(row.type)]
    total = sum(row.us for row in rows) + sum(kernel.us for kernel in profile.kernels if kernel.op is None)
    before = Matcher(original)
    folded = sum(row.us for row in rows if row.op is None and before.find(row.name))
    in_engines = sum(row.us for row in rows if row.engine)
    basis = _basis(profile)
    words = time_words((basis, "cpu") if any(row.on_cpu for row in rows) else (basis,))
    return Coverage(basis, total, in_engines, folded, words) if total else None
