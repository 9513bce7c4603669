"""The report's JSON. Its keys are public: add to them, and never change one. docs/command.md lists them."""

from __future__ import annotations

from collections import Counter
from typing import Iterable, List, Optional, Sequence

from tftrt_board.analysis.analysis import Analysis
from tftrt_board.analysis.counts import nodes_before
from tftrt_board.analysis.settings import known_settings
from tftrt_board.model.errors import Notice
from tftrt_board.model.graph import Engine, Graph
from tftrt_board.model.log import ConversionLog
from tftrt_board.model.run import Finding, Run, RunKind
from tftrt_board.views.engine_layers import layer_totals
from tftrt_board.views.json_types import Json
from tftrt_board.views.log import refused_rows
from tftrt_board.views.timing import timing_totals

FORMAT = 1


def report_json(runs: Sequence[Json], notices: Iterable[Notice]) -> Json:
    return {
        "format": FORMAT,
        "notices": [{"path": notice.path, "message": notice.message} for notice in notices],
        "runs": runs,
    }


def run_json(analysis: Analysis) -> Json:
    run = analysis.run
    return {
        "name": run.name,
        "predicted": run.predicted,
        "preview": run.recording.preview,
        "tensorflow": run.tensorflow
        and {"version": str(run.tensorflow), "estimated": run.tensorflow.estimated},
        "settings": known_settings(run).to_json(),
        "pairings": [pairing._asdict() for pairing in run.pairings],
        **(_from_model(analysis) if analysis.kind is RunKind.MODEL else _without_model(run)),
        "op_report": [
            {"op": row.op_type, "count": row.count_of_ops, "converter_message": row.message}
            for row in (run.log.op_report if run.log else ())
        ],
        "findings": [_finding(finding) for finding in analysis.findings],
        "engine_layers": layer_totals(run),
        "timing": timing_totals(run),
        "measurements": [each._asdict() for each in run.recording.measurements],
        "notes": analysis.notes,
    }


def _from_model(analysis: Analysis) -> Json:
    run, counts, work = analysis.run, analysis.counts, analysis.work
    logged_before = run.log.counts.get("native_tf") if run.log else None
    return {
        "engine_count": counts.engine_count,
        "nodes_before": nodes_before(run.original) if run.original else logged_before,
        "nodes_after": counts.nodes_after,
        "nodes_in_engines": counts.nodes_in_engines,
        "ops_in_engines": counts.ops_in_engines,
        "ops_native": counts.ops_native,
        "coverage": counts.coverage,
        "reduction": [{"step": step.key, "nodes": step.nodes} for step in analysis.reduction],
        "longest_path": {"engines": analysis.flow.path_engines, "switches": analysis.flow.switches},
        "flops": {
            "total": work.total,
            "in_engines": work.in_engines,
            "unknown_ops": len(work.unknown),
            "per_example": work.per_example,
        },
        "engines": [_engine(engine, analysis.graph) for engine in analysis.graph.engines.values()],
        "native": _native(analysis),
    }


def _engine(engine: Engine, graph: Graph) -> Json:
    known = engine.contents_known
    return {
        "name": engine.name,
        "precision": engine.precision,
        "nodes": len(engine.members) if known else None,
        "ops": dict(Counter(graph.ops[member].type for member in engine.members).most_common())
        if known
        else {},
        "contents_known": known,
        "built_for": None if engine.built is None else [plan.input_shapes for plan in engine.built],
    }


def _native(analysis: Analysis) -> List[Json]:
    reasons = analysis.reasons
    rows = []
    for op in analysis.graph.ops.values():
        if op.engine is None and not op.is_plumbing:
            code, evidence, explanation, message, quote = reasons[op.id]
            reason = _reason(code, evidence, explanation, message, quote and quote.line)
            rows.append({"name": op.name, "op": op.type, "reason": reason})
    return rows


def _reason(code: str, evidence: str, explanation: str, message: Optional[str], line: Optional[int]) -> Json:
    return {
        "code": code,
        "evidence": evidence,
        "explanation": explanation,
        "converter_message": message,
        "line": line,
    }


def _without_model(run: Run) -> Json:
    """The same keys, with null for what the log, if there is one, does not tell."""
    log = run.log or ConversionLog("")
    made = [each for each in log.replacements if not each.failure]
    is_counted = bool(log.replacements) or log.candidate_segments == 0
    logged_nodes = sum(each.nodes or 0 for each in made) if is_counted else None
    return {
        "engine_count": len(made) if is_counted else log.counts.get("trt_only", 1 if run.graph else None),
        "nodes_before": log.counts.get("native_tf"),
        "nodes_after": log.counts.get("tftrt_total"),
        "nodes_in_engines": log.counts.get("converted", logged_nodes),
        **dict.fromkeys(("ops_in_engines", "ops_native", "coverage", "longest_path", "flops")),
        "reduction": [],
        "engines": [
            {
                "name": each.engine,
                "precision": None,
                "nodes": each.nodes,
                "ops": {},
                "contents_known": False,
                "built_for": None,
            }
            for each in made
        ],
        "native": [
            {
                "name": row["name"],
                "op": row["op"],
                "reason": _reason(row["code"], "log", row["reason"], row["message"], row["quote"]["line"]),
            }
            for row in refused_rows(run)
            if row["name"]
        ],
    }


def _finding(finding: Finding) -> Json:
    return {
        "code": finding.code,
        "severity": finding.severity,
        "title": finding.title,
        "message": finding.message,
        "remedy": "\n".join(filter(None, (finding.remedy, finding.snippet))),
        "evidence": finding.evidence,
        "nodes": list(finding.ops),
        "engines": list(finding.engines),
        "quotes": [quote._asdict() for quote in finding.quotes],
    }
