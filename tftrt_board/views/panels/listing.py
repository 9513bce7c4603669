"""The list of runs."""

from __future__ import annotations

from typing import Dict, List, Optional, Sequence, TypedDict

from tftrt_board.advice.analysis import Analysis
from tftrt_board.catalog import Listing, RunEntry
from tftrt_board.graph.share import Basis
from tftrt_board.model.credentials import masked
from tftrt_board.model.run import Role, RunKind
from tftrt_board.views.panels.gpu_result import GpuStandingJson, gpu_standing
from tftrt_board.views.shared import CountsJson, counts_json


class RunEntryJson(TypedDict):
    name: str
    title: str
    kind: RunKind
    counts: Optional[CountsJson]
    revision: str
    has_result: bool  # a script's, in a file
    paired: Sequence[str]  # the names that its other files would have as runs of their own


class NoticeJson(TypedDict):
    path: str
    message: str
    is_problem: bool


class ListingJson(TypedDict):
    runs: List[RunEntryJson]
    first: Optional[str]  # the run to show when none is asked for
    notices: List[NoticeJson]
    pending: bool
    sources: Dict[Role, List[str]]
    logdirs: Sequence[str]


class DoomedJson(TypedDict):
    """The engines that will not build, and the others that will give wrong results."""

    failing_engines: List[str]
    wrong_engines: List[str]
    failed_engines: List[str]  # those of `failing_engines` whose build was really tried


def doomed_json(analysis: Analysis) -> DoomedJson:
    failing, wrong, failed = analysis.doomed
    return {"failing_engines": [*failed, *failing], "wrong_engines": wrong, "failed_engines": list(failed)}


class StandingJson(DoomedJson):
    """What the list of runs shows once a run's shapes are known."""

    judged_by: Basis
    share: Optional[float]  # of what it is judged by
    on_gpu: Optional[GpuStandingJson]


def standing_json(analysis: Analysis) -> StandingJson:
    value, basis = analysis.share.value, analysis.share.basis
    return {**doomed_json(analysis), "judged_by": basis, "share": value, "on_gpu": gpu_standing(analysis)}


def listing_view(listing: Listing, logdirs: Sequence[str] = ()) -> ListingJson:
    # A graph with no engines may yet turn out to be an original.
    converted = [run for run in listing.runs if run.counts and run.counts.engine_count]
    candidates = converted if converted or listing.pending else listing.runs
    return {
        "runs": [_entry(run) for run in listing.runs],
        "first": candidates[0].name if candidates else None,
        "notices": [
            {"path": notice.path, "message": notice.message, "is_problem": notice.is_problem}
            for notice in listing.notices
        ],
        "pending": listing.pending,
        "sources": listing.sources,
        "logdirs": list(map(masked, logdirs)),
    }


def _entry(run: RunEntry) -> RunEntryJson:
    return {
        "name": run.name,
        "title": run.title,
        "kind": run.kind,
        "counts": counts_json(run.counts) if run.counts else None,
        "revision": run.revision,
        "has_result": run.has_result,
        "paired": run.paired,
    }
