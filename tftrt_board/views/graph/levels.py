"""The JSON of a view: its levels, the tensors on their edges, and its nodes in order."""

from __future__ import annotations

from typing import Dict, Iterable, List, Optional, Tuple, TypedDict

from tftrt_board.advice.analysis import Analysis
from tftrt_board.model.graph import Tensor, spec_of
from tftrt_board.model.memo import memoized
from tftrt_board.model.run import RunKind
from tftrt_board.views.graph.box import ROOT, Box, BoxKind, LoopBox, Placement
from tftrt_board.views.graph.hierarchy import Edge, EdgeKind, Hierarchy, hierarchy_of
from tftrt_board.views.graph.labels import Labels
from tftrt_board.views.graph.order import producers_first

_NEARLY_ALL = 0.95
_MOST_DRAWN = 6000  # boxes, after "Open all"


class BoxJson(TypedDict):
    """One box. Its nodes are `ContentsJson.nodes[start:end]`."""

    id: str
    kind: BoxKind
    placement: Placement
    label: str
    detail: str
    name: str
    ops: int
    ops_in_engines: int
    engines: int
    children: int
    start: int
    end: int


# An end that is not among the level's boxes is a box outside it. `from` cannot be a field of a class.
EdgeJson = TypedDict("EdgeJson", {"from": str, "to": str, "kind": EdgeKind, "crossing": bool})


class LevelJson(TypedDict):
    boxes: List[BoxJson]
    edges: List[EdgeJson]
    open_at_first: List[str]


LevelTensors = List[List[str]]  # for each of a level's edges, the dtype and shape of each tensor


class ContentsJson(TypedDict):
    """Each of `nodes` is an id, an engine, and whether the node counts as an op."""

    nodes: List[Tuple[str, Optional[str], bool]]
    open_all: List[str]
    open_all_is_partial: bool


def levels_view(analysis: Analysis, view: str, box_ids: Iterable[str]) -> Dict[str, LevelJson]:
    """The level inside each box that opens, by box id. The root also brings those open at first."""
    hierarchy = hierarchy_of(analysis, view)
    levels = {box.id: _level(analysis, view, box) for box in _groups(hierarchy, box_ids)}
    if ROOT in levels:
        levels.update(levels_view(analysis, view, levels[ROOT]["open_at_first"]))
    return levels


def tensors_view(analysis: Analysis, view: str, box_ids: Iterable[str]) -> Dict[str, LevelTensors]:
    return {
        box.id: [
            [spec_text(analysis, tensor) for tensor in edge.tensors] for edge in _edges(analysis, view, box)
        ]
        for box in _groups(hierarchy_of(analysis, view), box_ids)
    }


def contents_view(analysis: Analysis, view: str) -> ContentsJson:
    hierarchy = hierarchy_of(analysis, view)
    only_engines = view == "segments" and bool(analysis.model_graph.engines)
    wanted = _all_to_open(hierarchy.root, only_engines)
    opened, drawn = [], 0
    for box in wanted:
        drawn += len(box.children)
        if drawn <= _MOST_DRAWN:
            opened.append(box.id)
    return {
        "nodes": [(op.id, op.engine, not op.is_plumbing) for op in hierarchy.nodes],
        "open_all": opened,
        "open_all_is_partial": len(opened) < len(wanted),
    }


def spec_text(analysis: Analysis, tensor: Tensor) -> str:
    return str(spec_of(analysis.specs, tensor))


def _groups(hierarchy: Hierarchy, box_ids: Iterable[str]) -> List[Box]:
    boxes = (hierarchy.boxes.get(box_id) for box_id in box_ids)
    return [box for box in boxes if box is not None and box.op is None]


@memoized
def _edges(analysis: Analysis, view: str, box: Box) -> List[Edge]:
    return hierarchy_of(analysis, view).edges(box)


def _level(analysis: Analysis, view: str, box: Box) -> LevelJson:
    labels = Labels(analysis, hierarchy_of(analysis, view))
    edges = _edges(analysis, view, box)
    is_lone_engine = analysis.kind is RunKind.ENGINE
    links = [(edge.source, edge.target) for edge in edges if edge.kind != "loop"]
    return {
        "boxes": [_box(child, labels) for child in producers_first(box.children, links)],
        "edges": [_edge(edge) for edge in edges],
        "open_at_first": _open_at_first(box, is_lone_engine) if box.id == ROOT else [],
    }


def _box(box: Box, labels: Labels) -> BoxJson:
    label, detail = labels.of(box)
    return {
        "id": box.id,
        "kind": box.kind,
        "placement": box.placement,
        "label": label,
        "detail": detail,
        "name": box.name,
        "ops": int(box.ops),
        "ops_in_engines": int(box.ops_in_engines),
        "engines": box.engines_inside if isinstance(box, LoopBox) else int(box.engines),
        "children": len(box.children),
        "start": box.start,
        "end": box.end,
    }


def _edge(edge: Edge) -> EdgeJson:
    return {"from": edge.source.id, "to": edge.target.id, "kind": edge.kind, "crossing": edge.crosses}


def _open_at_first(root: Box, is_lone_engine: bool) -> List[str]:
    """The boxes to open at first: those around the first engine, or else around nearly all ops.

    A loop stays closed where there is an engine to show outside it.
    """

    def is_worth_opening(box: Box) -> bool:
        if root.engines and not is_lone_engine:
            hides_all = box.kind == "loop" and not _has_engine_outside_loops(box.parent or root)
            return box.engines > 0 and (box.kind == "section" or hides_all)
        return box.ops >= _NEARLY_ALL * root.ops or (is_lone_engine and box.kind == "section")

    path, box = [], root
    while candidates := [child for child in box.children if child.children and is_worth_opening(child)]:
        box = candidates[0]
        path.append(box.id)
    return path


def _has_engine_outside_loops(box: Box) -> bool:
    return box.kind == "engine" or any(
        _has_engine_outside_loops(child) for child in box.children if child.engines and child.kind != "loop"
    )


def _all_to_open(root: Box, only_engines: bool) -> List[Box]:
    """The boxes that "Open all" opens, outer ones first."""
    found = [root]
    for box in found:
        found += (
            child
            for child in box.children
            if child.children and (not only_engines or child.engines or child.placement == "tensorrt")
        )
    return found[1:]
