"""A profile times an engine only as a whole. This divides that time among its ops, as an estimate."""

from __future__ import annotations

from collections import defaultdict
from typing import DefaultDict, Dict, List, Literal, Mapping, NamedTuple, Sequence, Tuple

from tftrt_board.advice.analysis import Analysis
from tftrt_board.measured.engine_layers.described import built_layers
from tftrt_board.model.memo import memoized

Yardstick = Literal["layer times", "FLOPs", "op count"]


class DividedEngine(NamedTuple):
    by: Yardstick
    op_us: Dict[str, float]  # has every op of the engine, and adds up to the engine's own time


@memoized
def divided_engines(analysis: Analysis) -> Dict[str, DividedEngine]:
    """Those that took time in TensorRT. Ops that fell back to TensorFlow have measured times of their own."""
    own_us: DefaultDict[str, float] = defaultdict(float)
    for row in analysis.timing.ops if analysis.timing else ():
        if row.place == "engine" and row.engine and row.us:
            own_us[row.engine] += row.us
    layer_ms = _layer_ms_by_op(analysis) if own_us else {}
    divided = {}
    for name, us in own_us.items():
        members = analysis.graph.engines[name].members
        ops = [member for member in members if not analysis.graph.ops[member].is_plumbing] or members
        by, weights = _weights(analysis, ops, layer_ms)
        whole = sum(weights)
        divided[name] = DividedEngine(by, {op: us * weight / whole for op, weight in zip(ops, weights)})
    return divided


def _weights(
    analysis: Analysis, ops: Sequence[str], layer_ms: Mapping[str, float]
) -> Tuple[Yardstick, List[float]]:
    times = [layer_ms.get(op, 0.0) for op in ops]
    if any(times):
        return "layer times", times
    flops = [float(analysis.work.flops.get(op, 0)) for op in ops]
    if any(flops) and analysis.work.unknown_ids.isdisjoint(ops):
        return "FLOPs", flops
    return "op count", [1.0] * len(ops)


def _layer_ms_by_op(analysis: Analysis) -> Dict[str, float]:
    """The ops that TensorRT fused into a layer have equal parts of it."""
    times: DefaultDict[str, float] = defaultdict(float)
    for layer in built_layers(analysis.run):
        for op in layer.ops:
            times[op] += max(layer.layer.average_ms or 0.0, 0.0) / len(layer.ops)
    return times
