"""Runs side by side: all of them in brief, two in detail, or one against its original."""

from __future__ import annotations

import itertools
from collections import Counter
from typing import Any, List, Optional, Tuple

from tftrt_board.analysis.analysis import Analysis
from tftrt_board.analysis.compare import compare, fates
from tftrt_board.analysis.flow import model_order
from tftrt_board.analysis.reasons import reason_wording
from tftrt_board.analysis.settings import known_settings
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Graph, Op, is_from_layout_pass
from tftrt_board.model.run import RunKind
from tftrt_board.views.engine_layers import layers_comparison
from tftrt_board.views.json_types import Json
from tftrt_board.views.names import computing_ops, names_of
from tftrt_board.views.timing import timing_brief

_UNKNOWN_CONTENTS = (
    "A file does not hold its engines' contents, so ops that only one run has may be in those engines."
)
FATES = {
    "engine": "In an engine",
    "native": "Native",
    "folded": "Folded",
    "gone": "Gone",
    "unknown": "Gone, or in an engine of unknown contents",
    "added": "Added by the converter",
}


def brief_view(analysis: Analysis) -> Json:
    """A run's row in the table of all runs."""
    run, has_model = analysis.run, analysis.kind is RunKind.MODEL
    settings = {key: _setting_text(key, value) for key, value in known_settings(run).to_json().items()}
    if run.tensorflow:
        settings["tensorflow"] = str(run.tensorflow)
    work = analysis.work
    return {
        "name": run.name,
        "settings": settings,
        "counts": analysis.counts._asdict() if has_model else None,
        "flops_share": work.in_engines / work.total if work.total and not work.unknown else None,
        "switches": analysis.flow.switches if has_model else None,
        "findings": [
            {"code": each.code, "severity": each.severity, "title": each.title} for each in analysis.findings
        ],
        "strip": _aligned_strip(analysis.graph) if has_model and analysis.counts.coverage is not None else [],
        "timing": timing_brief(analysis.timing),
        "measurements": [each._asdict() for each in run.recording.measurements],
    }


def _setting_text(key: str, value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(str, value)) or "none"
    return "no cap" if key == "max_engines" and not value else str(value)


def _aligned_strip(graph: Graph) -> List[Tuple[int, Optional[str]]]:
    """An op has the same place in the strip of every conversion of a model."""
    ops = [op for op in computing_ops(model_order(graph)) if not is_from_layout_pass(op)]
    return [(len(list(run)), engine) for engine, run in itertools.groupby(op.engine for op in ops)]


def comparison_view(a: Analysis, b: Analysis) -> Json:
    layers = layers_comparison(a.run, b.run)
    if not (a.kind is RunKind.MODEL and b.kind is RunKind.MODEL) and layers is None:
        raise InputError("comparing needs two models, or two TensorRT layer exports")
    result = compare(*(each.graph if each.kind is RunKind.MODEL else Graph({}, {}) for each in (a, b)))
    moves = [_move("to_tensorrt", new, b, old, a) for old, new in result.to_tensorrt]
    moves += [_move("to_native", new, b, new, b) for _, new in result.to_native]
    layer_moves = Counter((move["layer"], move["direction"]) for move in moves)
    return {
        "a": a.run.name,
        "b": b.run.name,
        "to_tensorrt": [new.name for _, new in result.to_tensorrt],
        "to_native": [new.name for _, new in result.to_native],
        "only_in_a": [op.name for op in result.only_in_a],
        "only_in_b": [op.name for op in result.only_in_b],
        "shared_ops": result.shared,
        "caveat": _UNKNOWN_CONTENTS if a.counts.unknown_engines or b.counts.unknown_engines else None,
        "moves": moves,
        "by_layer": [
            {"layer": layer, **{way: layer_moves[layer, way] for way in ("to_tensorrt", "to_native")}}
            for layer in dict.fromkeys(move["layer"] for move in moves)
        ],
        "engines": [each._asdict() for each in result.regroupings],
        "engine_layers": layers,
    }


def _move(direction: str, op: Op, shown: Analysis, native: Op, native_in: Analysis) -> Json:
    """The reason is that of the run in which the op is native."""
    names, reason = names_of(shown), native_in.reasons[native.id]
    return {
        "id": op.id,
        "name": op.name,
        "label": names.short(op.name),
        "op": op.type,
        "layer": names.layer(op).partition("/")[0],
        "direction": direction,
        "code": reason.code,
        "reason": reason_wording(reason.code, native_in.run).title,
        "evidence": reason.evidence,
    }


def change_overlay(a: Analysis, b: Analysis) -> Json:
    """B's graph, coloured by what moved since A."""
    result = compare(a.graph, b.graph)
    ops = {op.id: "native" if op.engine is None else "engine" for op in computing_ops(b.graph.ops.values())}
    ops.update((new.id, "to_tensorrt") for _, new in result.to_tensorrt)
    ops.update((new.id, "to_native") for _, new in result.to_native)
    ops.update((op.id, "added") for op in result.only_in_b)
    categories = (
        ("to_tensorrt", "Moved into TensorRT", "var(--tensorrt)"),
        ("to_native", "Moved out of TensorRT", "var(--error)"),
        ("engine", "In TensorRT in both", "var(--neutral)"),
        ("native", "Native in both", "var(--native)"),
        ("added", "Only in this run", "var(--palette-4)"),
    )
    counts = Counter(ops.values())
    return {
        "categories": [
            {"key": key, "label": f"{label} ({counts[key]:,})", "color": color}
            for key, label, color in categories
            if counts[key]
        ],
        "ops": ops,
        "note": f"Against {a.run.name}",
    }


def fates_view(analysis: Analysis, original: Optional[Graph] = None) -> Json:
    original = original or analysis.run.original
    if original is None or analysis.kind is not RunKind.MODEL:
        raise InputError("this run has no original beside it")
    names, rows = names_of(analysis), []
    for fate in fates(original, analysis.graph):
        op = fate.original or fate.converted
        assert op is not None
        rows.append(
            {
                "name": op.name,
                "label": names.short(op.name),
                "op": op.type,
                "fate": fate.kind,
                "id": fate.converted and fate.converted.id,
                "engine": fate.converted and fate.converted.engine,
            }
        )
    return {"ops": rows, "titles": FATES}
