"""Findings about the places where data passes between TensorRT and TensorFlow."""

from __future__ import annotations

import math
from collections import Counter
from typing import Dict, Iterator, List, Optional, Set, Tuple

from tftrt_board.advice.findings.context import FRAGMENTED_FROM, CheckContext, ids
from tftrt_board.advice.findings.outcomes import PlanContext, after_the_plan, best_fixes, planned
from tftrt_board.advice.op_remedies import op_advice
from tftrt_board.converter.reasons import DROPPED
from tftrt_board.graph.shapes import shapes_behind
from tftrt_board.graph.shapes.dims import batch_power, size_per_example
from tftrt_board.model.graph import Engine, Op, Tensor
from tftrt_board.model.limits import describe_bytes
from tftrt_board.model.run import Finding
from tftrt_board.model.settings import Change
from tftrt_board.model.wording import plural, tally

_SOURCES = ("Const", "Placeholder")  # no op of TensorFlow's runs before an engine reads these
_WIDTHS = {"float32": 4, "int32": 4, "float16": 2, "int8": 1, "uint8": 1, "bool": 1}


def _crossings(context: CheckContext) -> Iterator[Tuple[Tensor, Op, Engine]]:
    """Each tensor that passes between an engine and a native node, with both."""
    ops = context.graph.ops
    for engine in context.engines:
        for tensor in engine.inputs:
            if ops[tensor.op].engine is None:
                yield tensor, ops[tensor.op], engine
    for op in context.native:
        for tensor in op.inputs:
            source = ops[tensor.op].engine
            if source is not None:
                yield tensor, op, context.graph.engines[source]


def _crossing_bytes(context: CheckContext) -> str:
    shapes = shapes_behind(context.specs, context.graph)
    tensors = {tensor for tensor, neighbour, _ in _crossings(context) if neighbour.type not in _SOURCES}
    sizes, is_per_example = [], False
    for tensor in tensors:
        dims = shapes.info(tensor).best.shape
        factors = [_WIDTHS.get(shapes.dtype(tensor) or ""), *map(size_per_example, dims or ())]
        if dims is not None and None not in factors:
            sizes.append(math.prod(factor or 0 for factor in factors))
            is_per_example |= any(map(batch_power, dims))
    crossing = f"{plural(len(tensors), 'tensor')} cross between TensorRT and TensorFlow"
    if not sizes:
        return f"{crossing}; their sizes are unknown without an input shape."
    size = describe_bytes(sum(sizes))
    if is_per_example:
        size += " for each example"
    if len(sizes) < len(tensors):
        return f"{crossing}. The {len(sizes):,} of known size hold {size}."
    return f"{crossing}: {size}."


def _splitters(context: CheckContext) -> List[Op]:
    """One refused op of each type in each gap between two engines of the longest path."""
    by_gap: Dict[Tuple[int, str], Op] = {}
    for op in (context.graph.ops[op_id] for op_id in context.flow.longest_path):
        stage = context.flow.stages[op.id]
        is_refused = op.engine is None and not op.is_plumbing and context.code_of(op.id) not in DROPPED
        if is_refused and 0 < stage < context.flow.path_engines:
            by_gap.setdefault((stage, op.type), op)
    return list(by_gap.values())


def fragmented(context: PlanContext) -> Optional[Finding]:
    engines, switches = context.flow.path_engines, context.flow.switches
    if engines < FRAGMENTED_FROM:
        return None
    splitters = _splitters(context)
    types, counted = {op.type for op in splitters}, tally(op.type for op in splitters)
    causes = f" The op types that cause the most splits: {counted}." if splitters else ""
    remedy, change = _defragmenting(context, splitters)
    return Finding(
        "fragmented",
        "warning",
        f"One path runs through {engines} engines" + (f", split by {counted}" if len(types) == 1 else ""),
        f"The longest path runs through {engines} engines, and switches between TensorRT and TensorFlow "
        f"{switches} times. Each switch costs a launch and prevents fusion.{causes} "
        + _crossing_bytes(context),
        remedy,
        "graph",
        ops=ids(op for op in context.native if op.type in types and context.code_of(op.id) not in DROPPED),
        quotes=context.support(splitters)[1],
        # A rough weight: it should lead only where no single cause is known to cost more.
        cost=min(0.002 * switches, 0.3),
        change=change,
    )


def _defragmenting(context: PlanContext, splitters: List[Op]) -> Tuple[str, Optional[Change]]:
    """The remedy, and the what-if that it quotes."""
    outcome, prediction = planned(context), after_the_plan(context)
    reasons = prediction.native_reasons if prediction else context.reasons
    remaining = [op for op in splitters if op.id in reasons and reasons[op.id].code not in DROPPED]
    if outcome and (not remaining or outcome.engines < FRAGMENTED_FROM):
        return f"Follow the plan. {outcome}", outcome.change
    if not remaining:
        return "Replace or remove the ops that split it, so that its engines merge.", None
    commonest_type = Counter(op.type for op in remaining).most_common(1)[0][0]
    worst = next(op for op in remaining if op.type == commonest_type)
    fixes = best_fixes(context, {op.type for op in remaining})[:1]
    reason = reasons[worst.id]._replace(rewrite=context.reasons[worst.id].rewrite)  # a prediction has none
    sentences = [
        f"{'After the plan, ' if outcome else ''}{worst.type} splits it most often.",
        op_advice(worst, reason, context.run),
        *map(str, fixes),
    ]
    return " ".join(sentences), fixes[0].change if fixes else None


def host_copies(context: CheckContext) -> Optional[Finding]:
    crossings = [
        (tensor, neighbour, engine)
        for tensor, neighbour, engine in _crossings(context)
        if not neighbour.is_plumbing
        and ("cpu" in neighbour.device.lower() or context.spec(tensor).dtype == "int32")
    ]
    if not crossings:
        return None
    tensors: Set[Tensor] = {tensor for tensor, _, _ in crossings}
    neighbours = list(dict.fromkeys(neighbour for _, neighbour, _ in crossings))
    on_cpu = sum("cpu" in op.device.lower() for op in neighbours)
    why = "Ops that are placed on the CPU border on engines." if on_cpu else ""
    if on_cpu < len(neighbours):
        why += " TensorFlow keeps most int32 tensors in host memory, while an engine needs them on the GPU."
    remedy = "A profile shows whether the copies matter."
    if any(op.type == "Shape" for op in context.graph.ops.values()):
        remedy += " With fixed input shapes, the batch included, Grappler folds arithmetic on shapes away."
    return Finding(
        "host_copies",
        "info",
        f"{plural(len(tensors), 'tensor')} at an engine's edge {'is' if len(tensors) == 1 else 'are'} "
        "likely copied to or from the host",
        f"{why.strip()} The native ops at those edges: {tally(op.type for op in neighbours)}. Other edges "
        "copy nothing.",
        remedy,
        "inferred",
        ops=ids(neighbours),
        engines=list(dict.fromkeys(engine.name for _, _, engine in crossings)),
        cost=min(0.001 * len(tensors), 0.05),
    )
