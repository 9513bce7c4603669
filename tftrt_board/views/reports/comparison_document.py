"""A comparison as a readable document."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Dict, Iterator, List, Sequence, Set, Tuple

from tftrt_board.graph.counts import Counts
from tftrt_board.model.wording import duration, listing, percent, plural, tally
from tftrt_board.views.panels.compare.all_runs import BriefJson
from tftrt_board.views.panels.compare.fates import FATES, FateJson
from tftrt_board.views.panels.compare.two_runs import ComparisonJson, LayerMovesJson, UnmatchedJson
from tftrt_board.views.panels.engine_layers import layers_comparison_lines
from tftrt_board.views.reports.blocks import Block, Grid, Heading, Verbatim, shortened_grid
from tftrt_board.views.reports.compare_report import CompareReport
from tftrt_board.views.shared import CountsJson

_DIRECTIONS = {
    "to_tensorrt": ("into TensorRT", "In A they were native"),
    "to_native": ("out of TensorRT", "In B they are native"),
}


def comparison_document(report: CompareReport) -> List[Block]:
    comparison = report.comparison
    blocks: List[Block] = []
    if any(run["counts"] for run in report.runs):
        blocks.append(_runs_grid(report.runs))
    for best in report.best:
        blocks += [Heading(1, best["headline"]), *best["notes"]]
    if report.original is not None:
        blocks += _fates(report.original)
    elif comparison and (comparison["only_in_a"] or comparison["shared_ops"]):
        blocks += _moves(comparison)
    if comparison and comparison["engine_layers"]:
        lines = layers_comparison_lines(comparison["engine_layers"])
        blocks += [Heading(1, "Engine layers"), Verbatim(lines)]
    return blocks


def _runs_grid(runs: Sequence[BriefJson]) -> Grid:
    columns: List[Tuple[str, Sequence[object]]] = [("Run", [run["title"] for run in runs])]
    for key in _differing_settings(runs):
        columns.append((key, [run["settings"].get(key, "?") for run in runs]))
    columns += [
        ("Engines", [run["counts"]["engine_count"] if run["counts"] else "" for run in runs]),
        ("Coverage", [_coverage(run["counts"]) if run["counts"] else "" for run in runs]),
    ]
    if any(run["judged_by"] == "flops" for run in runs):
        shares = (run["flops_share"] for run in runs)
        columns.insert(-1, ("FLOPs", ["" if share is None else percent(share) for share in shares]))
    columns.append(("Switches", [run["switches"] if run["counts"] else "" for run in runs]))
    times = [_time(run) for run in runs]
    if any(times):
        columns.append(("Time a call", times))
    columns.append(("Findings", [_problem_codes(run) for run in runs]))
    titles, cells_by_column = zip(*columns)
    return Grid(titles, list(zip(*cells_by_column)))


def _differing_settings(runs: Sequence[BriefJson]) -> List[str]:
    values: Dict[str, Set[str]] = defaultdict(set)
    for run in runs:
        for key, value in run["settings"].items():
            values[key].add(value)
    return sorted(key for key in values if len(values[key]) > 1)


def _coverage(counts: CountsJson) -> str:
    coverage = Counts(**counts).coverage
    return "" if coverage is None else percent(coverage)


def _time(run: BriefJson) -> str:
    timing = run["timing"]
    if timing is None or timing["of_original"] or not timing["per_call_us"]:
        return ""
    return f"{duration(timing['per_call_us'])} {timing['basis']}"


def _problem_codes(run: BriefJson) -> str:
    return " ".join(finding["code"] for finding in run["findings"] if finding["severity"] != "info")


def _moves(result: ComparisonJson) -> Iterator[Block]:
    if result["caveat"]:
        yield Heading(1, result["caveat"])
    elif not result["shared_ops"]:
        yield Heading(1, "The two share no op name, so they seem to be different models")
        return
    yield Heading(1, result["headline"])
    yield from result["remarks"]
    for direction, (way, why) in _DIRECTIONS.items():
        moves = [move for move in result["moves"] if move["direction"] == direction]
        reasons = Counter(move["reason"] for move in moves).most_common()
        rows = [
            (why_not, count, tally(m["op"] for m in moves if m["reason"] == why_not))
            for why_not, count in reasons
        ]
        yield from _section(f"{plural(len(moves), 'op')} moved {way}", (why, "Ops", "Op types"), rows)
    yield from _unmatched(result["unmatched"])
    yield from _by_layer(result["by_layer"])
    groups = [(each["kind"], listing(each["before"]), listing(each["after"])) for each in result["engines"]]
    yield from _section("Engines", ("Change", "In A", "In B"), groups)


def _section(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> List[Block]:
    return [Heading(1, title), *shortened_grid(header, rows)] if rows else []


def _unmatched(ops: Sequence[UnmatchedJson]) -> List[Block]:
    groups: Dict[Tuple[str, str], List[str]] = defaultdict(list)
    for op in ops:
        groups[op["only_in"].upper(), "native" if op["placement"] == "native" else "in TensorRT"].append(
            op["op"]
        )
    rows = [(*group, len(types), tally(types)) for group, types in groups.items()]
    return _section("Ops that only one run has", ("Only in", "Placement", "Ops", "Op types"), rows)


def _by_layer(layers: Sequence[LayerMovesJson]) -> List[Block]:
    columns = {
        "Into TensorRT": [row["to_tensorrt"] for row in layers],
        "Out of it": [row["to_native"] for row in layers],
        "Only in A, native": [row["native_only_in_a"] for row in layers],
        "Only in A, TensorRT": [row["tensorrt_only_in_a"] for row in layers],
        "Only in B, native": [row["native_only_in_b"] for row in layers],
        "Only in B, TensorRT": [row["tensorrt_only_in_b"] for row in layers],
    }
    used = {title: counts for title, counts in columns.items() if any(counts)}
    rows = sorted(zip((row["layer"] for row in layers), *used.values()), key=lambda row: -sum(row[1:]))
    return _section("By layer", ("Layer", *used), rows)


def _fates(ops: Sequence[FateJson]) -> List[Block]:
    groups = {title: [op["op"] for op in ops if op["fate"] == fate] for fate, title in FATES.items()}
    rows = [(title, len(types), tally(types)) for title, types in groups.items() if types]
    return [Heading(1, "Against the original"), Grid(("Fate", "Ops", "Op types"), rows)]
