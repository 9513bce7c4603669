"""What the details pane shows of an op, an engine or any other box."""

from __future__ import annotations

from collections import Counter
from typing import Dict, Iterable, List, Optional, Sequence, Tuple, TypedDict

from tftrt_board.advice.analysis import Analysis
from tftrt_board.advice.hazard_wording import explanation
from tftrt_board.measured.engine_layers.described import DescribedLayer, built_layers
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import BuiltEngine, Engine, Graph, Op, Tensor, computing_ops, short_engine_name
from tftrt_board.model.limits import describe_bytes
from tftrt_board.model.memo import memoized
from tftrt_board.model.run import RunKind
from tftrt_board.model.wording import duration_of_ms, listing, percent, plural, shape_list
from tftrt_board.views.graph.box import (
    ROOT,
    Box,
    LoopBox,
    LoopControl,
    Placement,
    engine_box_id,
    op_box_id,
    op_placement,
)
from tftrt_board.views.graph.hierarchy import Hierarchy, hierarchy_of
from tftrt_board.views.graph.labels import Labels
from tftrt_board.views.graph.levels import spec_text
from tftrt_board.views.graph.loops import homes_of, inputs_that_settle, machinery_of, trips_of
from tftrt_board.views.names import names_of
from tftrt_board.views.panels.attributes import readable_attributes
from tftrt_board.views.panels.cut import NetworkCutJson, cut_json
from tftrt_board.views.panels.findings import ReasonJson, reason_text, reason_view
from tftrt_board.views.panels.rewrites import made_by
from tftrt_board.views.panels.tables import batch_mode

_Facts = List[Tuple[str, Optional[str]]]

_YES_OR_NO: Dict[Optional[bool], str] = {True: "yes", False: "no"}
_UNKNOWN_CONTENTS = (
    "This file does not hold the engine's contents: early versions of TF-TRT kept only the serialized "
    "engine. A conversion with a newer TensorFlow shows them."
)
_FROM_SERIALIZED_ENGINE = " (from an undocumented format)"
_COUNTED_ONCE = "Its ops are counted once, and its FLOPs for each iteration."
_ENGINES_IN_LOOP = " Its engines are launched in every iteration that reaches them."
_LOOP_CONTROL = (
    "These ops carry the loop's values in, on to the next iteration, and out. The edges into the body are "
    "drawn through them."
)


class LinkJson(TypedDict):
    id: str
    name: str
    label: str
    spec: str


class _OptionalInDetails(TypedDict, total=False):
    engine: Optional[str]
    note: Optional[str]
    reason: Optional[ReasonJson]
    reasons: List[Tuple[str, int]]  # a title, and how many ops have it; likewise the next two
    layers: List[Tuple[str, int]]
    op_types: List[Tuple[str, int]]
    engines: List[LinkJson]  # that hold ops of a group
    settled_by: List[str]  # the inputs, by `Op.id`, whose shapes would give a loop's iterations
    attrs: List[Tuple[str, str]]
    network_cut: Optional[NetworkCutJson]  # of the whole graph
    in_selection: bool  # most of it is in a detector's selection


class DetailsJson(_OptionalInDetails):
    title: str
    name: str
    placement: Placement
    facts: List[Tuple[str, str]]  # a label and a value
    inputs: List[LinkJson]
    outputs: List[LinkJson]


def details_view(analysis: Analysis, view: str, box_id: str) -> DetailsJson:
    kind, _, name = box_id.partition(":")
    is_model = analysis.kind is RunKind.MODEL
    if kind == "op" and name in analysis.graph.ops:
        node = analysis.graph.ops[name]
        return _op(analysis, node) if is_model else _layer(analysis, node)
    hierarchy = hierarchy_of(analysis, "segments" if kind == "engine" else view)
    if box_id not in hierarchy.boxes:
        raise InputError(f"This run has no {box_id!r}.")
    box = hierarchy.boxes[box_id]
    if not is_model:
        return _group(analysis, hierarchy, box, [("Layers", f"{box.ops:,}")], layers=[])
    details = _group_of_ops(analysis, hierarchy, box)
    if kind == "engine":
        return _engine(analysis, hierarchy.graph.engines[name], details)
    if isinstance(box, LoopBox):
        return _loop(analysis, box, details)
    if isinstance(box, LoopControl):
        return {**details, "note": _LOOP_CONTROL, "layers": []}
    return details


def _known(facts: _Facts) -> List[Tuple[str, str]]:
    return [(label, value) for label, value in facts if value]


def _link(analysis: Analysis, op: Op, tensor: Optional[Tensor]) -> LinkJson:
    return {
        "id": op_box_id(op),
        "name": op.name,
        "label": names_of(analysis).of_op(op),
        "spec": spec_text(analysis, tensor) if tensor else "control input",
    }


def _producers(analysis: Analysis, tensors: Iterable[Tensor]) -> List[LinkJson]:
    return [_link(analysis, analysis.graph.ops[tensor.op], tensor) for tensor in dict.fromkeys(tensors)]


def _op(analysis: Analysis, op: Op) -> DetailsJson:
    hazards = (each for each in analysis.hazards if each.op.id == op.id)
    facts = [
        *(("Hazard", explanation(each)) for each in hazards),
        *_measures(analysis, [op]),
    ]
    if layer := _layers_by_op(analysis).get(op.id):
        source = _FROM_SERIALIZED_ENGINE if layer.from_serialized_engine else ""
        facts += [(f"TensorRT layer{source}", layer.layer.name), ("Layer's precision", layer.precision)]
        facts += _layer_facts(layer)
    return _node(analysis, op, op.engine, facts)


def _layer(analysis: Analysis, node: Op) -> DetailsJson:
    """The details of a layer, in a run that is a TensorRT engine by itself."""
    layer = _layers_by_op(analysis).get(node.id)
    return _node(analysis, node, None, _layer_facts(layer) if layer else [])


def _node(analysis: Analysis, op: Op, engine: Optional[str], measures: _Facts) -> DetailsJson:
    graph = analysis.graph
    output, loop = graph.output_names.get(op.id), homes_of(graph).get(op.id)
    is_only_an_output = output is not None and op.is_plumbing
    facts: _Facts = [
        ("Signature's output", output),
        ("Op type", op.type if is_only_an_output else None),
        ("Gives", listing([text for text in map(str, analysis.specs.get(op.id, ())) if text], 6)),
        ("Device", op.device),
        ("Inside", op.owner and names_of(analysis).short(op.owner)),
        ("Loop", names_of(analysis).short(loop.name) if loop and loop.steering.id != op.owner else None),
        ("Made by", made_by(analysis, op.id)),
        *measures,
    ]
    return {
        "title": names_of(analysis).of_op(op) if is_only_an_output else op.type,
        "name": op.name,
        "placement": op_placement(op),
        "engine": engine,
        "reason": reason_view(analysis, op.id),
        "in_selection": _is_in_selection(analysis, [op]),
        "facts": _known(facts),
        "inputs": [
            *_producers(analysis, op.inputs),
            *(_link(analysis, graph.ops[source], None) for source in op.control_inputs),
        ],
        "outputs": [_link(analysis, reader, tensor) for reader, tensor in _readings(graph).get(op.id, ())],
        "attrs": readable_attributes(op.attrs),
    }


def _is_in_selection(analysis: Analysis, ops: Sequence[Op]) -> bool:
    selection = analysis.selection
    return selection.is_detector and 2 * sum(op.id in selection.ops for op in ops) > len(ops)


@memoized
def _readings(graph: Graph) -> Dict[str, List[Tuple[Op, Tensor]]]:
    """For each op, the ops that read it, each with the tensor that it reads."""
    readings: Dict[str, List[Tuple[Op, Tensor]]] = {}
    for reader in graph.ops.values():
        for tensor in reader.inputs:
            readings.setdefault(tensor.op, []).append((reader, tensor))
    return readings


@memoized
def _layers_by_op(analysis: Analysis) -> Dict[str, DescribedLayer]:
    """The first layer that names each op."""
    return {op_id: layer for layer in reversed(built_layers(analysis.run)) for op_id in layer.ops}


def _layer_facts(layer: DescribedLayer) -> _Facts:
    return [
        ("Layer's time", duration_of_ms(layer.layer.average_ms) if layer.layer.average_ms else None),
        ("Tensor Cores", _YES_OR_NO.get(layer.tensor_cores)),
    ]


def _measures(analysis: Analysis, nodes: Sequence[Op]) -> _Facts:
    work, time = analysis.work.share_of(nodes), analysis.time.share_of(nodes)
    facts: _Facts = [("Time", str(time) if time else None)]
    if work.unknown_ops:
        lacking = "an input shape" if analysis.work.open_inputs else "sizes or steps that depend on the data"
        return [("FLOPs", f"unknown without {lacking}"), *facts]
    if 0 < work.flops_in_engines < work.flops:
        facts.insert(0, ("FLOPs in TensorRT", percent(work.flops_in_engines / work.flops)))
    if work.flops and not analysis.work.unknown and work.flops < analysis.work.total:
        facts.insert(0, ("FLOPs", f"{percent(work.flops / analysis.work.total)} of the model's"))
    return facts


def _group_of_ops(analysis: Analysis, hierarchy: Hierarchy, box: Box) -> DetailsJson:
    nodes = hierarchy.nodes_of(box)
    engine_count = len({op.engine for op in nodes} - {None})  # some engines have no known op
    facts: _Facts = []
    if not box.unknown_engines:
        facts.append(("Ops", f"{box.ops:,}"))
    if box.placement == "mixed" and box.ops_in_engines:
        facts.append(("Ops in TensorRT", f"{box.ops_in_engines:,}"))
    if engine_count and not box.id.startswith("engine:"):
        facts.append(("Engines", f"{engine_count:,}"))
    facts += _measures(analysis, nodes)
    if box.id == ROOT:
        return {**_group(analysis, hierarchy, box, facts, layers=[]), "network_cut": cut_json(analysis)}
    ops = computing_ops(nodes)
    layers = list(Counter(map(names_of(analysis).layer, ops)).items())
    engines = Counter(op.engine for op in ops if op.engine is not None)
    return {
        **_group(analysis, hierarchy, box, facts, layers),
        "in_selection": _is_in_selection(analysis, ops),
        "engines": [
            {
                "id": engine_box_id(name),
                "name": name,
                "label": short_engine_name(name),
                "spec": plural(count, "op"),
            }
            for name, count in engines.items()
            if engine_box_id(name) != box.id
        ],
    }


def _group(
    analysis: Analysis, hierarchy: Hierarchy, box: Box, facts: _Facts, layers: List[Tuple[str, int]]
) -> DetailsJson:
    ops = computing_ops(hierarchy.nodes_of(box))
    if box.id == ROOT:
        title = "The whole graph"
        inputs = [Tensor(op_id, 0) for op_id in hierarchy.graph.inputs]
        outputs = [Tensor(op_id, 0) for op_id in hierarchy.graph.outputs]
    else:
        title, _ = Labels(analysis, hierarchy).of(box)
        inputs = [wire.tensor for wire in hierarchy.wires_in(box) if wire.tensor]
        outputs = [wire.tensor for wire in hierarchy.wires_out(box) if wire.tensor]
    codes = Counter(analysis.reasons[op.id].code for op in ops if op.engine is None)
    return {
        "title": title,
        "name": box.name,
        "placement": box.placement,
        "facts": _known(facts),
        "inputs": _producers(analysis, inputs),
        "outputs": _producers(analysis, outputs),
        "reasons": [(reason_text(analysis, code)["title"], count) for code, count in codes.most_common()],
        "layers": layers,
        "op_types": Counter(op.type for op in ops).most_common(),
    }


def _engine(analysis: Analysis, engine: Engine, as_group: DetailsJson) -> DetailsJson:
    uncalibrated = ", not calibrated" if engine.uncalibrated else ""
    facts: _Facts = [
        ("Precision", f"{engine.precision} (as asked for){uncalibrated}" if engine.precision else "unknown"),
        ("Batch mode", batch_mode(engine)),
        ("Largest batch", str(engine.max_batch_size or "")),
        ("Built", None if analysis.run.predicted else _built(engine)),
        *as_group["facts"],
        ("Nodes", f"{len(engine.members):,}" if engine.contents_known else None),
        ("Device", engine.device),
    ]
    return {
        **as_group,
        "engine": engine.name,
        "note": None if engine.contents_known else _UNKNOWN_CONTENTS,
        "facts": _known(facts),
        "inputs": _producers(analysis, engine.inputs),
        "outputs": _producers(analysis, engine.outputs),
        "attrs": readable_attributes(engine.attrs),
    }


def _loop(analysis: Analysis, box: LoopBox, as_group: DetailsJson) -> DetailsJson:
    trips = trips_of(analysis, box.loop)
    inner = sum(loop.parent is box.loop for loop in set(homes_of(analysis.graph).values()))
    facts: _Facts = [
        ("Iterations", "not known from the graph" if trips is None else f"{trips:,}"),
        ("Form", "a While op" if box.loop.is_functional else "Enter and Exit ops"),
        ("Loops inside", f"{inner:,}" if inner else None),
        *as_group["facts"],
        ("Loop control", plural(box.children[-1].ops, "op")),
    ]
    note = _COUNTED_ONCE + (_ENGINES_IN_LOOP if box.engines_inside else "")
    machinery = machinery_of(analysis.graph).ops
    body = computing_ops(op for op in box.wired_ops() if op.id not in machinery)
    return {
        **as_group,
        "title": "Loop",
        "settled_by": inputs_that_settle(analysis, box.loop) if trips is None else [],
        "note": note,
        "facts": _known(facts),
        "layers": list(Counter(map(names_of(analysis).layer, body)).items()),
        "op_types": Counter(op.type for op in body).most_common(),
    }


def _built(engine: Engine) -> str:
    if engine.built:
        return "ahead: " + "; ".join(map(_size_and_shapes, engine.built))
    if engine.built is None:
        return "this file cannot tell"
    if engine.builds_at_runtime:
        return "at first run"
    return "never: it was saved unbuilt, and may not be built at run time"


def _size_and_shapes(built: BuiltEngine) -> str:
    shapes = shape_list(built.input_shapes, "any shape")
    size = describe_bytes(built.serialized_bytes)
    return f"{size} for {shapes}" if shapes else size
