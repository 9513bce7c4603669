"""The order in which data flows through a graph, with each engine as one step."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import chain
from typing import Callable, Dict, Iterator, List, Mapping, Optional, Sequence, Set, Tuple

from tftrt_board.graph.loops.nesting import (
    BACK_EDGES,
    EXITS,
    MERGES,
    SWITCHES,
    WHILES,
    Nesting,
    find_nesting,
    steering_of,
)
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Graph, Op, Tensor
from tftrt_board.model.memo import memoized

_UNIT = "\0"  # marks an engine among op ids


def predecessors(graph: Graph) -> Dict[str, List[str]]:
    """What each op follows. A loop's back edges are cut, and its Exits follow its NextIterations."""
    if graph.predecessors is not None:
        return graph.predecessors
    ops = graph.ops
    before = {op.id: [source for source, _ in op.inputs] for op in ops.values()}
    ends_by_loop: Dict[str, List[str]] = defaultdict(list)
    exits = []
    for op in ops.values():
        if op.type in MERGES:
            before[op.id] = [name for name in before[op.id] if ops[name].type not in BACK_EDGES]
        elif op.type in EXITS:
            exits.append(op)
        elif op.type in SWITCHES and (loop := steering_of(op, ops)) is not None:
            merge = ops[op.inputs[0].op]
            ends_by_loop[loop] += (tensor.op for tensor in merge.inputs if ops[tensor.op].type in BACK_EDGES)
        if op.control_inputs:
            before[op.id] += sorted(op.control_inputs)
    for op in exits:
        loop = steering_of(ops[op.inputs[0].op], ops) if op.inputs else None
        before[op.id] += sorted(ends_by_loop.get(loop or "", ()))
    return before


@memoized
def nesting_of(graph: Graph) -> Nesting:
    return find_nesting(graph.ops, predecessors(graph))


def source_of(ops: Mapping[str, Op], tensor: Tensor, hands_on: Callable[[Op], bool]) -> Tensor:
    """Where a tensor comes from, past the ops that only hand on their first input."""
    seen = set()  # a damaged graph can have a cycle
    while hands_on(op := ops[tensor.op]) and op.inputs and op not in seen:
        seen.add(op)
        tensor = op.inputs[0]
    return tensor


def post_order(before: Dict[str, List[str]]) -> List[str]:
    """The nodes of `before`, producers first. Going depth first keeps a layer's ops together."""
    sinks = before.keys() - set(chain.from_iterable(before.values()))
    order: List[str] = []
    seen: Set[str] = set()
    # Lone nodes come first. Only a cycle keeps a node from being reached from a sink.
    roots = chain(sorted(sinks, key=lambda name: (bool(before[name]), name)), before)
    stack: List[Tuple[str, Iterator[str]]] = [("", roots)]
    while stack:
        for name in stack[-1][1]:
            if name not in seen:
                seen.add(name)
                if before[name]:
                    stack.append((name, iter(before[name])))
                    break
                order.append(name)
        else:
            order.append(stack.pop()[0])
    return order[:-1]


def in_flow_order(graph: Graph) -> Graph:
    """The same graph with producers first and each engine's ops together."""
    ops, before = graph.ops, predecessors(graph)
    members: Dict[str, List[str]] = defaultdict(list)
    for op in ops.values():
        if op.engine is not None:
            members[_UNIT + op.engine].append(op.id)
    steps = dict(before)  # In `steps`, an engine follows its inputs, and its ops follow only the engine.
    for unit, names in members.items():
        inside = set(names)
        inner = {name: [source for source in before[name] if source in inside] for name in names}
        names[:] = post_order(inner)
        steps[unit] = [source for name in names for source in before[name] if source not in inside]
        steps.update(dict.fromkeys(names, [unit]))
    ordered: Dict[str, Op] = {}
    engines = {}
    for step in post_order(steps):
        if step in members:
            engines[step[1:]] = replace(graph.engines[step[1:]], members=members[step])
            ordered.update((name, ops[name]) for name in members[step])
        else:
            ordered[step] = ops[step]
    _refuse_cycles(ordered, before)
    return replace(graph, ops=ordered, engines=engines, predecessors=before)


def model_order(graph: Graph) -> List[Op]:
    """A flow order that takes no notice of engines, and so is the same under any settings."""
    return [graph.ops[name] for name in post_order(predecessors(graph))]


def _refuse_cycles(ordered: Dict[str, Op], before: Dict[str, List[str]]) -> None:
    done: Set[str] = set()
    for name in ordered:
        if not done.issuperset(before[name]):
            raise InputError(f"the edges through {name!r} form a cycle that is not a while loop")
        done.add(name)


@dataclass
class Flow:
    stages: Dict[str, int]  # for each op, the most engines on any path to it; its own does not count
    longest_path: Sequence[str]  # the ops of a path through the most engines, one for each engine
    path_engines: int
    switches: int  # between TensorRT and TensorFlow, along that path
    in_loop: Set[str]


def trace_flow(graph: Graph) -> Flow:
    ops, before = graph.ops, predecessors(graph)
    # A path scores by its engines, then by its ops: one engine outweighs all the ops.
    per_engine = len(ops) + 1
    score: Dict[str, int] = {}
    came_from: Dict[str, Optional[str]] = {}
    stages: Dict[str, int] = {}
    for op in ops.values():
        if op.id in score:
            continue
        names = graph.engines[op.engine].members if op.engine is not None else (op.id,)
        best, reached = None, 0
        for name in names:
            for source in before[name]:
                if score.get(source, 0) > reached:
                    best, reached = source, score[source]
        gain = per_engine if op.engine is not None else 0 if op.is_plumbing else 1
        for name in names:
            came_from[name], score[name], stages[name] = best, reached + gain, reached // per_engine
    path: List[str] = []
    step = max(score, key=score.__getitem__, default=None)
    while step is not None:
        path.append(step)
        step = came_from[step]
    sides = [ops[name].engine is not None for name in path if ops[name].engine or not ops[name].is_plumbing]
    switches = sum(left != right for left, right in zip(sides, sides[1:]))
    return Flow(stages, path[::-1], sum(sides), switches, _repeated(graph))


def _repeated(graph: Graph) -> Set[str]:
    """The ops that run in each iteration of some loop."""
    ops, run_once = graph.ops, EXITS | WHILES
    return {name for name, loop in nesting_of(graph).items() if loop.parent or ops[name].type not in run_once}
