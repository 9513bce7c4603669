"""The graph as the segmenter met it: one node for all copies of a Const, and loops closed."""

from __future__ import annotations

from functools import cached_property
from typing import Dict, Iterator, List, Tuple

from tftrt_board.model.graph import Graph, Op


class Network:
    """Nodes are numbered in order of their names, which is what breaks the segmenter's ties."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.ops: List[Op] = []
        self.node_of: Dict[str, int] = {}  # by `Op.id`
        ops, node_of = self.ops, self.node_of
        last = None
        for op in sorted(graph.ops.values(), key=lambda op: op.name):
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
                self.readers[node_of[source]].append(node)
            for source in op.control_inputs:
                awaited.setdefault(node_of[source], []).append(node)
        self.followers = list(self.readers)  # along control edges too
        for node, waiting in awaited.items():
            self.followers[node] = sorted(self.readers[node] + waiting)

    def sources(self, node: int) -> List[int]:
        op = self.ops[node]
        return [self.node_of[name] for name in (*(tensor.op for tensor in op.inputs), *op.control_inputs)]

    @cached_property
    def flow_position(self) -> Dict[str, int]:
        return {op_id: position for position, op_id in enumerate(self.graph.ops)}

    @cached_property
    def components(self) -> List[List[int]]:
        """Single nodes, and the nodes of each cycle together, in the order of the segmenter's walk.

        That is depth first, later names first, and a node after all that follow it. Cycles are found
        on the way, by Tarjan's method.
        """
        ops, followers = self.ops, self.followers
        done = len(ops) + 1
        low = [0] * len(ops)  # 0: not reached yet
        components: List[List[int]] = []
        waiting: List[int] = []
        nodes = range(len(ops) - 1, -1, -1)
        starts = [node for node in nodes if not ops[node].inputs and not ops[node].control_inputs]
        stack: List[Tuple[int, int, Iterator[int]]] = [(-1, 0, iter([*starts, *nodes]))]
        while stack:
            node, depth, pending = stack[-1]
            for follower in pending:
                if not low[follower]:
                    waiting.append(follower)
                    low[follower] = len(waiting)
                    stack.append((follower, len(waiting), reversed(followers[follower])))
                    break
                if node >= 0 and low[follower] < low[node]:
                    low[node] = low[follower]
            else:
                stack.pop()
                if node >= 0 and low[node] == depth:
                    components.append(waiting[depth - 1 :])
                    del waiting[depth - 1 :]
                    for member in components[-1]:
                        low[member] = done
                elif node >= 0:
                    parent = stack[-1][0]
                    low[parent] = min(low[parent], low[node])
        return components
