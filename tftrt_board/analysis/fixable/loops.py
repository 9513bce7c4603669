"""Which loops the rewriter is predicted to unroll, and which ops lie where it does not look."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Callable, Dict, Iterable, Iterator, List, NamedTuple, Optional, Set, Tuple

from tftrt_board.analysis.fixable.sites import Sites
from tftrt_board.fixing.standalone.lists import is_list_op
from tftrt_board.fixing.standalone.rules.table import MAX_LOOP_OPS, MAX_LOOP_STEPS
from tftrt_board.model.graph import LOWERED, Graph, Op, Tensor

_WHILES = ("While", "StatelessWhile")
_FORWARDS = ("Identity", "Enter", "Switch", "NextIteration", "LoopCond")
_DRAWS = ("Random", "Multinomial", "TruncatedNormal")
_MOST_CONDITIONS = 4  # joined by "and"


def is_random(op: Op) -> bool:
    return op.type.startswith(_DRAWS)


class _Count(NamedTuple):
    """An integer that changes by the same amount in each step of a loop."""

    start: int
    step: int


class Loops:
    def __init__(self, graph: Graph, sites: Sites) -> None:
        self._graph = graph
        self._sites = sites
        self.unrolled_structure: Set[str] = set()
        self.kept_whole: Set[str] = set()  # the ops of other loops, and of branches
        structure = [op for op in graph.ops.values() if op.type in LOWERED or op.owner]
        for condition, members in (*self._lowered(structure), *self._owned(structure)):
            if condition and self._is_unrolled(condition, members):
                self.unrolled_structure.update(self._structure_of(members))
            else:
                self.kept_whole.update(op.id for op in members)
        forks = [op for op in structure if op.type == "Switch" and not self._loop_condition(op)]
        self.kept_whole.update(op.id for op in self._reached(forks, lambda op: op.type == "Merge"))

    def _lowered(self, structure: Iterable[Op]) -> Iterator[Tuple[Optional[Tensor], List[Op]]]:
        enters: Dict[str, List[Op]] = defaultdict(list)
        for op in structure:
            if op.type == "Enter":
                enters[str(op.attrs.get("frame_name"))].append(op)
        for entering in enters.values():
            merges = self._readers(entering, "Merge")
            switches = [op for op in self._readers(merges, "Switch") if self._loop_condition(op)]
            exits = set(self._readers(switches, "Exit"))
            yield switches[0].inputs[1] if switches else None, self._reached(entering, exits.__contains__)

    def _owned(self, structure: Iterable[Op]) -> Iterator[Tuple[Optional[Tensor], List[Op]]]:
        inside: Dict[str, List[Op]] = defaultdict(list)
        for op in structure:
            if op.owner:
                inside[op.owner].append(op)
        for name, ops in inside.items():
            owner = self._graph.ops[name]
            results = (each for each in owner.control_inputs if each.startswith(f"{owner.name}/cond/"))
            condition = next(results, None) if owner.type in _WHILES else None
            yield Tensor(condition, 0) if condition else None, [owner, *ops]

    def _is_unrolled(self, condition: Tensor, members: List[Op]) -> bool:
        steps = self._steps(condition, _MOST_CONDITIONS)
        size = sum(op.type not in LOWERED and not op.is_plumbing for op in members)
        is_small = steps is not None and steps <= MAX_LOOP_STEPS and steps * size <= MAX_LOOP_OPS
        return is_small and not any(map(is_random, members))

    def _steps(self, condition: Tensor, depth: int) -> Optional[int]:
        op = self._graph.ops[self._source(condition).op]
        if len(op.inputs) != 2:
            return None
        if op.type == "LogicalAnd" and depth:
            first, second = (self._steps(tensor, depth - 1) for tensor in op.inputs)
            return None if first is None or second is None else min(first, second)
        counter, limit = map(self._count, op.inputs)
        if op.type != "Less" or counter is None or limit is None or limit.step:
            return None
        # The function of a While is wired to the loop's first values, so its counter is taken to count by 1.
        step = 1 if op.owner else counter.step
        return math.ceil((limit.start - counter.start) / step) if step > 0 else None

    def _count(self, tensor: Tensor) -> Optional[_Count]:
        merge = self._graph.ops[self._source(tensor).op]
        if merge.type != "Merge" or len(merge.inputs) != 2:
            start = self._integer(tensor)
            return None if start is None else _Count(start, 0)
        entering, returning = sorted(merge.inputs, key=lambda each: self._graph.ops[each.op].type != "Enter")
        start, following = self._integer(entering), self._graph.ops[self._source(returning).op]
        step = 0 if following is merge else None
        if following.type in ("Add", "AddV2") and len(following.inputs) == 2:
            amounts = [each for each in following.inputs if self._source(each).op != merge.id]
            step = self._integer(amounts[0]) if len(amounts) == 1 else None
        return None if start is None or step is None else _Count(start, step)

    def _integer(self, tensor: Tensor) -> Optional[int]:
        integers = self._sites.integers(self._source(tensor))
        return integers[0] if integers and len(integers) == 1 else None

    def _source(self, tensor: Tensor) -> Tensor:
        return self._sites.source(tensor, _FORWARDS)

    def _loop_condition(self, switch: Op) -> bool:
        return len(switch.inputs) == 2 and self._graph.ops[switch.inputs[1].op].type == "LoopCond"

    def _structure_of(self, members: List[Op]) -> Iterator[str]:
        """With the lists that the loop reads and fills, whose first and last ops lie outside it."""
        ops, consumers = self._graph.ops, self._graph.consumers
        pending = [op for op in members if op.type in LOWERED or op.type in _WHILES or is_list_op(op.type)]
        seen = set(pending)
        while pending:
            op = pending.pop()
            yield op.id
            neighbours = map(ops.__getitem__, (*(tensor.op for tensor in op.inputs), *consumers[op.id]))
            new = {each for each in neighbours if is_list_op(each.type) or each.type == "Identity"} - seen
            seen |= new
            pending += new

    def _readers(self, ops: Iterable[Op], op_type: str) -> List[Op]:
        readers = (self._graph.ops[name] for op in ops for name in self._graph.consumers[op.id])
        return [reader for reader in readers if reader.type == op_type]

    def _reached(self, starts: List[Op], is_last: Callable[[Op], bool]) -> List[Op]:
        reached, pending = dict.fromkeys(starts), list(starts)
        while pending:
            for reader in map(self._graph.ops.__getitem__, self._graph.consumers[pending.pop().id]):
                if reader not in reached:
                    reached[reader] = None
                    pending += [] if is_last(reader) else [reader]
        return list(reached)
