"""Which native ops `tftrt-board fix` is predicted to rewrite. It asks the rewriter's own rules."""

from __future__ import annotations

from typing import AbstractSet, Dict, Iterator, Mapping, Set, Tuple

from tftrt_board.converter.fixable.loops import is_random, loops_of
from tftrt_board.converter.sites import Sites
from tftrt_board.converter.version import tensorflow_release
from tftrt_board.graph.shapes import Shapes
from tftrt_board.model.graph import Graph, Op, Tensor
from tftrt_board.model.release import LAST_TENSORFLOW
from tftrt_board.model.run import Reason, Run
from tftrt_board.model.selection import NETWORK_OPS
from tftrt_board.rewriter.rules.table import (
    COMPILED_CALL,
    FIRST_TENSORFLOW,
    FOLDED_WEIGHTS,
    KNOWN_SIZE,
    UNROLLED_LOOP,
    Rewrite,
    has_rule,
)

_NO_SETTING_HELPS = ("no_converter", "unsupported_dtype", "unsupported_use", "control_flow", "jit_compiled")


def with_rewrites(
    reasons: Dict[str, Reason], run: Run, shapes: Shapes, selection: AbstractSet[str]
) -> Dict[str, Reason]:
    """`reasons`, with the rewrite added to the reason of each op that `fix` is predicted to rewrite.

    It keeps the ops of the `selection` native.
    """
    graph = shapes.graph
    stuck = {
        op_id: graph.ops[op_id]
        for op_id, reason in reasons.items()
        if reason.code in _NO_SETTING_HELPS and not graph.ops[op_id].is_plumbing and op_id not in selection
    }
    if run.recording.fix or not stuck:  # a second fix would leave the same ops as the first
        return reasons
    release = tensorflow_release(run)
    sites = Sites(shapes, release if release >= FIRST_TENSORFLOW else LAST_TENSORFLOW)
    rewrites = {op_id: rewrite for op_id, rewrite in _rewrites(stuck, graph, sites) if op_id in stuck}
    return {**reasons, **{op_id: _as_fixable(reasons[op_id], rewrite) for op_id, rewrite in rewrites.items()}}


def _as_fixable(reason: Reason, rewrite: Rewrite) -> Reason:
    explanation = f"{reason.explanation} `tftrt-board fix` is predicted to rewrite it."
    return reason._replace(explanation=explanation, rewrite=rewrite.name)


def _rewrites(stuck: Mapping[str, Op], graph: Graph, sites: Sites) -> Iterator[Tuple[str, Rewrite]]:
    loops = loops_of(sites.shapes)
    calls_of_xla = _calls_that_need_xla(graph) if any(op.call for op in stuck.values()) else set()
    for op in stuck.values():
        if op.id in loops.kept_whole or op.call in calls_of_xla or "CPU" in op.device.upper():
            continue
        if op.id in loops.unrolled_structure:
            yield op.id, UNROLLED_LOOP
        elif op.call:
            yield op.id, COMPILED_CALL
        elif _has_quantized_weights(op, sites):
            yield op.id, FOLDED_WEIGHTS
        elif sites.holds_known_sizes(Tensor(op.id, 0)):
            yield op.id, KNOWN_SIZE
        elif has_rule(op.type) and (match := sites.match(op)):
            yield from ((op_id, match.rewrite) for op_id in match.op_ids)


def _has_quantized_weights(op: Op, sites: Sites) -> bool:
    """Whether the op unpacks constant weights, or is a layer that reads them and so lacks constant ones."""
    makers = [sites.ops[sites.source(tensor).op] for tensor in op.inputs] if op.type in NETWORK_OPS else [op]
    return any(
        each.type == "Dequantize" and all(sites.is_constant(sites.source(tensor)) for tensor in each.inputs)
        for each in makers
    )


def _calls_that_need_xla(graph: Graph) -> Set[str]:
    ops = graph.ops.values()
    return {op.call for op in ops if op.call and (op.type.startswith("Xla") or is_random(op))}
