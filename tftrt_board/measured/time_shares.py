"""The measured time of a graph's ops.

A profile times an engine only as a whole, so that time is divided among the engine's ops as an estimate.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import DefaultDict, Dict, List, Literal, Mapping, NamedTuple, Optional, Sequence, Tuple

from tftrt_board.graph.facts import GraphFacts
from tftrt_board.graph.work import Work
from tftrt_board.measured.engine_layers.described import built_layers
from tftrt_board.measured.timing import Timing, measure
from tftrt_board.model.graph import Op
from tftrt_board.model.memo import memoized_property
from tftrt_board.model.run import Run
from tftrt_board.model.wording import duration

Yardstick = Literal["layer times", "FLOPs", "op count"]


class DividedEngine(NamedTuple):
    by: Yardstick
    op_us: Dict[str, float]  # has every op of the engine, and adds up to the engine's own time


class TimeShare(NamedTuple):
    us: float
    is_estimate: bool  # it has a part of some engine's time, which was measured only as a whole

    def __str__(self) -> str:
        return f"≈ {duration(self.us)} (estimated)" if self.is_estimate else duration(self.us)


class MeasuredTime:
    def __init__(self, facts: GraphFacts) -> None:
        self._facts = facts

    @memoized_property
    def timing(self) -> Optional[Timing]:
        return measure(self._facts.run)

    @memoized_property
    def divided_engines(self) -> Dict[str, DividedEngine]:
        """Each engine's time in TensorRT, divided among its ops. Ops that fell back have their own times."""
        own_us: DefaultDict[str, float] = defaultdict(float)
        for row in self.timing.ops if self.timing else ():
            if row.place == "engine" and row.engine and row.us:
                own_us[row.engine] += row.us
        graph = self._facts.graph
        layer_ms = _layer_ms_by_op(self._facts.run) if own_us else {}
        divided = {}
        for name, us in own_us.items():
            members = graph.engines[name].members
            ops = [member for member in members if not graph.ops[member].is_plumbing] or members
            by, weights = _weights(ops, layer_ms, self._facts.work)
            whole = sum(weights)
            divided[name] = DividedEngine(by, {op: us * weight / whole for op, weight in zip(ops, weights)})
        return divided

    def share_of(self, nodes: Sequence[Op]) -> Optional[TimeShare]:
        if self.timing is None:
            return None
        us = sum(self.timing.op_us.get(op.id, 0.0) for op in nodes)
        engines = self.divided_engines
        divided = [op for op in nodes if op.engine in engines and op.id in engines[op.engine].op_us]
        us += sum(engines[str(op.engine)].op_us[op.id] for op in divided)
        ops_here = Counter(str(op.engine) for op in divided)
        is_estimate = any(count < len(engines[name].op_us) for name, count in ops_here.items())
        return TimeShare(us, is_estimate) if us else None

    def exact_us(self, nodes: Sequence[Op]) -> Optional[float]:
        """The nodes' measured time. None if they have none, or if part of it is an estimate."""
        share = self.share_of(nodes)
        return share.us if share and not share.is_estimate else None


def _weights(ops: Sequence[str], layer_ms: Mapping[str, float], work: Work) -> Tuple[Yardstick, List[float]]:
    times = [layer_ms.get(op, 0.0) for op in ops]
    if any(times):
        return "layer times", times
    flops = [float(work.flops.get(op, 0)) for op in ops]
    if any(flops) and work.unknown_ids.isdisjoint(ops):
        return "FLOPs", flops
    return "op count", [1.0] * len(ops)


def _layer_ms_by_op(run: Run) -> Dict[str, float]:
    """Each op's time by the layer exports. A fused layer's time is split equally among its ops."""
    times: DefaultDict[str, float] = defaultdict(float)
    for layer in built_layers(run):
        for op in layer.ops:
            times[op] += max(layer.layer.average_ms or 0.0, 0.0) / len(layer.ops)
    return times
