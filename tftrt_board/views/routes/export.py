"""One HTML file that works offline: the frontend, with every answer that it can ask for."""

from __future__ import annotations

import base64
import gzip
import hashlib
import html
import json
from itertools import chain
from typing import Dict, Iterator, List, Mapping, Optional, Sequence, Set, Tuple

from tftrt_board.advice.analysis import Analysis
from tftrt_board.catalog import Catalog, Listing, RunEntry
from tftrt_board.model.errors import InputError, Notice
from tftrt_board.model.settings import Change
from tftrt_board.model.wording import shared_length
from tftrt_board.views.graph.hierarchy import VIEWS, hierarchy_of
from tftrt_board.views.graph.search import search_view
from tftrt_board.views.options import change_query
from tftrt_board.views.panels.compare.best import best_view
from tftrt_board.views.panels.listing import listing_view
from tftrt_board.views.routes.api import OVERLAYS, ROUTES
from tftrt_board.views.routes.bundle import read_script
from tftrt_board.views.routes.query import Query
from tftrt_board.views.routes.request import Request

_Parameters = Dict[str, str]

_NEIGHBOURS = 6
_WITH_PARAMETERS = frozenset(
    {"dot", "level", "tensors", "contents", "details", "search", "overlay", "comparison"}
)

# As in TensorBoard's own policy, eval is allowed: browser automation needs it.
_PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
script-src 'sha256-{digest}' 'unsafe-eval'; worker-src blob:; img-src blob: data:; style-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>{title} · TF-TRT</title>
<body>
<noscript>This report needs JavaScript.</noscript>
<script type="text/plain" id="tftrt-report">{pack}</script>
<script type="module">{script}</script>
"""


def export_requested(request: Request) -> str:
    """The page for the requested run and its what-if.

    It also holds the runs that `include` names, or by default those nearest in name.
    """
    name, listing = request.analysis.run.name, request.catalog.listing()
    if "include" in request.query:
        runs = _named({name, *request.query.getlist("include")}, listing)
        listing = listing._replace(runs=runs, notices=[])  # notices would name files that were not asked for
    else:
        listing = listing._replace(runs=_nearest(name, listing))
    return _export(request, listing)[0]


def export_runs(catalog: Catalog, listing: Listing) -> Tuple[str, List[Notice]]:
    """The page, and what could not be read."""
    return _export(Request(catalog, Query()), listing)


def _named(names: Set[str], listing: Listing) -> List[RunEntry]:
    if unknown := names.difference(run.name for run in listing.runs):
        raise InputError(f"there is no run named {min(unknown)!r}")
    return [run for run in listing.runs if run.name in names]


def _nearest(name: str, listing: Listing) -> List[RunEntry]:
    by_distance = sorted(listing.runs, key=lambda run: (run.name != name, -shared_length(name, run.name)))
    return [run for run in listing.runs if run in by_distance[:_NEIGHBOURS]]


def _export(request: Request, listing: Listing) -> Tuple[str, List[Notice]]:
    """The page for the listed runs, and what could not be read. It opens on the request's run, if any."""
    notices = list(listing.notices)
    answers: List[str] = []
    included: List[RunEntry] = []
    for run in listing.runs:
        try:
            answers += list(_run_answers(request, run.name, _bases(request, run.name, listing)))
            included.append(run)
        except InputError as error:
            notices.append(Notice(run.title, str(error)))
    exported = Listing(included, notices, False, {})
    exported.required_runs()
    runs = listing_view(exported)
    runs["first"] = request.query.get("run", runs["first"])
    best = best_view((run.name, request.open(run.name)) for run in included)
    answers += [_packed("runs", {}, runs), _packed("best", {}, {"best": best})]
    title = next((run.title for run in included if run.name == runs["first"]), "")
    prediction = None
    if change := request.change:
        prediction = {"run": request["run"], **change_query(change)}
        answers += _run_answers(request, request["run"], [request["run"]], change)
    return _page(title, answers, prediction), notices


def _bases(request: Request, name: str, listing: Listing) -> List[str]:
    """What a run can be compared with: the runs nearest in name, and the one that the viewer chose."""
    near = _nearest(name, listing)
    return [run.name for run in listing.runs if run in near or run.name == request.query.get("base")]


def _run_answers(
    request: Request, name: str, bases: Sequence[str], change: Optional[Change] = None
) -> Iterator[str]:
    """Every answer about one run, packed.

    The viewer's pairings and shapes are baked in, so the page asks only by the run's name and what-if.
    """
    run = {"run": name, **(change_query(change) if change else {})}
    about_run = request.about(run)
    for route, query in chain(_requests(about_run.analysis), _comparisons(bases)):
        try:
            answer = ROUTES[route](about_run.asking(query))
        except InputError as error:
            answer = {"refused": str(error)}
        yield _packed(route, {**run, **query}, answer)
    for view in VIEWS:
        yield _packed(
            "search", {**run, "view": view, "q": ""}, search_view(about_run.analysis, "", view, limit=None)
        )


def _packed(route: str, query: _Parameters, answer: Mapping[str, object]) -> str:
    """One answer as JSON text, which takes less memory than objects and spares the garbage collector."""
    return json.dumps([route, query, answer])


def _comparisons(bases: Sequence[str]) -> Iterator[Tuple[str, _Parameters]]:
    for base in bases:
        yield "comparison", {"base": base}
        yield "overlay", {"name": "change", "base": base}


def _requests(analysis: Analysis) -> Iterator[Tuple[str, _Parameters]]:
    yield from ((route, {}) for route in ROUTES if route not in _WITH_PARAMETERS)
    yield from (("overlay", {"name": name}) for name in OVERLAYS if name != "change")
    yield from (("details", {"id": f"op:{op_id}"}) for op_id in analysis.graph.ops)
    for view in VIEWS:
        yield "contents", {"view": view}
        for box in hierarchy_of(analysis, view).boxes.values():
            if not box.id.startswith("op:"):
                yield "details", {"view": view, "id": box.id}
            if box.op is None:
                yield from ((route, {"view": view, "box": box.id}) for route in ("level", "tensors"))


def _page(title: str, answers: Sequence[str], prediction: Optional[_Parameters]) -> str:
    # Base64 keeps every name away from the HTML parser.
    head = json.dumps({"worker": read_script("worker.js"), "prediction": prediction})
    packed = gzip.compress("\n".join([head, *answers]).encode(), mtime=0)
    script = read_script("index.js")
    return _PAGE.format(
        title=html.escape(title),
        pack=base64.b64encode(packed).decode(),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
