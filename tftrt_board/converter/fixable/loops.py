"""Which loops the rewriter is predicted to unroll, and which ops lie where it does not look."""

from __future__ import annotations

from typing import Iterator, List, Set

from tftrt_board.graph.flow import nesting_of
from tftrt_board.graph.loops.nesting import WHILES, Loop, members_by_loop, steering_of
from tftrt_board.graph.loops.trips import trip_count
from tftrt_board.graph.shapes import Shapes
from tftrt_board.model.graph import LOWERED, Op
from tftrt_board.model.memo import memoized
from tftrt_board.rewriter.lists import is_list_op
from tftrt_board.rewriter.rules.table import MAX_LOOP_OPS, MAX_LOOP_STEPS

_DRAWS = ("Random", "Multinomial", "TruncatedNormal")


def is_random(op: Op) -> bool:
    return op.type.startswith(_DRAWS)


@memoized
def loops_of(shapes: Shapes) -> Loops:
    return Loops(shapes)


class Loops:
    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self._graph = shapes.graph
        ops = self._graph.ops
        self.unrolled: Set[str] = set()
        self.unrolled_structure: Set[str] = set()
        # The ops that the rewriter leaves alone: those in branches and in loops that it does not unroll.
        self.kept_whole = set(self._in_branches())
        for loop, names in members_by_loop(nesting_of(self._graph)).items():
            members = [ops[name] for name in names]
            if self._is_unrolled(loop, members):
                self.unrolled.update(names)
                self.unrolled_structure.update(self._structure_of(members))
            else:
                self.kept_whole.update(names)

    def _is_unrolled(self, loop: Loop, members: List[Op]) -> bool:
        steps = trip_count(loop, self._graph, self._shapes)
        size = sum(op.type not in LOWERED and not op.is_plumbing for op in members)
        is_small = steps is not None and steps <= MAX_LOOP_STEPS and steps * size <= MAX_LOOP_OPS
        return is_small and not any(map(is_random, members))

    def _structure_of(self, members: List[Op]) -> Iterator[str]:
        """The ops that unrolling removes: the loop's control flow, and the ops of its tensor lists.

        A list's first and last ops lie outside the loop, and are included.
        """
        ops, consumers = self._graph.ops, self._graph.consumers
        pending = [op for op in members if op.type in LOWERED or op.type in WHILES or is_list_op(op.type)]
        seen = set(pending)
        while pending:
            op = pending.pop()
            yield op.id
            neighbours = map(ops.__getitem__, (*(tensor.op for tensor in op.inputs), *consumers[op.id]))
            new = {each for each in neighbours if is_list_op(each.type) or each.type == "Identity"} - seen
            seen |= new
            pending += new

    def _in_branches(self) -> Iterator[str]:
        """The ops of an If or a Case, and those from a branch's Switch to its Merge."""
        ops = self._graph.ops
        for op in ops.values():
            if op.owner and ops[op.owner].type not in WHILES:
                yield from (op.id, op.owner)
        pending = [op.id for op in ops.values() if op.type == "Switch" and not steering_of(op, ops)]
        reached = set(pending)
        while pending:
            for reader in self._graph.consumers[pending.pop()]:
                if reader not in reached:
                    reached.add(reader)
                    pending += [] if ops[reader].type == "Merge" else [reader]
        yield from reached
