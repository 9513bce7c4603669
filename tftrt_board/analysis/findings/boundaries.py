"""Findings about the places where data passes between TensorRT and TensorFlow."""

from __future__ import annotations

import math
from typing import Dict, Iterator, List, Optional, Set, Tuple

from tftrt_board.analysis.findings import snippets
from tftrt_board.analysis.findings.case import Case, ids, names
from tftrt_board.analysis.findings.placement import best_fixes, describe_fix
from tftrt_board.analysis.reasons import DROPPED
from tftrt_board.analysis.wording import plural, tally
from tftrt_board.model.graph import Engine, Op, Tensor
from tftrt_board.model.limits import describe_bytes
from tftrt_board.model.run import Change, Finding

_FRAGMENTED_FROM = 4  # engines on one path
_LARGER_MINIMUM = 10
_WIDTHS = {"float32": 4, "int32": 4, "float16": 2, "int8": 1, "uint8": 1, "bool": 1}


def _crossings(case: Case) -> Iterator[Tuple[Tensor, Op, Engine]]:
    """Each tensor that passes between an engine and a native node, with both."""
    ops = case.graph.ops
    for engine in case.engines:
        for tensor in engine.inputs:
            if ops[tensor.op].engine is None:
                yield tensor, ops[tensor.op], engine
    for op in case.native:
        for tensor in op.inputs:
            source = ops[tensor.op].engine
            if source is not None:
                yield tensor, op, case.graph.engines[source]


def _crossing_bytes(case: Case) -> str:
    tensors = {
        tensor for tensor, neighbour, _ in _crossings(case) if neighbour.type not in ("Const", "Placeholder")
    }
    specs = [case.spec(tensor) for tensor in tensors]
    sizes = [
        _WIDTHS[spec.dtype] * abs(math.prod(spec.shape))  # an unknown batch counts as one
        for spec in specs
        if spec.dtype in _WIDTHS and spec.shape is not None and all(dim >= 0 for dim in spec.shape[1:])
    ]
    crossing = f"{plural(len(specs), 'tensor')} cross between TensorRT and TensorFlow"
    if not sizes:
        return f"{crossing}; their sizes are unknown without an input shape."
    per_example = " for each example" if any(spec.shape and spec.shape[0] < 0 for spec in specs) else ""
    unknown = f", and {len(specs) - len(sizes):,} of unknown size" if len(sizes) < len(specs) else ""
    return f"{crossing}: {describe_bytes(sum(sizes))}{per_example}{unknown}."


def _splitters(case: Case) -> List[Op]:
    """One refused op of each type in each gap between two engines of the longest path."""
    by_gap: Dict[Tuple[int, str], Op] = {}
    for op in (case.graph.ops[op_id] for op_id in case.flow.longest_path):
        stage = case.flow.stages[op.id]
        is_refused = op.engine is None and not op.is_plumbing and case.code_of(op.id) not in DROPPED
        if is_refused and 0 < stage < case.flow.path_engines:
            by_gap.setdefault((stage, op.type), op)
    return list(by_gap.values())


def fragmented(case: Case) -> Optional[Finding]:
    flow = case.flow
    if flow.path_engines < _FRAGMENTED_FROM:
        return None
    splitters = _splitters(case)
    types = {op.type for op in splitters}
    causes = (
        f" The op types that cause the most splits: {tally(op.type for op in splitters)}."
        if splitters
        else ""
    )
    fixes = best_fixes(case, types)
    remedy = [
        "Replace or remove the ops that split it, so that its engines merge.",
        *map(describe_fix, fixes),
    ]
    fewer = case.predict(Change(_LARGER_MINIMUM))
    helps = fewer is not None and 0 < fewer.engines < case.counts.engine_count
    if helps or not case.can_predict:
        remedy.append(
            f"A larger minimum_segment_size drops the smallest engines{f': {fewer}' if fewer else ''}."
        )
    if splitters and all(case.code_of(op.id) == "denylisted" for op in splitters):
        remedy[0], snippet = (
            "Take these ops off the denylist, if nothing else needs that.",
            "unset TF_TRT_OP_DENYLIST",
        )
    else:
        snippet = (
            snippets.conversion(case, minimum_segment_size=_LARGER_MINIMUM)
            if helps or not case.can_predict
            else ""
        )
    return Finding(
        "fragmented",
        "warning",
        f"One path runs through {flow.path_engines} engines"
        + (f", split by {tally(op.type for op in splitters)}" if len(types) == 1 else ""),
        f"The longest path runs through {flow.path_engines} engines, and switches between TensorRT and "
        "TensorFlow "
        f"{flow.switches} times. Each switch costs a launch and prevents fusion.{causes} "
        f"{_crossing_bytes(case)}",
        " ".join(remedy),
        "graph",
        snippet or None,
        ops=ids(op for op in case.native if op.type in types and case.code_of(op.id) not in DROPPED),
        quotes=case.support(splitters)[1],
        # A rough weight: it should lead only where no single cause is known to cost more.
        cost=min(0.002 * flow.switches, 0.3),
        change=fixes[0].change if fixes else fewer.change if fewer and helps else None,
    )


def engines_in_loop(case: Case) -> Optional[Finding]:
    looped = [engine for engine in case.engines if not case.flow.in_loop.isdisjoint(engine.members)]
    if not looped:
        return None
    sizes = sorted(len(engine.members) for engine in looped)
    minimum = max(_LARGER_MINIMUM, sizes[len(sizes) // 2] + 1)
    outcome = case.predict(Change(minimum))
    return Finding(
        "engines_in_loop",
        "warning",
        f"{plural(len(looped), 'engine')} {'is' if len(looped) == 1 else 'are'} inside a loop",
        f"{plural(len(looped), 'engine')} of up to {plural(sizes[-1], 'node')} will be launched on every "
        "iteration "
        "of a loop. A small engine can cost more than the ops that it replaces, and is built again if "
        "its input "
        "shape changes between iterations.",
        "Raise minimum_segment_size above their size, and measure."
        + (f" With {minimum}: {outcome}." if outcome else ""),
        "graph",
        snippets.conversion(case, minimum_segment_size=minimum),
        engines=names(looped),
        cost=min(0.004 * len(looped), 0.3),
        change=outcome and outcome.change,
    )


def host_copies(case: Case) -> Optional[Finding]:
    crossings = [
        (tensor, neighbour, engine)
        for tensor, neighbour, engine in _crossings(case)
        if not neighbour.is_plumbing
        and ("cpu" in neighbour.device.lower() or case.spec(tensor).dtype == "int32")
    ]
    if not crossings:
        return None
    tensors: Set[Tensor] = {tensor for tensor, _, _ in crossings}
    neighbours = list(dict.fromkeys(neighbour for _, neighbour, _ in crossings))
    on_cpu = sum("cpu" in op.device.lower() for op in neighbours)
    why = "Ops that are placed on the CPU border on engines." if on_cpu else ""
    if on_cpu < len(neighbours):
        why += " TensorFlow keeps most int32 tensors in host memory, while an engine needs them on the GPU."
    return Finding(
        "host_copies",
        "info",
        f"{plural(len(tensors), 'tensor')} at an engine's edge {'is' if len(tensors) == 1 else 'are'} "
        "likely copied to or from the host",
        f"{why.strip()} The native ops at those edges: {tally(op.type for op in neighbours)}. Other edges "
        "copy nothing.",
        "A profile shows whether the copies matter. Fixed input shapes let Grappler fold most int32 "
        "shape arithmetic away.",
        "inferred",
        ops=ids(neighbours),
        engines=list(dict.fromkeys(engine.name for _, _, engine in crossings)),
        cost=min(0.001 * len(tensors), 0.05),
    )
