"""A comparison as a readable document."""

from __future__ import annotations

from collections import Counter
from typing import Iterator, List, Sequence

from tftrt_board.analysis.counts import Counts, percent
from tftrt_board.analysis.wording import duration, listing, plural, tally
from tftrt_board.views.comparison import FATES
from tftrt_board.views.document import Block, Grid, Heading, Verbatim, shortened_grid
from tftrt_board.views.engine_layers import layers_comparison_lines
from tftrt_board.views.json_types import Json

_DIRECTIONS = {
    "to_tensorrt": ("into TensorRT", "In A they were native"),
    "to_native": ("out of TensorRT", "In B they are native"),
}


def comparison_document(result: Json) -> List[Block]:
    blocks: List[Block] = [runs_grid(result["runs"])] if any(run["counts"] for run in result["runs"]) else []
    if "original" in result:
        blocks += _fates(result["original"])
    elif result.get("only_in_a") or result.get("shared_ops"):
        blocks += _moves(result)
    lines = layers_comparison_lines(result.get("engine_layers"))
    return blocks + ([Heading(1, "Engine layers"), Verbatim("\n".join(lines))] if lines else [])


def runs_grid(runs: Sequence[Json]) -> Grid:
    keys = sorted({key for run in runs for key in run["settings"]})
    differing = [
        key for key in keys if len({run["settings"][key] for run in runs if key in run["settings"]}) > 1
    ]
    is_timed = any(map(_time, runs))
    rows = []
    for run in runs:
        counts = run["counts"] and Counts(**run["counts"])
        coverage = percent(counts.coverage) if counts and counts.coverage is not None else ""
        placement = (counts.engine_count, coverage, run["switches"]) if counts else ("", "", "")
        findings = " ".join(each["code"] for each in run["findings"] if each["severity"] != "info")
        settings = (run["settings"].get(key, "?") for key in differing)
        rows.append((run["name"], *settings, *placement, *[_time(run)] * is_timed, findings))
    return Grid(
        ("Run", *differing, "Engines", "Coverage", "Switches", *["Time a call"] * is_timed, "Findings"), rows
    )


def _time(run: Json) -> str:
    timing = run["timing"]
    is_known = timing and timing["per_call_us"] and not timing["of_original"]
    return f"{duration(timing['per_call_us'])} {timing['basis']}" if is_known else ""


def _moves(result: Json) -> Iterator[Block]:
    if result["caveat"]:
        yield Heading(1, result["caveat"])
    elif not result["shared_ops"]:
        yield Heading(1, "The two share no op name, so they seem to be different models")
        return
    for direction, (way, why) in _DIRECTIONS.items():
        moves = [move for move in result["moves"] if move["direction"] == direction]
        yield Heading(1, f"{plural(len(moves), 'op')} moved {way}")
        reasons = Counter(move["reason"] for move in moves).most_common()
        rows = [
            (why_not, count, tally(m["op"] for m in moves if m["reason"] == why_not))
            for why_not, count in reasons
        ]
        yield from shortened_grid((why, "Ops", "Op types"), rows)
    if result["by_layer"]:
        yield Heading(1, "By layer")
        layers = sorted(result["by_layer"], key=lambda row: -row["to_tensorrt"] - row["to_native"])
        yield from shortened_grid(
            ("Layer", "Into TensorRT", "Out of it"), [tuple(row.values()) for row in layers]
        )
    if result["engines"]:
        yield Heading(1, "Engines")
        groups = [
            (each["kind"], listing(each["before"]), listing(each["after"])) for each in result["engines"]
        ]
        yield from shortened_grid(("Change", "In A", "In B"), groups)
    if result["only_in_a"] or result["only_in_b"]:
        yield Heading(
            1,
            f"Only in A: {plural(len(result['only_in_a']), 'op')}. Only in B: {len(result['only_in_b']):,}.",
        )


def _fates(ops: Sequence[Json]) -> List[Block]:
    groups = {title: [op["op"] for op in ops if op["fate"] == fate] for fate, title in FATES.items()}
    rows = [(title, len(types), tally(types)) for title, types in groups.items() if types]
    return [Heading(1, "Against the original"), Grid(("Fate", "Ops", "Op types"), rows)]
