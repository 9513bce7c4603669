"""A run's readable report, as a list of blocks."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Dict, Iterator, List, Sequence

from tftrt_board.advice.analysis import Analysis
from tftrt_board.advice.op_remedies import op_advice
from tftrt_board.advice.reason_wording import reason_wording
from tftrt_board.advice.unknowns import checked, unknowns
from tftrt_board.converter.what_if.words import change_words
from tftrt_board.graph.counts import ReductionStep
from tftrt_board.model.graph import Engine, Op, computing_ops
from tftrt_board.model.run import Finding, RunKind
from tftrt_board.model.wording import duration_of_ms, listing, percent, plural, shape_list, tally
from tftrt_board.views.names import names_of
from tftrt_board.views.panels.cut import cut_json
from tftrt_board.views.panels.engine_layers import layer_lines
from tftrt_board.views.panels.gpu_result import gpu_result_json
from tftrt_board.views.panels.log import LogJson, log_view
from tftrt_board.views.panels.timing import timing_lines
from tftrt_board.views.reports.blocks import Block, Heading, Verbatim, shortened_grid
from tftrt_board.views.reports.plan_document import is_dealt_with, next_command, plan_blocks
from tftrt_board.views.verdict import verdict

_MOST_QUOTES = 2


def run_document(
    analysis: Analysis, title: str, run_arguments: Sequence[str], is_detailed: bool = True
) -> List[Block]:
    """`run_arguments` name the run on the command line, for the commands that the report suggests.

    Only a model's report has a short form, which leaves out its ops and engines.
    """
    is_model = analysis.kind is RunKind.MODEL
    is_detailed = is_detailed or not is_model
    blocks: List[Block] = [Heading(1, title), *overview(analysis), *_next_command(analysis, run_arguments)]
    if is_model:
        blocks += _sizes(analysis)
    sections: Dict[str, Sequence[Block]] = {
        "Measured on the GPU": _on_the_gpu(analysis),
        "Plan": plan_blocks(analysis, run_arguments, is_detailed),
        "Findings": _findings(analysis, is_detailed),
        **(_op_by_op(analysis) if is_detailed else {}),
        "Measured time": _verbatim(timing_lines(analysis.timing)),
        "Engine layers": _verbatim(layer_lines(analysis.run)),
        "Latency": _latency(analysis),
    }
    for name, section in sections.items():
        if section:
            blocks += [Heading(2, name), *section]
    return blocks


def _op_by_op(analysis: Analysis) -> Dict[str, Sequence[Block]]:
    if analysis.kind is RunKind.MODEL:
        native, engines = (
            native_blocks(analysis, [each.remedy for each in analysis.findings]),
            _engines(analysis),
        )
    else:
        log = log_view(analysis.run)
        native, engines = _logged_refusals(log), _engines(analysis) or _logged_engines(log)
    return {
        "Cut at the network's edge": _cut(analysis),
        "What these files cannot tell": unknowns(analysis.run),
        "Native ops": native,
        "Engines": engines,
    }


def _next_command(analysis: Analysis, run_arguments: Sequence[str]) -> List[Block]:
    command = next_command(analysis, run_arguments)
    return ["Next:", Verbatim([command])] if command else []


def _on_the_gpu(analysis: Analysis) -> List[Block]:
    result = gpu_result_json(analysis)
    if result is None or not result["trials"]:
        return []
    rows = [
        (
            each["shapes"],
            *(
                duration_of_ms(ms) if ms else ""
                for ms in (each["original_ms"], each["xla_ms"], each["converted_ms"])
            ),
            each["speed"],
        )
        for each in result["trials"]
    ]
    original = "Rewritten" if result["baseline"] == "rewritten" else "Original"
    return shortened_grid(("Inputs", original, "With XLA", "Converted", "Speed"), rows)


def _verbatim(lines: Sequence[str]) -> List[Block]:
    return [Verbatim(list(lines))] if lines else []


def _cut(analysis: Analysis) -> List[Block]:
    cut = cut_json(analysis)
    return [cut["explanation"], Verbatim([cut["command"]])] if cut else []


def overview(analysis: Analysis) -> Iterator[str]:
    run = analysis.run
    facts = verdict(analysis)
    if run.predicted:
        facts.append(f"predicted with {change_words(analysis.change)}")
    if run.recording.preview:
        facts.append("a preview, converted without a GPU")
    yield " · ".join(facts)
    if run.note:
        yield run.note
    yield from analysis.notes


def _sizes(analysis: Analysis) -> Iterator[str]:
    """A model's ops, nodes and FLOPs, and the files that are paired with it."""
    counts, work = analysis.counts, analysis.work
    if counts.coverage is not None:
        yield f"Ops: {counts.ops_in_engines:,} in TensorRT, {counts.ops_native:,} native"
    yield f"Nodes: {_reduction(analysis.reduction)}"
    if work.unknown:
        yield f"FLOPs: {_unknown_flops(analysis)}"
    elif work.share_in_engines is not None and counts.coverage is not None:
        yield f"FLOPs: {percent(work.share_in_engines)} in TensorRT (estimated)"
    for pairing in analysis.run.pairings:
        yield f"{pairing.role.noun.capitalize()}: {pairing.source}"


def _reduction(steps: Sequence[ReductionStep]) -> str:
    """Such as "90 before, -40 moved into engines, +2 engines = 52 after"."""
    start, end = steps[0], steps[-1]
    changes = [f"{step.nodes:+,} {step.label}" for step in steps[1:-1] if step.nodes]
    if not changes:
        return f"{end.nodes:,}"
    return f"{start.nodes:,} {start.label}, {', '.join(changes)} = {end.nodes:,} after"


def _unknown_flops(analysis: Analysis) -> str:
    work = analysis.work
    text = f"unknown for {plural(len(work.unknown), 'op')}"
    if work.open_loops:
        loops = listing([names_of(analysis).short(name) for name in work.open_loops])
        text += f", since the graph does not tell the steps of {loops}"
    flags = [f"--input-shape {analysis.graph.ops[op_id].name}=…" for op_id in work.open_inputs]
    return f"{text}; give {' '.join(flags)}" if flags else text


def _findings(analysis: Analysis, is_detailed: bool) -> List[Block]:
    blocks: List[Block] = []
    for finding in analysis.findings:
        # The plan has just said what to do about these.
        is_told = finding.severity != "error" and is_dealt_with(finding, analysis)
        if is_detailed or not (is_told or finding.severity == "info"):
            blocks += finding_blocks(finding, is_detailed or finding.severity == "error")
        else:
            blocks.append(_heading(finding))
    return blocks or [checked(analysis.run)]


def _heading(finding: Finding) -> Heading:
    return Heading(3, f"{finding.severity}: {finding.title} [{finding.code}; evidence: {finding.evidence}]")


def finding_blocks(finding: Finding, has_quotes: bool) -> Iterator[Block]:
    yield _heading(finding)
    yield finding.message
    quotes = finding.quotes[:_MOST_QUOTES] if has_quotes else ()
    yield from _verbatim([f"{quote.path}:{quote.line}: {quote.text}" for quote in quotes])
    yield f"Remedy: {finding.remedy}"
    if finding.snippet:
        yield Verbatim(finding.snippet.split("\n"))


def native_blocks(analysis: Analysis, said: Sequence[str] = ()) -> List[Block]:
    """Advice that is part of what was `said` before is not given again."""
    groups: Dict[str, List[Op]] = defaultdict(list)
    for op in analysis.graph.native_ops:
        groups[analysis.reasons[op.id].code].append(op)
    blocks: List[Block] = []
    for code, ops in sorted(groups.items(), key=lambda group: -len(group[1])):
        title = reason_wording(code, analysis.run).title
        op = next((each for each in ops if each.id not in analysis.selection.ops), ops[0])
        advice = op_advice(op, analysis.reasons[op.id], analysis.run, op.id in analysis.selection.ops)
        evidence = Counter(analysis.reasons[op.id].evidence for op in ops).most_common(1)[0][0]
        example = f"{names_of(analysis).short(op.name)}: {analysis.reasons[op.id].explanation}"
        heading = Heading(3, f"{title}: {plural(len(ops), 'op')} [{code}; evidence: {evidence}]")
        blocks += [heading, f"{tally(op.type for op in ops)}. For example, {example}"]
        blocks += [] if any(advice in each for each in said) else [advice]
    return blocks


def _logged_engines(log: LogJson) -> List[Block]:
    made = [engine for engine in log["engines"] if not engine["failure"]]
    largest_first = sorted(made, key=lambda engine: -(engine["nodes"] or 0))
    rows = [(engine["name"] or "not named", engine["nodes"] or "") for engine in largest_first]
    return shortened_grid(("Engine", "Nodes"), rows)


def _logged_refusals(log: LogJson) -> List[Block]:
    counts: Counter[tuple[str, str]] = Counter()
    for row in log["refused"]:
        reason = row["reason"] if row["message"] else "The log gives no reason"
        counts[row["op"], reason] += row["count"] or 0
    rows = [(op_type, reason, count or "") for (op_type, reason), count in counts.most_common()]
    return shortened_grid(("Op type", "Reason", "Ops"), rows)


def _engines(analysis: Analysis) -> List[Block]:
    largest_first = sorted(analysis.model_graph.engines.values(), key=lambda engine: -len(engine.members))
    header = ("Engine", "Precision", "Ops", "Layers")
    built = sum(1 for engine in largest_first if engine.built)
    if not built or analysis.run.predicted:
        return shortened_grid(header, [_engine_row(analysis, engine) for engine in largest_first])
    rows = [(*_engine_row(analysis, engine), _built_for(engine)) for engine in largest_first]
    summary = f"Built and saved with the model: {built:,} of {plural(len(rows), 'engine')}."
    return [summary, *shortened_grid((*header, "Built for"), rows)]


def _built_for(engine: Engine) -> str:
    """The input shapes of each build. An engine that is embedded in the graph does not always state them."""
    builds = [shape_list(built.input_shapes, "any shape") for built in engine.built or ()]
    return "; ".join(shapes or "shapes that the file does not state" for shapes in builds) or "not built"


def _engine_row(analysis: Analysis, engine: Engine) -> Sequence[object]:
    precision = engine.precision or ""
    if not engine.contents_known:
        return engine.name, precision, "", "not in the file"
    nodes = [analysis.graph.ops[member] for member in engine.members]
    return engine.name, precision, len(computing_ops(nodes)), names_of(analysis).span(nodes)


def _latency(analysis: Analysis) -> List[Block]:
    rows = [
        (each.label, duration_of_ms(each.first_ms), duration_of_ms(each.median_ms), each.calls)
        for each in analysis.run.recording.measurements
    ]
    return shortened_grid(("Label", "First call", "Warm median", "Calls"), rows)
