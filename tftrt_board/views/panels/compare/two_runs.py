"""Two runs side by side: what moved between them."""

from __future__ import annotations

from collections import Counter
from typing import List, Literal, Optional, Sequence, TypedDict

from tftrt_board.advice.analysis import Analysis
from tftrt_board.advice.reason_wording import reason_wording
from tftrt_board.graph.compare import RegroupingKind, compare
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Op, computing_ops
from tftrt_board.model.run import Evidence, RunKind
from tftrt_board.views.names import names_of
from tftrt_board.views.panels.compare.best import BestJson, best_view
from tftrt_board.views.panels.engine_layers import LayersComparisonJson, layers_comparison
from tftrt_board.views.panels.overlays import OverlayJson

Direction = Literal["to_tensorrt", "to_native"]

_UNKNOWN_CONTENTS = (
    "A file does not hold its engines' contents, so ops that only one run has may be in those engines."
)


class MoveJson(TypedDict):
    id: str
    name: str
    label: str
    op: str
    layer: str
    direction: Direction
    code: str
    reason: str
    evidence: Evidence


class LayerMovesJson(TypedDict):
    layer: str
    to_tensorrt: int
    to_native: int


class RegroupingJson(TypedDict):
    kind: RegroupingKind
    before: List[str]
    after: List[str]


class ComparisonJson(TypedDict):
    a: str
    b: str
    to_tensorrt: List[str]
    to_native: List[str]
    only_in_a: List[str]
    only_in_b: List[str]
    shared_ops: int
    caveat: Optional[str]
    moves: List[MoveJson]
    by_layer: List[LayerMovesJson]
    engines: List[RegroupingJson]
    engine_layers: Optional[LayersComparisonJson]
    best: List[BestJson]


def are_models(a: Analysis, b: Analysis) -> bool:
    return a.kind is RunKind.MODEL and b.kind is RunKind.MODEL


def comparison_view(a: Analysis, b: Analysis, titles: Sequence[str] = ()) -> ComparisonJson:
    """`titles` are what to call the two in sentences, if not their names."""
    layers = layers_comparison(a.run, b.run)
    if not are_models(a, b) and layers is None:
        raise InputError("comparing needs two models, or two TensorRT layer exports")
    result = compare(a.model_graph, b.model_graph)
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
            {
                "layer": layer,
                "to_tensorrt": layer_moves[layer, "to_tensorrt"],
                "to_native": layer_moves[layer, "to_native"],
            }
            for layer in dict.fromkeys(move["layer"] for move in moves)
        ],
        "engines": [
            {"kind": each.kind, "before": each.before, "after": each.after} for each in result.regroupings
        ],
        "engine_layers": layers,
        "best": [] if a is b else best_view(zip(titles or (a.run.name, b.run.name), (a, b))),
    }


def _move(direction: Direction, op: Op, shown: Analysis, native: Op, native_in: Analysis) -> MoveJson:
    """The row of `op` in the run `shown`. Its reason is that of `native`, the same op where it is native."""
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


def change_overlay(a: Analysis, b: Analysis) -> OverlayJson:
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
        "note": f"Against {a.run.title}",
    }
