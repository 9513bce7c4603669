"""What the details pane shows of an op, an engine or any other box."""

from __future__ import annotations

from collections import Counter
from typing import Any, Iterable, List, Mapping, Optional, Sequence, Tuple

from tftrt_board.analysis.analysis import Analysis
from tftrt_board.analysis.counts import percent
from tftrt_board.analysis.wording import duration, listing
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import BuiltEngine, Engine, Op, Tensor, TensorSpec
from tftrt_board.model.limits import describe_bytes
from tftrt_board.model.run import RunKind
from tftrt_board.views.attributes import readable_attributes
from tftrt_board.views.findings import reason_text, reason_view
from tftrt_board.views.graph.box import ROOT, Box, op_box_id
from tftrt_board.views.graph.hierarchy import Hierarchy, hierarchy_of
from tftrt_board.views.graph.labels import Labels
from tftrt_board.views.graph.levels import spec_text
from tftrt_board.views.json_types import Json
from tftrt_board.views.measures import built_layers, time_of, work_of
from tftrt_board.views.names import computing_ops, names_of
from tftrt_board.views.tables import batch_mode

_Facts = List[Tuple[str, Optional[str]]]

_UNKNOWN_CONTENTS = (
    "This file does not hold the engine's contents: early versions of TF-TRT kept only TensorRT's plan. "
    "A conversion with a newer TensorFlow shows them."
)


def details_view(analysis: Analysis, view: str, box_id: str) -> Json:
    kind, _, name = box_id.partition(":")
    if kind == "op" and name in analysis.graph.ops:
        return _op(analysis, analysis.graph.ops[name])
    hierarchy = hierarchy_of(analysis, "segments" if kind == "engine" else view)
    if box_id not in hierarchy.boxes:
        raise InputError(f"This run has no {box_id!r}.")
    box = hierarchy.boxes[box_id]
    details = _group(analysis, hierarchy, box)
    if kind == "engine" and analysis.kind is RunKind.MODEL:
        details.update(_engine(analysis, hierarchy.graph.engines[name], details["facts"]))
    return details


def _known(facts: _Facts) -> _Facts:
    return [(label, value) for label, value in facts if value]


def _link(analysis: Analysis, op: Op, tensor: Optional[Tensor]) -> Json:
    return {
        "id": op_box_id(op),
        "name": op.name,
        "label": names_of(analysis).short(op.name),
        "spec": spec_text(analysis, tensor) if tensor else "control input",
    }


def _producers(analysis: Analysis, tensors: Iterable[Tensor]) -> List[Json]:
    return [_link(analysis, analysis.graph.ops[tensor.op], tensor) for tensor in dict.fromkeys(tensors)]


def _op(analysis: Analysis, op: Op) -> Json:
    graph = analysis.graph
    consumers = [graph.ops[op_id] for op_id in dict.fromkeys(graph.consumers[op.id])]
    readings = [(reader, tensor) for reader in consumers for tensor in reader.inputs if tensor.op == op.id]
    facts: _Facts = [
        ("Gives", listing([text for text in map(str, analysis.specs.get(op.id, ())) if text], 6)),
        ("Device", op.device),
        ("Inside", op.owner and names_of(analysis).short(op.owner)),
        *_measures(analysis, [op]),
        *_layer_facts(analysis, op),
    ]
    return {
        "title": op.type,
        "name": op.name,
        "placement": "native" if op.engine is None else "tensorrt",
        "engine": op.engine if analysis.kind is RunKind.MODEL else None,
        "reason": reason_view(analysis, op.id),
        "facts": _known(facts),
        "inputs": [
            *_producers(analysis, op.inputs),
            *(_link(analysis, graph.ops[source], None) for source in op.control_inputs),
        ],
        "outputs": [_link(analysis, reader, tensor) for reader, tensor in readings],
        "attrs": readable_attributes(op.attrs),
    }


def _layer_facts(analysis: Analysis, op: Op) -> _Facts:
    layer = next((layer for layer in built_layers(analysis) if op.id in layer.ops), None)
    if layer is None:
        return []
    in_model = analysis.kind is RunKind.MODEL
    return [
        ("TensorRT layer", layer.layer.name if in_model else None),
        ("Layer's precision", layer.precision if in_model else None),
        ("Layer's time", duration(1000 * layer.layer.average_ms) if layer.layer.average_ms else None),
        ("Tensor Cores", {True: "yes", False: "no", None: None}[layer.tensor_cores]),
    ]


def _measures(analysis: Analysis, nodes: Sequence[Op]) -> _Facts:
    if analysis.kind is not RunKind.MODEL:
        return []
    work, time_us = work_of(analysis, nodes), time_of(analysis, nodes)
    facts: _Facts = [("Time", duration(time_us) if time_us else None)]
    if work.unknown_ops:
        return [("FLOPs", "unknown without an input shape"), *facts]
    if 0 < work.flops_in_engines < work.flops:
        facts.insert(0, ("FLOPs in TensorRT", percent(work.flops_in_engines / work.flops)))
    if work.flops and not analysis.work.unknown and work.flops < analysis.work.total:
        facts.insert(0, ("FLOPs", f"{percent(work.flops / analysis.work.total)} of the model's"))
    return facts


def _group(analysis: Analysis, hierarchy: Hierarchy, box: Box) -> Json:
    nodes, graph, names = hierarchy.nodes_of(box), hierarchy.graph, names_of(analysis)
    ops, is_model = computing_ops(nodes), analysis.kind is RunKind.MODEL
    inputs = [wire.tensor for wire in hierarchy.wires_in(box) if wire.tensor]
    outputs = [wire.tensor for wire in hierarchy.wires_out(box) if wire.tensor]
    if box.id == ROOT:
        inputs, outputs = ([Tensor(op_id, 0) for op_id in ends] for ends in (graph.inputs, graph.outputs))
    engines = len({op.engine for op in nodes} - {None})
    codes = Counter(analysis.reasons[op.id].code for op in ops if op.engine is None)
    facts: _Facts = [
        ("Ops" if is_model else "Layers", None if box.unknown_engines else f"{box.ops:,}"),
        (
            "Ops in TensorRT",
            f"{box.ops_in_engines:,}" if box.placement == "mixed" and box.ops_in_engines else None,
        ),
        ("Engines", f"{engines:,}" if engines and is_model and not box.id.startswith("engine:") else None),
        *_measures(analysis, nodes),
    ]
    return {
        "title": "The whole graph" if box.id == ROOT else Labels(analysis, hierarchy).of(box)[0],
        "name": box.name,
        "placement": box.placement,
        "facts": _known(facts),
        "inputs": _producers(analysis, inputs),
        "outputs": _producers(analysis, outputs),
        "reasons": [(reason_text(analysis, code)["title"], count) for code, count in codes.most_common()],
        "layers": list(Counter(map(names.layer, ops)).items()) if is_model and box.id != ROOT else [],
        "op_types": Counter(op.type for op in ops).most_common(),
    }


def _engine(analysis: Analysis, engine: Engine, sizes: _Facts) -> Mapping[str, Any]:
    uncalibrated = ", not calibrated" if engine.uncalibrated else ""
    facts: _Facts = [
        ("Precision", f"{engine.precision} (as asked for){uncalibrated}" if engine.precision else "unknown"),
        ("Batch mode", batch_mode(engine)),
        ("Largest batch", str(engine.max_batch_size or "")),
        ("Built", None if analysis.run.predicted else _built(engine)),
        *sizes,
        ("Nodes", f"{len(engine.members):,}" if engine.contents_known else None),
        ("Device", engine.device),
    ]
    return {
        "engine": engine.name,
        "note": None if engine.contents_known else _UNKNOWN_CONTENTS,
        "facts": _known(facts),
        "inputs": _producers(analysis, engine.inputs),
        "outputs": _producers(analysis, engine.outputs),
        "attrs": readable_attributes(engine.attrs),
    }


def _built(engine: Engine) -> str:
    if engine.built:
        return "ahead: " + "; ".join(map(_plan, engine.built))
    if engine.built is None:
        return "this file holds no plan"
    if engine.builds_at_runtime:
        return "at first run"
    return "never: it has no plan, and may not build one"


def _plan(plan: BuiltEngine) -> str:
    shapes = ", ".join(str(TensorSpec(None, dims)) or "any shape" for dims in plan.input_shapes)
    return " for ".join(filter(None, (describe_bytes(plan.plan_bytes), shapes)))
