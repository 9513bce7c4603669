"""Search by name, op type, a box's title or a regular expression, across all levels."""

from __future__ import annotations

import contextlib
import re
import time
from typing import Callable, Dict, List, Optional, Tuple, TypedDict

import re2

from tftrt_board.advice.analysis import Analysis
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import ENGINE_OP, computing_ops
from tftrt_board.model.memo import memoized
from tftrt_board.views.graph.box import Box, LoopControl, Placement, engine_box_id, op_box_id, op_placement
from tftrt_board.views.graph.hierarchy import hierarchy_of
from tftrt_board.views.graph.labels import Labels
from tftrt_board.views.names import names_of

MOST_HITS = 2000
_PORT = re.compile(r"(?<=\w)(?::[a-z_]+)?:\d+$")  # of a tensor's name, such as Conv2D:0 or Conv2D:output:0
_REGEX_SIGNS = frozenset(r"\.^$*+?()[{|")
# RE2 takes time in proportion to the text times the pattern, so both are bounded.
_PATTERN_BYTES = 1 << 17
_SECONDS = 2.0

_Lines = Tuple[str, str]
_NO_LINES = ("", "")


class HitJson(TypedDict):
    id: str
    name: str
    type: str
    placement: Placement
    label: str  # the name as the tab shortens it
    title: str  # with `subtitle`, the two lines on its box; empty for an ordinary op
    subtitle: str
    node: int  # the index of a group's first node in `ContentsJson.nodes`; -1 for an op or an engine


class SearchJson(TypedDict):
    total: int
    hits: List[HitJson]


def search_view(
    analysis: Analysis, text: str, view: Optional[str] = None, limit: Optional[int] = MOST_HITS
) -> SearchJson:
    """The hits for `text`, the most exact first. frontend/src/data/offline_search.ts must agree.

    Among equals come engines, then the groups of `view`, ops and plumbing, each in flow order.
    """
    text = _PORT.sub("", text.strip())
    entries = [*_engines(analysis), *(_groups(analysis, view) if view else ()), *_ops(analysis)]
    matches = _matcher(text)
    types = {name for name in {entry["type"] for entry in entries} if matches(name)}
    hits = [
        entry
        for entry in entries
        if entry["type"] in types or any(map(matches, (entry["name"], entry["label"], entry["title"])))
    ]
    # Subtitles only sum up ops, so they are searched only if nothing else matches.
    hits = hits or [entry for entry in entries if matches(entry["subtitle"])]
    if text:
        hits.sort(key=lambda hit: _inexactness(hit, text))
    return {"total": len(hits), "hits": hits[:limit]}


def _inexactness(hit: HitJson, text: str) -> int:
    """Whole names come first, then what is inside a layer of that name, then the same in any letter case."""
    names = [f"/{each}/" for each in (hit["type"], hit["label"], hit["name"])]

    def tests(fold: Callable[[str], str]) -> Tuple[bool, bool]:
        wanted, folded = fold(f"/{text}/"), list(map(fold, names))
        return any(name.endswith(wanted) for name in folded), any(wanted in name for name in folded)

    return [*tests(str), *tests(str.lower), True].index(True)


def _hit(box_id: str, name: str, type: str, placement: Placement, label: str, lines: _Lines) -> HitJson:
    return {
        "id": box_id,
        "name": name,
        "type": type,
        "placement": placement,
        "label": label,
        "title": lines[0],
        "subtitle": lines[1],
        "node": -1,
    }


@memoized
def _titled(analysis: Analysis, view: str) -> Dict[Box, _Lines]:
    hierarchy = hierarchy_of(analysis, view)
    labels = Labels(analysis, hierarchy)
    boxes = (box for box in hierarchy.boxes.values() if box.kind != "op" and box is not hierarchy.root)
    return {box: labels.of(box) for box in boxes}


@memoized
def _lines_by_id(analysis: Analysis) -> Dict[str, _Lines]:
    return {box.id: lines for box, lines in _titled(analysis, "segments").items()}


@memoized
def _engines(analysis: Analysis) -> List[HitJson]:
    names, lines = names_of(analysis), _lines_by_id(analysis)
    ids = {name: engine_box_id(name) for name in analysis.model_graph.engines}
    return [
        _hit(box_id, name, ENGINE_OP, "tensorrt", names.short(name), lines.get(box_id, _NO_LINES))
        for name, box_id in ids.items()
    ]


@memoized
def _groups(analysis: Analysis, view: str) -> List[HitJson]:
    engines = {hit["id"] for hit in _engines(analysis)}
    names, hits = names_of(analysis), []
    for box, lines in _titled(analysis, view).items():
        if (box.op is None or isinstance(box, LoopControl)) and box.id not in engines:
            hit = _hit(box.id, box.name, "", box.placement, names.short(box.name), lines)
            hit["node"] = box.start
            hits.append(hit)
    return hits


@memoized
def _ops(analysis: Analysis) -> List[HitJson]:
    ops, names, lines = analysis.graph.ops.values(), names_of(analysis), _lines_by_id(analysis)
    plumbing = [op for op in ops if op.is_plumbing and op.id == op.name]
    ids = {op: op_box_id(op) for op in computing_ops(ops) + plumbing}
    return [
        _hit(box_id, op.name, op.type, op_placement(op), names.of_op(op), lines.get(box_id, _NO_LINES))
        for op, box_id in ids.items()
    ]


def _matcher(text: str) -> Callable[[str], bool]:
    """A test for names that ignores case. `text` matches literally, and also as a pattern if valid."""
    literal, pattern = text.lower(), None
    if not _REGEX_SIGNS.isdisjoint(text):
        options = re2.Options()
        options.case_sensitive = options.log_errors = False
        options.never_capture = True
        options.max_mem = _PATTERN_BYTES
        with contextlib.suppress(re2.error):
            pattern = re2.compile(text.encode(), options)
    deadline = time.monotonic() + _SECONDS

    def matches(name: str) -> bool:
        if not name:
            return False
        if pattern is not None and time.monotonic() > deadline:
            raise InputError("This pattern takes too long on this model. Try a simpler one.")
        return literal in name.lower() or (pattern is not None and pattern.search(name.encode()) is not None)

    return matches
