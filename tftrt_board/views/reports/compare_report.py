"""What the `compare` command says. The keys of its JSON are public: docs/reference/command.md lists them."""

from __future__ import annotations

from typing import List, NamedTuple, Optional, Sequence, TypedDict

from tftrt_board.advice.analysis import Analysis
from tftrt_board.views.panels.compare.all_runs import BriefJson, brief_view
from tftrt_board.views.panels.compare.best import BestJson, best_view
from tftrt_board.views.panels.compare.fates import FateJson, fates_view
from tftrt_board.views.panels.compare.two_runs import ComparisonJson, are_models, comparison_view
from tftrt_board.views.reports.report import FORMAT


class CompareReport(NamedTuple):
    runs: List[BriefJson]
    comparison: Optional[ComparisonJson]  # of A with B
    original: Optional[List[FateJson]]  # for a run that is compared with its original
    best: List[BestJson]


class _OptionalInCompare(TypedDict, total=False):
    original: List[FateJson]


class CompareJson(_OptionalInCompare):
    format: int
    runs: List[BriefJson]
    best: List[BestJson]


class CompareTwoJson(CompareJson, ComparisonJson):
    pass


def compare_all(runs: Sequence[Analysis]) -> CompareReport:
    """Compares the runs under one path. A single run is compared with its original."""
    original = fates_view(runs[0])["ops"] if len(runs) == 1 else None
    best = best_view((each.run.name, each) for each in runs)
    return CompareReport([brief_view(run) for run in runs], None, original, best)


def compare_two(a: Analysis, b: Analysis, title_a: str, title_b: str) -> CompareReport:
    comparison = comparison_view(a, b, (title_a, title_b))
    runs = [_brief_named(a, title_a), _brief_named(b, title_b)]
    a_is_original = are_models(a, b) and not a.run.is_converted
    original = fates_view(b, a.graph)["ops"] if a_is_original else None
    return CompareReport(runs, comparison, original, comparison["best"])


def _brief_named(analysis: Analysis, path: str) -> BriefJson:
    return {**brief_view(analysis), "name": path, "title": analysis.run.title if path == "." else path}


def compare_json(report: CompareReport) -> CompareJson:
    answer: CompareJson = {"format": FORMAT, "runs": report.runs, "best": report.best}
    if report.original is not None:
        answer["original"] = report.original
    if report.comparison is None:
        return answer
    of_two: CompareTwoJson = {**report.comparison, **answer}
    return of_two
