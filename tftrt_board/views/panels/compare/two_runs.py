"""Two runs side by side: what moved between them."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Dict, Iterator, List, Literal, Optional, Sequence, TypedDict

from tftrt_board.advice.analysis import Analysis
from tftrt_board.advice.reason_wording import reason_wording
from tftrt_board.converter.fixable.applied import rules_by_op
from tftrt_board.graph.compare import RegroupingKind, compare
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Op, computing_ops
from tftrt_board.model.run import Evidence, RunKind
from tftrt_board.views.graph.box import Placement, op_placement
from tftrt_board.views.names import names_of
from tftrt_board.views.panels.compare.best import BestJson, best_view
from tftrt_board.views.panels.compare.sentences import comparison_sentences
from tftrt_board.views.panels.engine_layers import LayersComparisonJson, layers_comparison
from tftrt_board.views.panels.overlays import OverlayJson

Direction = Literal["to_tensorrt", "to_native"]
Side = Literal["a", "b"]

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


class UnmatchedJson(TypedDict):
    """An op that only one of the runs has."""

    id: str  # in that run
    name: str
    label: str
    op: str
    layer: str
    only_in: Side
    placement: Placement
    rule: Optional[str]  # by which `fix` made it


class LayerMovesJson(TypedDict):
    layer: str
    to_tensorrt: int
    to_native: int
    native_only_in_a: int
    tensorrt_only_in_a: int
    native_only_in_b: int
    tensorrt_only_in_b: int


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
    headline: str
    remarks: List[str]  # on the changes that the headline leaves out
    moves: List[MoveJson]
    unmatched: List[UnmatchedJson]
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
    unmatched = [*_unmatched("a", a, result.only_in_a), *_unmatched("b", b, result.only_in_b)]
    headline, *remarks = comparison_sentences(result, a.run, b.run, titles or (a.run.title, b.run.title))
    return {
        "a": a.run.name,
        "b": b.run.name,
        "to_tensorrt": [new.name for _, new in result.to_tensorrt],
        "to_native": [new.name for _, new in result.to_native],
        "only_in_a": [op.name for op in result.only_in_a],
        "only_in_b": [op.name for op in result.only_in_b],
        "shared_ops": result.shared,
        "caveat": _UNKNOWN_CONTENTS if a.counts.unknown_engines or b.counts.unknown_engines else None,
        "headline": headline,
        "remarks": remarks,
        "moves": moves,
        "unmatched": unmatched,
        "by_layer": _by_layer(moves, unmatched),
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
        "layer": names.outer_layer(op),
        "direction": direction,
        "code": reason.code,
        "reason": reason_wording(reason.code, native_in.run).title,
        "evidence": reason.evidence,
    }


def _unmatched(side: Side, analysis: Analysis, ops: Sequence[Op]) -> Iterator[UnmatchedJson]:
    names, rules = names_of(analysis), rules_by_op(analysis.run)
    for op in ops:
        yield {
            "id": op.id,
            "name": op.name,
            "label": names.short(op.name),
            "op": op.type,
            "layer": names.outer_layer(op),
            "only_in": side,
            "placement": op_placement(op),
            "rule": rules.get(op.id),
        }


def _by_layer(moves: Sequence[MoveJson], unmatched: Sequence[UnmatchedJson]) -> List[LayerMovesJson]:
    counts: Dict[str, Counter[str]] = defaultdict(Counter)
    for move in moves:
        counts[move["layer"]][move["direction"]] += 1
    for op in unmatched:
        counts[op["layer"]][f"{op['placement']} in {op['only_in']}"] += 1
    return [
        {
            "layer": layer,
            "to_tensorrt": count["to_tensorrt"],
            "to_native": count["to_native"],
            "native_only_in_a": count["native in a"],
            "tensorrt_only_in_a": count["tensorrt in a"],
            "native_only_in_b": count["native in b"],
            "tensorrt_only_in_b": count["tensorrt in b"],
        }
        for layer, count in counts.items()
    ]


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
