"""Which loops a graph has, and which of them each op is in."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Dict, Iterator, List, Mapping, Optional, Sequence

from tftrt_board.model.graph import Op, Tensor

ENTERS = frozenset({"Enter", "RefEnter"})
EXITS = frozenset({"Exit", "RefExit"})
MERGES = frozenset({"Merge", "RefMerge"})
SWITCHES = frozenset({"Switch", "RefSwitch"})
BACK_EDGES = frozenset({"NextIteration", "RefNextIteration"})
WHILES = frozenset({"While", "StatelessWhile"})

_DEEPEST = 32  # a frame inside more frames than this is not told apart
_SCOPE_OF_LOOP_COND = re.compile(r"(.+)/LoopCond(?:/?_\d+)?")
_FRAME_SUFFIX = re.compile(r"/while_context$")


@dataclass(eq=False)
class Loop:
    name: str  # the scope of its ops
    steering: Op  # its LoopCond or While
    parent: Optional[Loop]

    @property
    def is_functional(self) -> bool:
        return self.steering.type in WHILES

    def outward(self) -> Iterator[Loop]:
        """This loop, then the loops around it."""
        loop: Optional[Loop] = self
        while loop is not None:
            yield loop
            loop = loop.parent

    @property
    def condition(self) -> Optional[Tensor]:
        """The boolean tensor that keeps the loop going."""
        if not self.is_functional:
            return next(iter(self.steering.inputs), None)
        results = (each for each in self.steering.control_inputs if each.startswith(f"{self.name}/cond/"))
        return next((Tensor(result, 0) for result in results), None)


# The innermost loop of each op that is in one. A loop's Exits, or its While, count as inside it.
Nesting = Mapping[str, Loop]


def steering_of(switch: Op, ops: Mapping[str, Op]) -> Optional[str]:
    """The LoopCond that steers a Switch. The Switch of a branch has none."""
    if switch.type in SWITCHES and len(switch.inputs) == 2 and ops[switch.inputs[1].op].type == "LoopCond":
        return switch.inputs[1].op
    return None


def find_nesting(ops: Mapping[str, Op], before: Mapping[str, Sequence[str]]) -> Nesting:
    """The innermost loop of each op. `ops` are in flow order, and `before` gives their predecessors."""
    types = {op.type for op in ops.values()}
    frames = _frames(ops, before) if "LoopCond" in types else {}
    if not frames and types.isdisjoint(WHILES):
        return {}
    finder = _LoopFinder(ops, frames)
    candidates = (op for op in ops.values() if op.id in frames or op.owner or op.type in WHILES)
    return {op.id: loop for op in candidates if (loop := finder.loop_of(op))}


class _Frame:
    """The frame of a lowered loop.

    Each Enter starts a frame, and frames that meet at an op are joined. Their names cannot be used, because a
    function that is called twice repeats them.
    """

    def __init__(self, enter: Op, outer: Optional[_Frame]) -> None:
        self.enter = enter
        self.outer = outer
        self.depth: int = outer.depth + 1 if outer else 1
        self.steering: Optional[Op] = None
        self._joined: Optional[_Frame] = None

    def whole(self) -> _Frame:
        whole = self
        while whole._joined is not None:
            whole = whole._joined
        if whole is not self:
            self._joined = whole
        return whole

    def join(self, other: _Frame) -> None:
        """Merge this frame with another of the same depth, and likewise the frames around the two."""
        kept, joining = self.whole(), other.whole()
        if kept is not joining:
            joining._joined = kept
            kept.steering = kept.steering or joining.steering
            if kept.outer and joining.outer:
                kept.outer.join(joining.outer)


def _frames(ops: Mapping[str, Op], before: Mapping[str, Sequence[str]]) -> Dict[str, _Frame]:
    frames: Dict[str, _Frame] = {}
    of_results: Dict[str, _Frame] = {}
    for op in ops.values():
        frame = None
        for source in before[op.id]:
            other = of_results.get(source)
            if other is None or other is frame:
                continue
            if frame is None or other.depth > frame.depth:
                frame = other
            elif other.depth == frame.depth:
                frame.join(other)
        if op.type in ENTERS and (frame is None or frame.depth < _DEEPEST):
            frame = _Frame(op, frame)
        if frame is None:
            continue
        frame = frames[op.id] = frame.whole()
        if op.type == "LoopCond" and op.engine is None:
            frame.steering = op
        if leaves_in := frame.outer if op.type in EXITS else frame:
            of_results[op.id] = leaves_in
    return frames


class _LoopFinder:
    """Finds the `Loop` of each op. A lowered loop can be inside a While, and a While inside a frame."""

    def __init__(self, ops: Mapping[str, Op], frames: Mapping[str, _Frame]) -> None:
        self._ops = ops
        self._frames = frames
        self._by_steering: Dict[str, Loop] = {}

    def loop_of(self, op: Op) -> Optional[Loop]:
        if op.type not in WHILES or op.engine is not None:
            return self._around(self._frames.get(op.id), op.owner)
        if op.id not in self._by_steering:
            self._by_steering[op.id] = Loop(op.name, op, self._around(self._frames.get(op.id), op.owner))
        return self._by_steering[op.id]

    def _around(self, frame: Optional[_Frame], owner: Optional[str]) -> Optional[Loop]:
        """The innermost loop: the frame's if the frame is in `owner`'s function, or else `owner`'s."""
        if frame is None or frame.enter.owner != owner:
            return self.loop_of(self._ops[owner]) if owner else None
        steering = frame.whole().steering
        if steering is None:  # an Enter that no loop reads
            return self._around(frame.outer, owner)
        if steering.id not in self._by_steering:
            name = _frame_name(steering, frame.enter)
            self._by_steering[steering.id] = Loop(name, steering, self._around(frame.outer, owner))
        return self._by_steering[steering.id]


def _frame_name(steering: Op, enter: Op) -> str:
    if scoped := _SCOPE_OF_LOOP_COND.fullmatch(steering.name):
        return scoped[1]
    return _FRAME_SUFFIX.sub("", str(enter.attrs.get("frame_name") or steering.name))


def members_by_loop(nesting: Nesting) -> Dict[Loop, List[str]]:
    """The ops of each loop, with those of the loops inside it."""
    members: Dict[Loop, List[str]] = {}
    for op_id, innermost in nesting.items():
        for loop in innermost.outward():
            members.setdefault(loop, []).append(op_id)
    return members
