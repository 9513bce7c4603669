"""Every JSON route, apart from HTTP: the plugin serves these answers, and an export stores them."""

from __future__ import annotations

import contextlib
from typing import Callable, Dict, Iterator, Mapping, Optional, Sequence

from tftrt_board.advice.analysis import Analysis
from tftrt_board.advice.ranking import Candidate, candidate
from tftrt_board.model.errors import InputError
from tftrt_board.views.graph import levels, search
from tftrt_board.views.graph.hierarchy import hierarchy_of
from tftrt_board.views.panels import (
    details,
    engine_layers,
    findings,
    listing,
    log,
    overlays,
    plan,
    rewrites,
    summary,
    tables,
    timing,
)
from tftrt_board.views.panels.compare import all_runs, best, fates, two_runs, what_if
from tftrt_board.views.reports import posts
from tftrt_board.views.reports.dot import layers, picture
from tftrt_board.views.routes.request import Request

_LISTING_WAIT = 0.25  # seconds; the tab asks again while the list is pending


Route = Callable[[Request], Mapping[str, object]]

# The routes about one run. The frontend takes each one's type from its return annotation.
ROUTES: Dict[str, Route] = {}


def _route(name: str) -> Callable[[Route], Route]:
    def register(answer: Route) -> Route:
        ROUTES[name] = answer
        return answer

    return register


def runs_route(request: Request, logdirs: Sequence[str]) -> listing.ListingJson:
    in_view = request.query.getlist("in_view")
    return listing.listing_view(request.catalog.listing(_LISTING_WAIT, in_view), logdirs)


def best_route(request: Request) -> best.BestRunsJson:
    """The best runs of the whole logdir."""
    return {"best": best.ranked_view(_candidates(request))}


def _candidates(request: Request) -> Iterator[Optional[Candidate]]:
    for run in request.catalog.listing().runs:
        if run.counts:
            with contextlib.suppress(InputError):  # a run that fails says why when it is opened
                yield request.remembered(run.name, candidate)


OVERLAYS: Dict[str, Callable[[Request], overlays.OverlayJson]] = {
    "reason": lambda request: overlays.reason_overlay(request.analysis),
    "precision": lambda request: overlays.precision_overlay(request.analysis),
    "flops": lambda request: overlays.flops_overlay(request.analysis),
    "time": lambda request: overlays.time_overlay(request.analysis),
    "change": lambda request: two_runs.change_overlay(request.base, request.analysis),
    "rewrite": lambda request: rewrites.rewrite_overlay(request.analysis),
}


@_route("summary")
def _summary(request: Request) -> summary.SummaryJson:
    return summary.summary_view(request.analysis)


def _standing_of(analysis: Analysis, name: str) -> listing.StandingJson:
    return listing.standing_json(analysis)


@_route("doomed")
def _doomed(request: Request) -> listing.StandingJson:
    """For the list of runs, so it takes no what-if and holds no analysis in memory."""
    return request.remembered(request["run"], _standing_of)


@_route("level")
def _level(request: Request) -> Dict[str, levels.LevelJson]:
    return levels.levels_view(request.analysis, request.view, request.boxes)


@_route("tensors")
def _tensors(request: Request) -> Dict[str, levels.LevelTensors]:
    return levels.tensors_view(request.analysis, request.view, request.boxes)


@_route("contents")
def _contents(request: Request) -> levels.ContentsJson:
    return levels.contents_view(request.analysis, request.view)


@_route("dot")
def _dot(request: Request) -> picture.DotJson:
    analysis, open_ids = request.analysis, request.query.getlist("box") or None
    if "opened" in request.query:
        open_ids = picture.unpack_open_boxes(hierarchy_of(analysis, request.view), request["opened"])
    return {"dot": picture.picture_dot(analysis, request.view, open_ids)}


@_route("details")
def _details(request: Request) -> details.DetailsJson:
    return details.details_view(request.analysis, request.view, request["id"])


@_route("search")
def _search(request: Request) -> search.SearchJson:
    return search.search_view(request.analysis, request["q"], request.query.get("view"))


@_route("overlay")
def _overlay(request: Request) -> overlays.OverlayJson:
    if request["name"] not in OVERLAYS:
        raise InputError(f"There is no overlay {request['name']!r}. The overlays are {', '.join(OVERLAYS)}.")
    return OVERLAYS[request["name"]](request)


@_route("findings")
def _findings(request: Request) -> findings.FindingsJson:
    return findings.findings_view(request.analysis)


@_route("plan")
def _plan(request: Request) -> plan.PlanAnswerJson:
    return plan.plan_view(request.analysis)


@_route("engines")
def _engines(request: Request) -> tables.EnginesJson:
    return tables.engines_view(request.analysis)


@_route("native")
def _native(request: Request) -> tables.NativeOpsJson:
    return tables.native_view(request.analysis)


@_route("work")
def _work(request: Request) -> tables.WorkJson:
    return tables.work_view(request.analysis)


@_route("scopes")
def _scopes(request: Request) -> tables.ScopesJson:
    return tables.scopes_view(request.analysis)


@_route("time")
def _time(request: Request) -> timing.TimeJson:
    return timing.timing_view(request.analysis.timing)


@_route("layers")
def _layers(request: Request) -> engine_layers.LayersJson:
    return engine_layers.layers_view(request.analysis.run)


@_route("layers_dot")
def _layers_dot(request: Request) -> layers.LayersDotJson:
    return layers.layers_dots(request.analysis)


@_route("log")
def _log(request: Request) -> log.LogJson:
    return log.log_view(request.analysis.run)


@_route("brief")
def _brief(request: Request) -> all_runs.BriefJson:
    return all_runs.brief_view(request.analysis)


@_route("comparison")
def _comparison(request: Request) -> two_runs.ComparisonJson:
    return two_runs.comparison_view(request.base, request.analysis)


@_route("rewrites")
def _rewrites(request: Request) -> rewrites.RewritesJson:
    return rewrites.rewrites_view(request.analysis)


@_route("fates")
def _fates(request: Request) -> fates.FatesJson:
    return fates.fates_view(request.analysis)


@_route("blockers")
def _blockers(request: Request) -> what_if.BlockersJson:
    return what_if.blockers_view(request.analysis)


@_route("markdown")
def _markdown(request: Request) -> posts.MarkdownJson:
    return posts.markdown_view(request.analysis)


@_route("answer")
def _answer(request: Request) -> posts.AnswerJson:
    return posts.answer_view(request.analysis)
