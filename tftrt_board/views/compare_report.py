"""What the `compare` command says. The keys of its JSON are public: docs/command.md lists them."""

from __future__ import annotations

from typing import List, NamedTuple, Optional, Sequence, TypedDict

from tftrt_board.analysis.analysis import Analysis
from tftrt_board.views.brief import BriefJson, brief_view
from tftrt_board.views.comparison import ComparisonJson, are_models, comparison_view
from tftrt_board.views.fates import FateJson, fates_view
from tftrt_board.views.report import FORMAT


class CompareReport(NamedTuple):
    runs: List[BriefJson]
    comparison: Optional[ComparisonJson]  # of A with B
    original: Optional[List[FateJson]]  # for a run that is compared with its original


class _OptionalInCompare(TypedDict, total=False):
    original: List[FateJson]


class CompareJson(_OptionalInCompare):
    format: int
    runs: List[BriefJson]


class CompareTwoJson(CompareJson, ComparisonJson):
    pass


def compare_all(runs: Sequence[Analysis]) -> CompareReport:
    """The runs under one path. A single run is compared with its original."""
    original = fates_view(runs[0])["ops"] if len(runs) == 1 else None
    return CompareReport([brief_view(run) for run in runs], None, original)


def compare_two(a: Analysis, b: Analysis, title_a: str, title_b: str) -> CompareReport:
    comparison = comparison_view(a, b)
    runs: List[BriefJson] = [{**brief_view(a), "name": title_a}, {**brief_view(b), "name": title_b}]
    a_is_original = are_models(a, b) and not a.run.is_converted
    original = fates_view(b, a.graph)["ops"] if a_is_original else None
    return CompareReport(runs, comparison, original)


def compare_json(report: CompareReport) -> CompareJson:
    answer: CompareJson = {"format": FORMAT, "runs": report.runs}
    if report.original is not None:
        answer["original"] = report.original
    if report.comparison is None:
        return answer
    of_two: CompareTwoJson = {**report.comparison, **answer}
    return of_two
