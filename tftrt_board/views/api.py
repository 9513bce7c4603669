"""Every JSON route, apart from HTTP: the plugin serves these answers, and an export stores them."""

from __future__ import annotations

from typing import Any, Callable, Dict, Sequence

from werkzeug.datastructures import MultiDict

from tftrt_board.analysis.analysis import Analysis
from tftrt_board.catalog import Catalog, Listing
from tftrt_board.model.errors import InputError
from tftrt_board.views import comparison, overlays, tables
from tftrt_board.views.details import details_view
from tftrt_board.views.engine_layers import layers_view
from tftrt_board.views.findings import findings_view
from tftrt_board.views.graph.box import ROOT
from tftrt_board.views.graph.levels import contents_view, levels_view, tensors_view
from tftrt_board.views.json_types import Json
from tftrt_board.views.log import log_view
from tftrt_board.views.markdown import markdown_report
from tftrt_board.views.options import read_options
from tftrt_board.views.search import search_view
from tftrt_board.views.summary import summary_view
from tftrt_board.views.timing import timing_view
from tftrt_board.views.what_if import blockers_view

_LISTING_WAIT = 0.25  # seconds; the tab asks again while the list is pending


class Request:
    def __init__(self, catalog: Catalog, query: MultiDict[str, str]) -> None:
        self.catalog = catalog
        self.query = query

    def __getitem__(self, key: str) -> str:
        if key not in self.query:
            raise InputError(f"This route needs the parameter {key!r}.")
        return self.query[key]

    @property
    def analysis(self) -> Analysis:
        return self.catalog.open(self["run"], read_options(self.query))

    @property
    def base(self) -> Analysis:
        """The run to compare with, as it was converted."""
        return self.catalog.open(self["base"])

    @property
    def view(self) -> str:
        return self.query.get("view", "segments")

    @property
    def boxes(self) -> list[str]:
        return self.query.getlist("box") or [ROOT]


def listing_view(listing: Listing) -> Json:
    # A graph with no engines may yet turn out to be an original.
    converted = [run for run in listing.runs if run.counts and run.counts.engine_count]
    candidates = converted if converted or listing.pending else listing.runs
    return {
        "runs": [{**run._asdict(), "counts": run.counts and run.counts._asdict()} for run in listing.runs],
        "first": next((run.name for run in candidates), None),
        "notices": [notice._asdict() for notice in listing.notices],
        "pending": listing.pending,
        "sources": listing.sources,
    }


def runs_view(catalog: Catalog, logdirs: Sequence[str]) -> Json:
    return {**listing_view(catalog.listing(_LISTING_WAIT)), "logdirs": logdirs}


OVERLAYS: Dict[str, Callable[[Request], Json]] = {
    "reason": lambda request: overlays.reason_overlay(request.analysis),
    "precision": lambda request: overlays.precision_overlay(request.analysis),
    "flops": lambda request: overlays.flops_overlay(request.analysis),
    "time": lambda request: overlays.time_overlay(request.analysis),
    "change": lambda request: comparison.change_overlay(request.base, request.analysis),
}


def _overlay(request: Request) -> Json:
    if request["name"] not in OVERLAYS:
        raise InputError(f"There is no overlay {request['name']!r}. The overlays are {', '.join(OVERLAYS)}.")
    return OVERLAYS[request["name"]](request)


ROUTES: Dict[str, Callable[[Request], Any]] = {
    "summary": lambda request: summary_view(request.analysis),
    "level": lambda request: levels_view(request.analysis, request.view, request.boxes),
    "tensors": lambda request: tensors_view(request.analysis, request.view, request.boxes),
    "contents": lambda request: contents_view(request.analysis, request.view),
    "details": lambda request: details_view(request.analysis, request.view, request["id"]),
    "search": lambda request: search_view(request.analysis, request["q"]),
    "overlay": _overlay,
    "findings": lambda request: findings_view(request.analysis),
    "engines": lambda request: tables.engines_view(request.analysis),
    "native": lambda request: tables.native_view(request.analysis),
    "work": lambda request: tables.work_view(request.analysis),
    "scopes": lambda request: tables.scopes_view(request.analysis),
    "time": lambda request: timing_view(request.analysis.timing),
    "layers": lambda request: layers_view(request.analysis.run),
    "log": lambda request: log_view(request.analysis.run),
    "brief": lambda request: comparison.brief_view(request.analysis),
    "comparison": lambda request: comparison.comparison_view(request.base, request.analysis),
    "fates": lambda request: comparison.fates_view(request.analysis),
    "blockers": lambda request: blockers_view(request.analysis),
    "markdown": lambda request: {"markdown": markdown_report(request.analysis)},
}
