"""The graph as the segmenter met it: one node for all copies of a Const, and loops closed."""

from __future__ import annotations

from operator import attrgetter
from typing import AbstractSet, Dict, Iterable, Iterator, List, NamedTuple, Optional, Tuple

from tftrt_board.model.graph import Graph, Op
from tftrt_board.model.memo import memoized_property


class Walk(NamedTuple):
    order: List[int]  # each node after all that follow it; one node stands for a whole cycle
    cycles: Dict[int, List[int]]  # each cycle's nodes, by the one that stands for it


def _sources(op: Op) -> List[str]:
    return [*(tensor.op for tensor in op.inputs), *op.control_inputs]


def part_around(graph: Graph, names: AbstractSet[str]) -> Optional[List[Op]]:
    """The ops that decide how the named ones merge: their ancestors, and the readers of their Consts.

    None if the ancestors are over half of the graph.
    """
    ops, part, pending = graph.ops, set(names), list(names)
    for name in pending:
        if len(part) > len(ops) // 2:
            return None
        fresh = set(_sources(ops[name])) - part
        part |= fresh
        pending += fresh
    read = {ops[tensor.op].name for name in names for tensor in ops[name].inputs}
    for op in ops.values():
        if op.type == "Const" and op.name in read:
            part.update((op.id, *graph.consumers[op.id]))
    return [op for op in ops.values() if op.id in part]


class Network:
    """Nodes are numbered in order of their names, which is what breaks the segmenter's ties."""

    def __init__(self, graph: Graph, part: Optional[Iterable[Op]] = None) -> None:
        self.graph = graph
        self.ops: List[Op] = []
        self.node_of: Dict[str, int] = {}  # by `Op.id`
        ops, node_of = self.ops, self.node_of
        last = None
        for op in sorted(graph.ops.values() if part is None else part, key=attrgetter("name")):
            if last is None or not (op.name == last.name and op.type == last.type == "Const"):
                ops.append(op)
                last = op
            elif op.engine is None:
                ops[-1] = op
            node_of[op.id] = len(ops) - 1
        self.readers: List[List[int]] = [[] for _ in ops]  # along data edges
        awaited: Dict[int, List[int]] = {}
        for node, op in enumerate(ops):
            for source, _ in op.inputs:
                if source in node_of:
                    self.readers[node_of[source]].append(node)
            for source in op.control_inputs:
                if source in node_of:
                    awaited.setdefault(node_of[source], []).append(node)
        self.followers = list(self.readers)  # along control edges too
        for node, waiting in awaited.items():
            self.followers[node] = sorted(self.readers[node] + waiting)

    def sources(self, node: int) -> List[int]:
        return [self.node_of[name] for name in _sources(self.ops[node]) if name in self.node_of]

    @memoized_property
    def flow_position(self) -> Dict[str, int]:
        return {op_id: position for position, op_id in enumerate(self.graph.ops)}

    @memoized_property
    def walk(self) -> Walk:
        """Depth first and later names first, like the segmenter's. Tarjan's method finds the cycles."""
        ops, followers = self.ops, self.followers
        done = len(ops) + 1
        low = [0] * done  # 0: not reached yet. The last entry is for the start of the walk
        walk = Walk([], {})
        waiting: List[int] = []
        nodes = range(len(ops) - 1, -1, -1)
        starts = [node for node in nodes if not ops[node].inputs and not ops[node].control_inputs]
        stack: List[Tuple[int, int, Iterator[int]]] = []
        node, depth, pending = -1, -1, iter([*starts, *nodes])
        while True:
            for follower in pending:
                if low[follower]:
                    if low[follower] < low[node]:
                        low[node] = low[follower]
                elif len(next_ones := followers[follower]) == 1 and low[next_ones[0]] == done:
                    low[follower] = done  # a short cut for the commonest case
                    walk.order.append(follower)
                else:
                    stack.append((node, depth, pending))
                    waiting.append(follower)
                    node, depth, pending = follower, len(waiting), reversed(next_ones)
                    low[node] = depth
                    break
            else:
                if not stack:
                    return walk
                if low[node] == depth:
                    walk.order.append(node)
                    if len(waiting) > depth:
                        walk.cycles[node] = waiting[depth - 1 :]
                    while len(waiting) >= depth:
                        low[waiting.pop()] = done
                reached = low[node]
                node, depth, pending = stack.pop()
                if reached < low[node]:
                    low[node] = reached
