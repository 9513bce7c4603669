"""One HTML file that works offline: the frontend, with every answer that it can ask for."""

from __future__ import annotations

import base64
import gzip
import hashlib
import html
import json
from itertools import chain
from typing import Dict, Iterator, List, Mapping, Optional, Sequence, Tuple

from werkzeug.datastructures import MultiDict

from tftrt_board.analysis.analysis import Analysis
from tftrt_board.analysis.wording import shared_length
from tftrt_board.catalog import Catalog, Listing, RunEntry
from tftrt_board.model.errors import InputError, Notice
from tftrt_board.views.api import OVERLAYS, ROUTES
from tftrt_board.views.best import best_view
from tftrt_board.views.bundle import read_script
from tftrt_board.views.graph.hierarchy import VIEWS, hierarchy_of
from tftrt_board.views.listing import listing_view
from tftrt_board.views.request import Request
from tftrt_board.views.search import search_view

_Query = Dict[str, str]
_Answer = Tuple[str, _Query, Mapping[str, object]]

_NEIGHBOURS = 6
_WITH_PARAMETERS = frozenset({"level", "tensors", "contents", "details", "search", "overlay", "comparison"})

# As in TensorBoard's own policy, eval is allowed: browser automation needs it.
_PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
script-src 'sha256-{digest}' 'unsafe-eval'; worker-src blob:; img-src blob: data:; style-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>{title} · TF-TRT</title>
<body>
<noscript>This report needs JavaScript.</noscript>
<script type="text/plain" id="tftrt-report">{pack}</script>
<script type="module">{script}</script>
"""


def export_around(request: Request) -> str:
    """The requested run as its options have it, with the runs nearest in name to compare it with."""
    name, listing = request.analysis.run.name, request.catalog.listing()
    nearest = listing._replace(runs=_nearest(name, listing))
    return export_runs(request.catalog, nearest, request.query.to_dict())[0]


def _nearest(name: str, listing: Listing) -> List[RunEntry]:
    by_distance = sorted(listing.runs, key=lambda run: (run.name != name, -shared_length(name, run.name)))
    return [run for run in listing.runs if run in by_distance[:_NEIGHBOURS]]


def export_runs(
    catalog: Catalog, listing: Listing, shown: Optional[Mapping[str, str]] = None
) -> Tuple[str, List[Notice]]:
    """The page, and what could not be read. `shown` is the query of the run to start with."""
    notices = list(listing.notices)
    answers: Dict[str, List[_Answer]] = {}

    def options_of(name: str) -> Mapping[str, str]:
        return shown if shown and shown["run"] == name else {"run": name}

    for run in listing.runs:
        try:
            answers[run.name] = list(_run_answers(catalog, options_of(run.name), listing))
        except InputError as error:
            notices.append(Notice(run.name, str(error)))
    exported = Listing([run for run in listing.runs if run.name in answers], notices, False, {})
    exported.required_runs()
    runs = listing_view(exported)
    if shown:
        runs["first"] = shown["run"]
    best = best_view((name, Request(catalog, MultiDict(options_of(name))).analysis) for name in answers)
    all_answers: List[_Answer] = [("runs", {}, runs), ("best", {}, {"best": best})]
    all_answers += chain.from_iterable(answers.values())
    return _page(runs["first"] or "", all_answers), notices


def _run_answers(catalog: Catalog, options: Mapping[str, str], listing: Listing) -> Iterator[_Answer]:
    """The options are baked in: the page asks by the run's name alone."""
    analysis = Request(catalog, MultiDict(options)).analysis
    run = {"run": options["run"]}
    for route, query in chain(_requests(analysis), _comparisons(options["run"], listing)):
        try:
            answer = ROUTES[route](Request(catalog, MultiDict({**options, **query})))
        except InputError as error:
            answer = {"refused": str(error)}
        yield route, {**run, **query}, answer
    yield "search", {**run, "q": ""}, search_view(analysis, "", limit=None)


def _comparisons(name: str, listing: Listing) -> Iterator[Tuple[str, _Query]]:
    """With the runs nearest in name, and with itself, which a what-if is compared with."""
    for base in _nearest(name, listing):
        yield "comparison", {"base": base.name}
        yield "overlay", {"name": "change", "base": base.name}


def _requests(analysis: Analysis) -> Iterator[Tuple[str, _Query]]:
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


def _page(title: str, answers: Sequence[_Answer]) -> str:
    # Base64 keeps every name away from the HTML parser.
    packed = gzip.compress(
        json.dumps({"worker": read_script("worker.js"), "answers": answers}).encode(), mtime=0
    )
    script = read_script("index.js")
    return _PAGE.format(
        title=html.escape(title),
        pack=base64.b64encode(packed).decode(),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
