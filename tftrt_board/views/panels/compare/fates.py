"""What became of each op of a run's original."""

from __future__ import annotations

from typing import Dict, List, Optional, TypedDict

from tftrt_board.advice.analysis import Analysis
from tftrt_board.graph.compare import FateKind, fates
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Graph
from tftrt_board.model.run import RunKind
from tftrt_board.views.names import names_of

FATES: Dict[FateKind, str] = {
    "engine": "In an engine",
    "native": "Native",
    "folded": "Folded",
    "gone": "Gone",
    "unknown": "Gone, or in an engine of unknown contents",
    "added": "Added by the converter",
}


class FateJson(TypedDict):
    name: str
    label: str
    op: str
    fate: FateKind
    id: Optional[str]  # in the converted graph
    engine: Optional[str]


class FatesJson(TypedDict):
    ops: List[FateJson]
    titles: Dict[FateKind, str]


def fates_view(analysis: Analysis, original: Optional[Graph] = None) -> FatesJson:
    original = original or analysis.run.original
    if original is None or analysis.kind is not RunKind.MODEL:
        raise InputError("this run has no original beside it")
    names = names_of(analysis)
    rows: List[FateJson] = []
    for fate in fates(original, analysis.graph):
        op = fate.original or fate.converted
        assert op is not None
        rows.append(
            {
                "name": op.name,
                "label": names.short(op.name),
                "op": op.type,
                "fate": fate.kind,
                "id": fate.converted.id if fate.converted else None,
                "engine": fate.converted.engine if fate.converted else None,
            }
        )
    return {"ops": rows, "titles": FATES}
