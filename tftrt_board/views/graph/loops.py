"""Loops as boxes: what goes into each, and the machinery that is folded away."""

from __future__ import annotations

from collections import defaultdict
from typing import DefaultDict, Dict, Iterable, List, NamedTuple, Optional, Sequence, Set, Tuple, Union

from tftrt_board.advice.analysis import Analysis
from tftrt_board.graph.flow import nesting_of
from tftrt_board.graph.loops.nesting import BACK_EDGES, ENTERS, EXITS, MERGES, Loop, Nesting, steering_of
from tftrt_board.graph.loops.trips import behind_conditions, ops_behind, trip_count
from tftrt_board.graph.shapes import Shapes, infer_specs
from tftrt_board.model.graph import UNKNOWN_DIM, Graph, Op, Tensor
from tftrt_board.model.memo import memoized
from tftrt_board.model.usual_sizes import USUAL_BATCH, usual_shape
from tftrt_board.views.graph.box import Box, LoopBox, LoopControl
from tftrt_board.views.graph.sections import in_sections
from tftrt_board.views.names import authored

Member = Union[Box, Loop]

_IN_FRAMES_ONLY = ENTERS | EXITS | BACK_EDGES


@memoized
def trips_of(analysis: Analysis, loop: Loop) -> Optional[int]:
    return trip_count(loop, analysis.graph, _shapes_for_trips(analysis))


def inputs_that_settle(analysis: Analysis, loop: Loop) -> List[str]:
    """The open inputs that a loop's condition depends on, if their shapes would give its steps."""
    with_guesses, guessed = _with_guessed_shapes(analysis)
    if loop.condition is None or trip_count(loop, analysis.graph, with_guesses) is None:
        return []
    above = ops_behind(analysis.graph, [loop.condition])
    return [op_id for op_id in guessed if op_id in above]


@memoized
def _with_guessed_shapes(analysis: Analysis) -> Tuple[Shapes, List[str]]:
    """The shapes once each open input has some, and those inputs."""
    shapes = _shapes_for_trips(analysis)
    declared = {op_id: shapes[op_id][0].shape for op_id in analysis.graph.inputs if op_id in shapes}
    guesses = {
        op_id: tuple(usual_shape([None if size < 0 else size for size in dims], True, USUAL_BATCH))
        for op_id, dims in declared.items()
        if dims and UNKNOWN_DIM in dims
    }
    return infer_specs(shapes.graph, {**analysis.run.input_shapes, **guesses}), list(guesses)


@memoized
def _shapes_for_trips(analysis: Analysis) -> Shapes:
    """Shapes for only the ops that loop conditions depend on, since the first picture waits for them."""
    return infer_specs(behind_conditions(analysis.graph), analysis.run.input_shapes)


@memoized
def homes_of(graph: Graph) -> Nesting:
    """The loop in whose box each op is drawn. An engine runs as a whole, and so has one home."""
    homes = dict(nesting_of(graph))
    for engine in graph.engines.values() if homes else ():
        loops = dict.fromkeys(homes[name] for name in engine.members if name in homes)
        if loops:
            deepest = max(loops, key=lambda loop: len(list(loop.outward())))
            homes.update(dict.fromkeys(engine.members, deepest))
    return homes


class Machinery(NamedTuple):
    """The ops that only run a loop. A branch's Switch and Merge are not among them."""

    ops: Set[str]
    # For each of `ops` that the body can read, the tensor behind it in the first iteration.
    origins: Dict[str, Optional[Tensor]]


@memoized
def machinery_of(graph: Graph) -> Machinery:
    homes = homes_of(graph)
    native = [op for op in map(graph.ops.__getitem__, homes) if op.engine is None]
    found = {op.id for op in native if _runs_a_loop(op, homes[op.id], graph)}
    # The Exits and Whiles, whose results are the loop's.
    ends = {name for name in found if graph.ops[name].type in EXITS or homes[name].is_functional}
    _add_attached([op for op in native if op.type == "Identity" and op.inputs], found, ends, graph)
    origins: Dict[str, Optional[Tensor]] = {}
    for op in native:
        if op.id in found and op.id not in ends:
            first = next((each for each in op.inputs if graph.ops[each.op].type not in BACK_EDGES), None)
            origins[op.id] = origins.get(first.op, first) if first else None
    return Machinery(found, origins)


def _add_attached(identities: List[Op], machinery: Set[str], ends: Set[str], graph: Graph) -> None:
    """Adds the Identities that hand the machinery's values to the body, and the body's results back."""
    homes = homes_of(graph)
    for op in identities:
        if op.inputs[0].op in machinery and op.inputs[0].op not in ends:
            machinery.add(op.id)
    for op in reversed(identities):
        readers, loop = graph.consumers[op.id], homes[op.id]
        is_read = bool(readers) or op.id in loop.steering.control_inputs
        if is_read and all(name in machinery and homes[name] is loop for name in readers):
            machinery.add(op.id)


def _runs_a_loop(op: Op, loop: Loop, graph: Graph) -> bool:
    if op is loop.steering or loop.is_functional:
        return op is loop.steering
    if op.type in MERGES:
        return any(graph.ops[tensor.op].type in BACK_EDGES for tensor in op.inputs)
    return op.type in _IN_FRAMES_ONLY or steering_of(op, graph.ops) is not None


class Regions:
    """A graph's leaves, by the loop that they are directly in. None stands for the top level."""

    def __init__(self, graph: Graph, leaves: Iterable[Box]) -> None:
        homes, machinery = homes_of(graph), machinery_of(graph).ops
        self._machinery: Dict[Loop, List[Box]] = {}
        self._members: DefaultDict[Optional[Loop], Dict[Member, None]] = defaultdict(dict)
        last_home = None
        for leaf in leaves:
            assert leaf.op is not None
            home = homes.get(leaf.op.id)
            if home is not last_home:
                self._move_to_end(home)
                last_home = home
            if home is not None and leaf.op.id in machinery:
                self._machinery.setdefault(home, []).append(leaf)
            else:
                self._members[home][leaf] = None

    def _move_to_end(self, innermost: Optional[Loop]) -> None:
        for loop in innermost.outward() if innermost else ():
            around = self._members[loop.parent]
            around[loop] = around.pop(loop, None)

    def members(self, loop: Optional[Loop]) -> List[Member]:
        """Leaves and inner loops, in the order in which they finish."""
        return list(self._members[loop])

    def box(self, loop: Loop, body: Sequence[Box]) -> LoopBox:
        box_id = f"loop:{loop.name}"
        control = LoopControl(f"control:{loop.name}", loop, self._machinery[loop])
        return LoopBox(box_id, loop, [*in_sections(box_id, body), control], authored(loop.name))
