"""The graph's picture as DOT: closed boxes are nodes, and open ones are clusters."""

from __future__ import annotations

import re
from typing import Collection, Dict, Iterator, List, Optional, Tuple, TypedDict

from tftrt_board.advice.analysis import Analysis
from tftrt_board.model.errors import InputError
from tftrt_board.model.run import RunKind
from tftrt_board.model.wording import plural
from tftrt_board.views.graph.box import ROOT, Box
from tftrt_board.views.graph.hierarchy import Edge, Hierarchy, hierarchy_of
from tftrt_board.views.graph.labels import Labels
from tftrt_board.views.graph.levels import levels_view, spec_text
from tftrt_board.views.reports.dot.writer import Cluster, Dot
from tftrt_board.views.verdict import caption_lines

# The tab's colours, lightened to lie under black text.
TENSORRT_FILL, _NATIVE_FILL = "#80cbc4", "#fbdfb2"
_OUTLINES = {"tensorrt": "#00897b", "native": "#f2b04e", "mixed": "#9aa0a6"}
_CROSSING = {"color": "#3c4043", "penwidth": "2"}
_EDGE_STYLES = {"control": "dotted", "loop": "dashed"}
_EDGE_NOTES = {"control": "A dotted edge only sets an order.", "loop": "A dashed edge goes back in a loop."}


class DotJson(TypedDict):
    dot: str


def picture_dot(analysis: Analysis, view: str, open_ids: Optional[Collection[str]] = None) -> str:
    """The graph as DOT. With no `open_ids`, it opens the boxes that the tab opens at first."""
    if analysis.run.graph is None:
        raise InputError("this run has no graph to draw")
    if open_ids is None:
        open_ids = levels_view(analysis, view, [ROOT])[ROOT]["open_at_first"]
    return _Picture(analysis, hierarchy_of(analysis, view), frozenset(open_ids)).text(caption_lines(analysis))


def unpack_open_boxes(hierarchy: Hierarchy, packed: str) -> List[str]:
    """The ids of the open boxes. The tab packs them, since after "Open all" they would not fit in a URL.

    `packed` is hexadecimal, with a bit for each drawn box that can open. The boxes are in the order of
    their nodes, each before those inside it.
    """
    if not re.fullmatch("[0-9a-f]*", packed):
        raise InputError("opened must be hexadecimal digits.")
    bits = (bit for digit in packed for bit in f"{int(digit, 16):04b}")

    def opened_in(level: Box) -> Iterator[str]:
        for box in level.children:
            if box.children and next(bits, "0") == "1":
                yield box.id
                yield from opened_in(box)

    return list(opened_in(hierarchy.root))


class _Picture:
    def __init__(self, analysis: Analysis, hierarchy: Hierarchy, open_ids: Collection[str]) -> None:
        self._analysis = analysis
        self._hierarchy = hierarchy
        self._open_ids = open_ids
        self._labels = Labels(analysis, hierarchy)

    def text(self, caption: List[str]) -> str:
        closed = list(self._closed_in(self._hierarchy.root))
        edges = self._edges(closed)
        dot = Dot(caption, self._legend(), _notes(closed, edges))
        ids = {box: dot.node(self._labels.of(box), **_look(box)) for box in closed}
        for edge in edges:
            dot.edge(ids[edge.source], ids[edge.target], self._carried(edge), **_stroke(edge))
        for cluster in self._cluster(self._hierarchy.root, ids).clusters:
            dot.cluster(cluster)
        return dot.text()

    def _is_open(self, box: Box) -> bool:
        return bool(box.children) and box.id in self._open_ids

    def _closed_in(self, level: Box) -> Iterator[Box]:
        for box in level.children:
            yield from self._closed_in(box) if self._is_open(box) else (box,)

    def _edges(self, closed: List[Box]) -> List[Edge]:
        holders = {op.id: box for box in closed for op in self._hierarchy.nodes_of(box)}
        edges: Dict[Tuple[Box, Box], Edge] = {}
        for target in closed:
            for wire in self._hierarchy.wires_in(target):
                if source := holders.get(wire.source.id):
                    edges.setdefault((source, target), Edge(source, target)).wires.append(wire)
        return list(edges.values())

    def _carried(self, edge: Edge) -> str:
        tensors = edge.tensors
        if len(tensors) > 1:
            return plural(len(tensors), "tensor")
        return spec_text(self._analysis, tensors[0]) if tensors else ""

    def _cluster(self, level: Box, ids: Dict[Box, str]) -> Cluster:
        return Cluster(
            () if level is self._hierarchy.root else self._labels.of(level),
            _OUTLINES[level.placement],
            [ids[box] for box in level.children if box in ids],
            [self._cluster(box, ids) for box in level.children if self._is_open(box)],
        )

    def _legend(self) -> Dict[str, str]:
        if self._analysis.kind is RunKind.ENGINE:
            return {TENSORRT_FILL: "TensorRT"}
        return {TENSORRT_FILL: "TensorRT", _NATIVE_FILL: "TensorFlow (native)"}


def _look(box: Box) -> Dict[str, str]:
    look = {"color": _OUTLINES[box.placement], "tooltip": box.name or box.id}
    if box.kind in ("input", "output"):
        return {**look, "shape": "oval", "color": _OUTLINES["mixed"], "fillcolor": "white"}
    if box.placement == "mixed":
        share = min(max(box.ops_in_engines / (box.ops or 1), 0.02), 0.98)  # both colours stay in sight
        return {**look, "style": "striped", "fillcolor": f"{TENSORRT_FILL};{share:.2f}:{_NATIVE_FILL}"}
    return {**look, "fillcolor": TENSORRT_FILL if box.placement == "tensorrt" else _NATIVE_FILL}


def _stroke(edge: Edge) -> Dict[str, str]:
    return {"style": _EDGE_STYLES.get(edge.kind, "solid"), **(_CROSSING if edge.crosses else {})}


def _notes(closed: List[Box], edges: List[Edge]) -> List[str]:
    notes = []
    if any(box.placement == "mixed" for box in closed):
        notes.append("A box of two colours is split by its share of ops.")
    if any(edge.crosses for edge in edges):
        notes.append("A dark edge crosses an engine's boundary.")
    kinds = {edge.kind for edge in edges}
    return notes + [note for kind, note in _EDGE_NOTES.items() if kind in kinds]
