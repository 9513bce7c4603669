"""The parts of JSON that several views send."""

from __future__ import annotations

from typing import List, Optional, TypedDict

from tftrt_board.graph.counts import Counts
from tftrt_board.model.log import Quote
from tftrt_board.model.run import Role, Run


class CountsJson(TypedDict):
    engine_count: int
    nodes_after: int
    nodes_in_engines: int
    ops_in_engines: int
    ops_native: int
    unknown_engines: int  # engines whose contents the file does not hold


def counts_json(counts: Counts) -> CountsJson:
    return {
        "engine_count": counts.engine_count,
        "nodes_after": counts.nodes_after,
        "nodes_in_engines": counts.nodes_in_engines,
        "ops_in_engines": counts.ops_in_engines,
        "ops_native": counts.ops_native,
        "unknown_engines": counts.unknown_engines,
    }


class QuoteJson(TypedDict):
    path: str
    line: int
    text: str


def quote_json(quote: Quote) -> QuoteJson:
    return {"path": quote.path, "line": quote.line, "text": quote.text}


class PairingJson(TypedDict):
    role: Role
    source: str
    doubt: Optional[str]  # why a file that was chosen does not seem to belong


def pairings_json(run: Run) -> List[PairingJson]:
    return [{"role": each.role, "source": each.source, "doubt": each.doubt} for each in run.pairings]


class MeasurementJson(TypedDict):
    label: str
    first_ms: float
    median_ms: float
    calls: int


def measurements_json(run: Run) -> List[MeasurementJson]:
    return [
        {"label": each.label, "first_ms": each.first_ms, "median_ms": each.median_ms, "calls": each.calls}
        for each in run.recording.measurements
    ]
