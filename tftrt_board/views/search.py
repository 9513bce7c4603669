"""Search by name, op type or regular expression, across all levels."""

from __future__ import annotations

import contextlib
import time
from typing import (
    Callable,
    List,
    NamedTuple,
    Optional,
    TypedDict,
)

import re2

from tftrt_board.analysis.analysis import Analysis
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import ENGINE_OP
from tftrt_board.model.memo import memoized
from tftrt_board.views.graph.box import Placement, engine_box_id, op_box_id, op_placement
from tftrt_board.views.names import computing_ops, names_of

MOST_HITS = 2000
_REGEX_SIGNS = frozenset(r"\.^$*+?()[{|")
# RE2 takes time in proportion to the text times the pattern, so both are bounded.
_PATTERN_BYTES = 1 << 17
_SECONDS = 2.0


class _Entry(NamedTuple):
    id: str
    name: str
    type: str
    placement: Placement


class HitJson(TypedDict):
    id: str
    name: str
    type: str
    placement: Placement
    label: str


class SearchJson(TypedDict):
    total: int
    hits: List[HitJson]


def search_view(analysis: Analysis, text: str, limit: Optional[int] = MOST_HITS) -> SearchJson:
    """Engines come first and plumbing last, each in flow order."""
    entries, matches = _entries(analysis), _matcher(text)
    types = {name for name in {entry.type for entry in entries} if matches(name)}
    hits = [entry for entry in entries if entry.type in types or matches(entry.name)]
    names = names_of(analysis)
    return {
        "total": len(hits),
        "hits": [
            {
                "id": hit.id,
                "name": hit.name,
                "type": hit.type,
                "placement": hit.placement,
                "label": names.short(hit.name),
            }
            for hit in hits[:limit]
        ],
    }


@memoized
def _entries(analysis: Analysis) -> List[_Entry]:
    graph = analysis.graph
    plumbing = [op for op in graph.ops.values() if op.is_plumbing and op.id == op.name]
    nodes = computing_ops(graph.ops.values()) + plumbing
    engines = [
        _Entry(engine_box_id(name), name, ENGINE_OP, "tensorrt") for name in analysis.model_graph.engines
    ]
    return engines + [_Entry(op_box_id(op), op.name, op.type, op_placement(op)) for op in nodes]


def _matcher(text: str) -> Callable[[str], bool]:
    """Letter case is ignored. Text matches as it stands, and also as a pattern if it is one."""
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
        if pattern is not None and time.monotonic() > deadline:
            raise InputError("This pattern takes too long on this model. Try a simpler one.")
        return literal in name.lower() or (pattern is not None and pattern.search(name.encode()) is not None)

    return matches
