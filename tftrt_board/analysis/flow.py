"""The order in which data flows through a graph, with each engine as one step."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Callable, Dict, Iterable, List, Optional, Sequence, Set

from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Graph, Op

_BACK_EDGES = frozenset({"NextIteration", "RefNextIteration"})
_ENTERS = frozenset({"Enter", "RefEnter"})
_EXITS = frozenset({"Exit", "RefExit"})
_MERGES = frozenset({"Merge", "RefMerge"})
_UNIT = "\0"  # marks an engine among op ids


def predecessors(graph: Graph) -> Dict[str, List[str]]:
    """What each op follows. A loop's back edges are cut, and its Exits follow its NextIterations."""
    ops = graph.ops
    before = {op.id: [tensor.op for tensor in op.inputs] for op in ops.values()}
    ends_by_loop: Dict[str, List[str]] = defaultdict(list)
    exits = []
    for op in ops.values():
        if op.type in _MERGES:
            before[op.id] = [name for name in before[op.id] if ops[name].type not in _BACK_EDGES]
        elif op.type in _EXITS:
            exits.append(op)
        elif (loop := _loop_of(op, ops)) is not None:
            merge = ops[op.inputs[0].op]
            ends_by_loop[loop] += (tensor.op for tensor in merge.inputs if ops[tensor.op].type in _BACK_EDGES)
        if op.control_inputs:
            before[op.id] += sorted(op.control_inputs)
    for op in exits:
        loop = _loop_of(ops[op.inputs[0].op], ops) if op.inputs else None
        before[op.id] += sorted(ends_by_loop.get(loop or "", ()))
    return before


def _loop_of(op: Op, ops: Dict[str, Op]) -> Optional[str]:
    """The LoopCond that steers a Switch."""
    if op.type in ("Switch", "RefSwitch") and len(op.inputs) == 2 and ops[op.inputs[1].op].type == "LoopCond":
        return op.inputs[1].op
    return None


def _post_order(roots: Iterable[str], before: Callable[[str], Iterable[str]]) -> List[str]:
    """Depth first, which keeps a layer's ops together. What closes a cycle is left unordered."""
    order: List[str] = []
    seen: Set[str] = set()
    for root in roots:
        if root in seen:
            continue
        seen.add(root)
        stack = [(root, iter(before(root)))]
        while stack:
            for name in stack[-1][1]:
                if name not in seen:
                    seen.add(name)
                    stack.append((name, iter(before(name))))
                    break
            else:
                order.append(stack.pop()[0])
    return order


def in_flow_order(graph: Graph) -> Graph:
    """The same graph with producers first and each engine's ops together."""
    ops, before = graph.ops, predecessors(graph)
    members: Dict[str, List[str]] = defaultdict(list)
    for op in ops.values():
        if op.engine is not None:
            members[_UNIT + op.engine].append(op.id)
    unit_of = {name: unit for unit, names in members.items() for name in names}
    for unit, names in members.items():
        inside = set(names)
        names[:] = _post_order(
            _sinks_first(inside, before),
            lambda name, inside=inside: filter(inside.__contains__, before[name]),
        )
        before[unit] = [source for name in names for source in before[name] if source not in inside]

    def units(names: Iterable[str]) -> Iterable[str]:
        return [unit_of.get(name, name) for name in names]

    roots = _sinks_first(ops, before)
    order = _post_order(units(roots), lambda unit: units(before[unit]))
    ordered = {name: ops[name] for unit in order for name in members.get(unit, (unit,))}
    _refuse_cycles(ordered, before)
    engines = {
        unit[1:]: replace(graph.engines[unit[1:]], members=members[unit]) for unit in order if unit in members
    }
    return Graph(ordered, engines, graph.inputs, graph.outputs)


def model_order(graph: Graph) -> List[Op]:
    """A flow order that takes no notice of engines, and so is the same under any settings."""
    before = predecessors(graph)
    return [graph.ops[name] for name in _post_order(_sinks_first(graph.ops, before), before.__getitem__)]


def _sinks_first(names: Iterable[str], before: Dict[str, List[str]]) -> List[str]:
    """Sinks by name, with lone nodes ahead; then the rest, which only a cycle keeps from being reached."""
    used = {source for name in names for source in before[name]}
    sinks = sorted((name for name in names if name not in used), key=lambda name: (bool(before[name]), name))
    return [*sinks, *names]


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
    # A path scores by its engines, then by its ops. Engines are ahead whatever the op count.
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
    return Flow(stages, path[::-1], sum(sides), switches, _loop_members(graph, before))


def _loop_members(graph: Graph, before: Dict[str, List[str]]) -> Set[str]:
    depth: Dict[str, int] = {}
    for op in graph.ops.values():
        level = 0
        if depth:
            for source in before[op.id]:
                level = max(level, depth.get(source, 0))
        level += (op.type in _ENTERS) - (op.type in _EXITS)
        if level > 0:
            depth[op.id] = level
    members = set(depth)
    for op in reversed(graph.ops.values()):  # an owner follows its functions' ops
        if op.owner is not None and (op.owner in members or graph.ops[op.owner].type.endswith("While")):
            members.add(op.id)
    return members
