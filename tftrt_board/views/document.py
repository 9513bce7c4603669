"""The readable report as a list of blocks, which the terminal and Markdown each write in their own way."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Dict, Iterator, List, NamedTuple, Sequence, Union

from tftrt_board.analysis.analysis import Analysis
from tftrt_board.analysis.counts import percent
from tftrt_board.analysis.reasons import reason_wording
from tftrt_board.analysis.wording import duration, plural, tally
from tftrt_board.model.graph import Op
from tftrt_board.model.run import Finding, RunKind
from tftrt_board.views.engine_layers import layer_lines
from tftrt_board.views.json_types import Json
from tftrt_board.views.log import log_view
from tftrt_board.views.names import computing_ops, names_of
from tftrt_board.views.summary import verdict
from tftrt_board.views.timing import timing_lines

_MOST_ROWS = 10
_MOST_QUOTES = 2


class Heading(NamedTuple):
    level: int  # 1 for a run, 2 for its sections, 3 for a finding
    text: str


class Verbatim(NamedTuple):
    text: str


class Grid(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


Block = Union[Heading, Verbatim, Grid, str]


def run_document(analysis: Analysis, title: str) -> List[Block]:
    blocks: List[Block] = [Heading(1, title), *_overview(analysis)]
    sections = {
        "Findings": [block for finding in analysis.findings for block in _finding(finding)],
        "Native ops": _native(analysis)
        if analysis.kind is RunKind.MODEL
        else _logged(log_view(analysis.run)),
        "Engines": _engines(analysis),
        "Measured time": _verbatim(timing_lines(analysis.timing)),
        "Engine layers": _verbatim(layer_lines(analysis.run)),
        "Latency": _latency(analysis),
    }
    for name, section in sections.items():
        blocks += [Heading(2, name), *section] if section else []
    return blocks


def shortened_grid(header: Sequence[str], rows: Sequence[Sequence[object]]) -> List[Block]:
    rest = [f"…and {len(rows) - _MOST_ROWS:,} more."] if len(rows) > _MOST_ROWS else []
    return [Grid(header, rows[:_MOST_ROWS]), *rest] if rows else []


def _verbatim(lines: Sequence[str]) -> List[Block]:
    return [Verbatim("\n".join(lines))] if lines else []


def _overview(analysis: Analysis) -> Iterator[str]:
    run = analysis.run
    marks = ["predicted"] * run.predicted + ["a preview, converted without a GPU"] * run.recording.preview
    yield " · ".join((*verdict(analysis), *marks))
    yield from filter(None, (run.recording.note, *analysis.notes))
    if analysis.kind is not RunKind.MODEL:
        return
    counts, work = analysis.counts, analysis.work
    if counts.coverage is not None:
        yield f"Ops: {counts.ops_in_engines:,} in TensorRT, {counts.ops_native:,} native"
    *steps, after = analysis.reduction
    terms = [
        f"{step.nodes:{'+' * (index > 0)},} {step.label}" for index, step in enumerate(steps) if step.nodes
    ]
    yield f"Nodes: {', '.join(terms)} = {after.nodes:,} after" if terms[1:] else f"Nodes: {after.nodes:,}"
    if work.unknown:
        inputs = "".join(f" --input-shape {analysis.graph.ops[name].name}=…" for name in work.open_inputs)
        yield f"FLOPs: unknown for {plural(len(work.unknown), 'op')}{'; give' * bool(inputs)}{inputs}"
    elif work.total and counts.coverage is not None:
        yield f"FLOPs: {percent(work.in_engines / work.total)} in TensorRT (estimated)"
    for pairing in run.pairings:
        yield f"{pairing.role.noun.capitalize()}: {pairing.source}"


def _finding(finding: Finding) -> Iterator[Block]:
    yield Heading(3, f"{finding.severity}: {finding.title} [{finding.code}; evidence: {finding.evidence}]")
    yield finding.message
    yield from _verbatim([f"{path}:{line}: {text}" for path, line, text in finding.quotes[:_MOST_QUOTES]])
    yield f"Remedy: {finding.remedy}"
    if finding.snippet:
        yield Verbatim(finding.snippet)


def _native(analysis: Analysis) -> List[Block]:
    groups: Dict[str, List[Op]] = defaultdict(list)
    for op in computing_ops(analysis.graph.ops.values()):
        if op.engine is None:
            groups[analysis.reasons[op.id].code].append(op)
    blocks: List[Block] = []
    for code, ops in sorted(groups.items(), key=lambda group: -len(group[1])):
        title, advice = reason_wording(code, analysis.run)
        evidence = Counter(analysis.reasons[op.id].evidence for op in ops).most_common(1)[0][0]
        example = f"{names_of(analysis).short(ops[0].name)}: {analysis.reasons[ops[0].id].explanation}"
        heading = Heading(3, f"{title}: {plural(len(ops), 'op')} [{code}; evidence: {evidence}]")
        blocks += [heading, f"{tally(op.type for op in ops)}. For example, {example}", advice]
    return blocks


def _logged(log: Json) -> List[Block]:
    counts: Counter[tuple[str, str]] = Counter()
    for row in log["refused"]:
        counts[row["op"], row["reason"] if row["message"] else "The log gives no reason"] += row["count"] or 0
    return shortened_grid(
        ("Op type", "Reason", "Ops"), [(*key, count or "") for key, count in counts.most_common()]
    )


def _engines(analysis: Analysis) -> List[Block]:
    if analysis.kind is not RunKind.MODEL:
        return []
    graph, rows = analysis.graph, []
    for engine in sorted(graph.engines.values(), key=lambda engine: -len(engine.members)):
        nodes = [graph.ops[member] for member in engine.members]
        contents = (len(computing_ops(nodes)), names_of(analysis).span(nodes))
        rows.append(
            (
                engine.name,
                engine.precision or "",
                *(contents if engine.contents_known else ("", "not in the file")),
            )
        )
    return shortened_grid(("Engine", "Precision", "Ops", "Layers"), rows)


def _latency(analysis: Analysis) -> List[Block]:
    rows = [
        (each.label, duration(each.first_ms * 1000), duration(each.median_ms * 1000), each.calls)
        for each in analysis.run.recording.measurements
    ]
    return shortened_grid(("Label", "First call", "Warm median", "Calls"), rows)
