"""A view's boxes, numbered so that each holds a range of nodes, and the edges of each level."""

from __future__ import annotations

import bisect
from collections import defaultdict
from dataclasses import dataclass, field
from typing import DefaultDict, Dict, Iterator, List, Literal, NamedTuple, Optional, Tuple

from tftrt_board.advice.analysis import Analysis
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Graph, Op, Tensor
from tftrt_board.model.memo import memoized, memoized_property
from tftrt_board.views.graph.box import Box, LoopControl
from tftrt_board.views.graph.loops import machinery_of
from tftrt_board.views.graph.scopes import group_by_scope
from tftrt_board.views.graph.segments import group_by_segment
from tftrt_board.views.graph.stages import Stages

EdgeKind = Literal["data", "control", "loop"]

VIEWS = ("segments", "layers")


class Wire(NamedTuple):
    """An edge between two ops."""

    source: Op
    target: Op
    tensor: Optional[Tensor]  # None for a control input


@dataclass
class Edge:
    """All the wires from one box to another."""

    source: Box
    target: Box
    wires: List[Wire] = field(default_factory=list)

    @property
    def kind(self) -> EdgeKind:
        if all(wire.source.type.endswith("NextIteration") for wire in self.wires):
            return "loop"
        return "data" if self.tensors else "control"

    @property
    def crosses(self) -> bool:
        """Whether a tensor on it goes into or out of an engine."""
        return any(tensor and source.engine != target.engine for source, target, tensor in self.wires)

    @property
    def tensors(self) -> List[Tensor]:
        return list(dict.fromkeys(wire.tensor for wire in self.wires if wire.tensor is not None))


class Hierarchy:
    def __init__(self, graph: Graph, view: str, root: Box) -> None:
        self.graph = graph
        self.view = view
        self.root = root
        self.boxes: Dict[str, Box] = {}
        self.nodes: List[Op] = []
        self._leaves: Dict[str, Box] = {}  # by `Op.id`; folded constants have none, and draw no edges
        self._origins = machinery_of(graph).origins
        self._number(root)

    def _number(self, box: Box) -> None:
        if box.id in self.boxes:  # a prefix can recur later in the model, and ids must be unique
            box.id += f"#{len(self.boxes)}"
        self.boxes[box.id] = box
        box.start = len(self.nodes)
        if box.op is not None:
            for op in box.wired_ops():
                self._leaves[op.id] = box
            self.nodes += (box.op, *box.folded)
        for child in box.children:
            self._number(child)
        box.end = len(self.nodes)

    def nodes_of(self, box: Box) -> List[Op]:
        return self.nodes[box.start : box.end]

    def _wires_into(self, box: Box) -> Iterator[Wire]:
        return self._wires_to(self.nodes_of(box), range(box.start, box.end))

    def _wires_to(self, targets: List[Op], inside: range) -> Iterator[Wire]:
        """The wires into `targets`, except from the nodes whose numbers are in `inside`.

        A wire through a loop's machinery starts at the tensor that entered the loop.
        """
        ops, leaves, origins = self.graph.ops, self._leaves, self._origins
        for op in targets:
            if op.id not in leaves:
                continue
            for read in op.inputs:
                tensor = origins.get(read.op, read)
                if tensor and tensor.op in leaves and leaves[tensor.op].start not in inside:
                    yield Wire(ops[tensor.op], op, tensor)
            for source in op.control_inputs:
                if source in leaves and source not in origins and leaves[source].start not in inside:
                    yield Wire(ops[source], op, None)

    @memoized_property
    def _wires_from(self) -> Dict[str, List[Wire]]:
        wires: DefaultDict[str, List[Wire]] = defaultdict(list)
        for wire in self._wires_to(self.nodes, range(0)):
            wires[wire.source.id].append(wire)
        return dict(wires)

    def _is_inside(self, op: Op, box: Box) -> bool:
        return box.start <= self._leaves[op.id].start < box.end

    def wires_in(self, box: Box) -> Iterator[Wire]:
        wires = self._wires_into(box)
        if isinstance(box, LoopControl) and (loop := box.parent):
            # All of a loop's inputs pass through its control. Draw those that the body reads at the body.
            shown = {wire.source for wire in self._wires_into(loop) if not self._is_inside(wire.target, box)}
            return (wire for wire in wires if wire.source not in shown)
        return wires

    def wires_out(self, box: Box) -> Iterator[Wire]:
        if box is self.root:
            return iter(())
        wires = (wire for op in self.nodes_of(box) for wire in self._wires_from.get(op.id, ()))
        return (wire for wire in wires if not self._is_inside(wire.target, box))

    def edges(self, level: Box) -> List[Edge]:
        """The edges among a box's children, and to and from the outside.

        An end outside the box is the outermost box that holds that op but not `level`.
        """
        starts = [child.start for child in level.children]
        edges: Dict[Tuple[Box, Box], Edge] = {}

        def seen_as(op: Op) -> Box:
            box = self._leaves[op.id]
            if level.start <= box.start < level.end:
                return level.children[bisect.bisect(starts, box.start) - 1]
            while box.parent is not None and not box.parent.start <= level.start < box.parent.end:
                box = box.parent
            return box

        arriving = (wire for child in level.children for wire in self.wires_in(child))
        for wire in (*arriving, *self.wires_out(level)):
            ends = seen_as(wire.source), seen_as(wire.target)
            if ends not in edges:
                edges[ends] = Edge(*ends)
            edges[ends].wires.append(wire)
        return list(edges.values())


@memoized
def hierarchy_of(analysis: Analysis, view: str) -> Hierarchy:
    if view not in VIEWS:
        raise InputError(f"There is no view {view!r}. The views are {' and '.join(VIEWS)}.")
    graph = analysis.graph
    if view == "layers":
        return Hierarchy(graph, view, group_by_scope(graph))
    return Hierarchy(graph, view, group_by_segment(graph, Stages(analysis)))
