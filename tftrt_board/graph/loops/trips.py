"""How many times a loop runs, where the graph leaves no doubt."""

from __future__ import annotations

from typing import Callable, Iterable, List, NamedTuple, Optional, Sequence, Set

from tftrt_board.graph.flow import nesting_of, source_of
from tftrt_board.graph.loops.nesting import BACK_EDGES, ENTERS, MERGES, SWITCHES, Loop
from tftrt_board.graph.shapes import Shapes
from tftrt_board.graph.shapes.dims import Dim, certain_size
from tftrt_board.graph.shapes.tensor_info import ConstantInfo
from tftrt_board.model.graph import Graph, Op, Tensor

_FORWARDS = frozenset({"Identity", *ENTERS, *SWITCHES, *BACK_EDGES})
_PAST_THE_LIMIT = {"Less": 0, "LessEqual": 1}  # how far past its limit a counter stops
_MOST_CONDITIONS = 4  # how deep conditions joined by "and" are followed


class _Count(NamedTuple):
    """An integer that changes by the same amount in each step of a loop."""

    start: int
    step: int


_SizeOf = Callable[[Dim], Optional[int]]


def trip_count(loop: Loop, graph: Graph, shapes: Shapes, size_of: _SizeOf = certain_size) -> Optional[int]:
    """How often the loop runs, or None if that is in doubt.

    `shapes` are those of the graph, or of the part that `behind_conditions` gives. With `size_per_example`
    for `size_of`, an open batch is taken as one.
    """
    if loop.condition is None:
        return None
    return _CounterReader(loop, graph, shapes, size_of).steps(loop.condition, _MOST_CONDITIONS)


def behind_conditions(graph: Graph) -> Graph:
    """The part of a graph on which its loops' conditions depend."""
    conditions = (loop.condition for loop in set(nesting_of(graph).values()))
    needed = ops_behind(graph, filter(None, conditions))
    return Graph({name: op for name, op in graph.ops.items() if name in needed}, graph.engines, graph.inputs)


def ops_behind(graph: Graph, tensors: Iterable[Tensor]) -> Set[str]:
    pending = [tensor.op for tensor in tensors]
    needed = set()
    while pending:
        name = pending.pop()
        if name not in needed:
            needed.add(name)
            pending += [source for source, _ in graph.ops[name].inputs]
    return needed


class _CounterReader:
    """Reads integers as one loop sees them."""

    def __init__(self, loop: Loop, graph: Graph, shapes: Shapes, size_of: _SizeOf) -> None:
        self._size_of = size_of
        self._loop = loop
        self._shapes = shapes
        self._graph = graph
        self._ops = graph.ops
        self._nesting = nesting_of(graph)

    def steps(self, condition: Tensor, depth: int) -> Optional[int]:
        op = self._ops[self._source(condition).op]
        if len(op.inputs) != 2:
            return None
        if op.type == "LogicalAnd" and depth:
            first, second = (self.steps(tensor, depth - 1) for tensor in op.inputs)
            return None if first is None or second is None else min(first, second)
        counter = self._count(op.inputs[0]) if op.type in _PAST_THE_LIMIT else None
        limit = self._fixed(op.inputs[1]) if counter and counter.step > 0 else None
        if counter is None or limit is None:
            return None
        distance = limit + _PAST_THE_LIMIT[op.type] - counter.start
        return max(0, (distance + counter.step - 1) // counter.step)

    def _fixed(self, tensor: Tensor) -> Optional[int]:
        count = self._count(tensor)
        return count.start if count and not count.step else None

    def _count(self, tensor: Tensor) -> Optional[_Count]:
        tensor = self._source(tensor)
        op = self._ops[tensor.op]
        if self._loop.is_functional and not self._is_inside(op):
            return self._carried(tensor, tensor, self._handed_back(tensor))
        if self._loop.is_functional and op.type != "Const":
            return None  # shapes in a While's function are only those of its first iteration
        if not self._is_inside(op):
            return self._carried(tensor, tensor, [tensor])
        returning = [each for each in op.inputs if self._ops[each.op].type in BACK_EDGES]
        if op.type in MERGES and len(op.inputs) == 2 and len(returning) == 1:
            entering = next(each for each in op.inputs if each not in returning)
            return self._carried(tensor, self._source(entering), returning)
        value = self._integer(tensor)
        return None if value is None else _Count(value, 0)

    def _carried(self, variable: Tensor, first: Tensor, following: Sequence[Tensor]) -> Optional[_Count]:
        steps = {self._step(variable, tensor) for tensor in following}
        step = steps.pop() if len(steps) == 1 else None
        start = None if step is None else self._before_the_loop(first)
        return None if step is None or start is None else _Count(start, step)

    def _before_the_loop(self, tensor: Tensor) -> Optional[int]:
        outer = self._loop.parent
        return (
            _CounterReader(outer, self._graph, self._shapes, self._size_of)._fixed(tensor)
            if outer
            else self._integer(tensor)
        )

    def _handed_back(self, argument: Tensor) -> List[Tensor]:
        """What a While's body returns for each variable that starts as `argument`."""
        steering, condition = self._loop.steering, self._loop.condition
        # A While's control inputs end with its condition, and then its body's results.
        awaited = list(steering.control_inputs)
        results = awaited[awaited.index(condition.op) + 1 :] if condition else []
        if len(results) != len(steering.inputs):
            return []
        return [Tensor(result, 0) for first, result in zip(steering.inputs, results) if first == argument]

    def _step(self, variable: Tensor, following: Tensor) -> Optional[int]:
        following = self._source(following)
        if following == variable:
            return 0
        op = self._ops[following.op]
        amounts = [each for each in map(self._source, op.inputs) if each != variable]
        if op.type not in ("Add", "AddV2") or len(op.inputs) != 2 or len(amounts) != 1:
            return None
        amount = self._ops[amounts[0].op]
        if self._is_inside(amount):
            return self._integer(amounts[0]) if amount.type == "Const" else None
        return None if self._loop.is_functional else self._before_the_loop(amounts[0])

    def _is_inside(self, op: Op) -> bool:
        innermost = self._nesting.get(op.id)
        return innermost is not None and self._loop in innermost.outward()

    def _source(self, tensor: Tensor) -> Tensor:
        """Where a tensor comes from, past the loop's ops that only hand it on."""
        return source_of(self._ops, tensor, lambda op: op.type in _FORWARDS and self._is_inside(op))

    def _integer(self, tensor: Tensor) -> Optional[int]:
        op = self._ops[tensor.op]
        values = (ConstantInfo(op) if op.type == "Const" else self._shapes.info(tensor)).best.values
        return self._size_of(values[0]) if values and len(values) == 1 else None
