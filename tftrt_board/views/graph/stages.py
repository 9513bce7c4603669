"""How far along the flow each op, engine and loop is, among those of the same loop or of none."""

from __future__ import annotations

from typing import Dict, List, Optional, Tuple

from tftrt_board.advice.analysis import Analysis
from tftrt_board.graph.flow import post_order, predecessors
from tftrt_board.graph.loops.nesting import Loop
from tftrt_board.views.graph.loops import Member, homes_of

Stage = Tuple[int, int]  # the most engines on any path to it, and then the most loops since the last engine

_LOOP = "\0"  # marks a loop among op ids


class Stages:
    """The stage of each box. A whole loop is one step, and so is an engine, which its first op names."""

    def __init__(self, analysis: Analysis) -> None:
        self._graph = graph = analysis.graph
        self._homes = homes_of(graph)
        self._firsts = {name: each.members[0] for each in graph.engines.values() for name in each.members}
        self._around_loops = self._trace() if self._homes else {}
        self._without_loops = {} if self._homes else analysis.flow.stages

    def of(self, member: Member) -> Stage:
        if isinstance(member, Loop):
            return self._around_loops[_step_of(member)]
        assert member.op is not None
        name = member.op.id
        if self._homes:
            return self._around_loops[self._firsts.get(name, name)]
        return self._without_loops[name], 0

    def _trace(self) -> Dict[str, Stage]:
        before = self._steps_before()
        stages: Dict[str, Stage] = {}
        after: Dict[str, Stage] = {}
        for step in post_order(before):
            stage = (0, 0)
            for source in before[step]:
                if after.get(source, stage) > stage:
                    stage = after[source]
            engines, loops = stages[step] = stage
            if step in self._firsts:
                after[step] = engines + 1, 0
            else:
                after[step] = stage if step in self._graph.ops else (engines, loops + 1)
        return stages

    def _steps_before(self) -> Dict[str, List[str]]:
        """Each step's predecessors. An edge into or out of a loop counts as an edge of the loop's step."""
        homes, firsts = self._homes, self._firsts
        before: Dict[str, List[str]] = {firsts.get(name, name): [] for name in self._graph.ops}
        before.update((_step_of(loop), []) for loop in dict.fromkeys(homes.values()))
        for name, sources in predecessors(self._graph).items():
            home, step = homes.get(name), firsts.get(name, name)
            for source in sources:
                start, end = firsts.get(source, source), step
                if homes.get(source) is not home:
                    start, end = _side_by_side(_path(start, homes.get(source)), _path(end, home))
                if start != end:
                    before[end].append(start)
        return before


def _step_of(loop: Loop) -> str:
    return _LOOP + loop.steering.id


def _path(step: str, home: Optional[Loop]) -> List[str]:
    """The steps of the loops around `step`, outermost first, and then `step` itself."""
    return [step, *map(_step_of, home.outward() if home else ())][::-1]


def _side_by_side(first: List[str], second: List[str]) -> Tuple[str, str]:
    return next(pair for pair in zip(first, second) if pair[0] != pair[1])
