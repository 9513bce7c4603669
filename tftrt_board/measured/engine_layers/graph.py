"""An engine's layers as a flat graph, so that the graph view can draw them."""

from __future__ import annotations

from collections import Counter, defaultdict
from pathlib import PurePath
from typing import DefaultDict, Dict, List, Optional

from tftrt_board.measured.engine_layers.traits import UNKNOWN, format_precision, layer_kind, layer_precision
from tftrt_board.model.engine_layers import EngineExport, Layer, LayerTensor
from tftrt_board.model.graph import PLUMBING, Engine, Graph, Op, Specs, Tensor, TensorSpec
from tftrt_board.model.wording import numbered

_DTYPES = {"FP32": "float32", "FP16": "float16", "BF16": "bfloat16", "FP8": "float8", "FP4": "float4"}
_LOWEST_FIRST = ("FP4", "INT4", "FP8", "INT8", "FP16", "BF16", "FP32")
_MAX_WRITERS = 256


def layer_ids(export: EngineExport) -> List[str]:
    """Each layer's `Op.id`: its name, numbered if that repeats."""
    taken: Counter[str] = Counter()
    return [numbered(layer.name or "(no name)", taken) for layer in export.layers]


def lowest_precision(export: EngineExport) -> Optional[str]:
    used = set(map(layer_precision, export.layers))
    return next((precision for precision in _LOWEST_FIRST if precision in used), None)


def layers_graph(export: EngineExport) -> Graph:
    """One engine that holds every layer. Where no tensors are known, control edges give their order."""
    if not export.layers:
        return Graph({}, {})
    engine = Engine(PurePath(export.path).name, layer_ids(export), precision=lowest_precision(export))
    sources = _source_ids(export)
    ops = {op_id: Op(op_id, name, "Placeholder") for name, op_id in sources.items()}
    # Several layers write one tensor where a concatenation was optimized away.
    writers: DefaultDict[str, List[Tensor]] = defaultdict(list)
    previous: List[str] = []
    for op_id, layer in zip(engine.members, export.layers):
        inputs = [
            tensor
            for read in layer.inputs
            for tensor in writers[read.name][-_MAX_WRITERS:] or [Tensor(sources[read.name], 0)]
        ]
        ops[op_id] = Op(
            op_id, layer.name, _op_type(layer), inputs, previous, _attrs(layer), engine=engine.name
        )
        previous = [] if export.is_detailed else [op_id]
        for port, written in enumerate(layer.outputs):
            writers[written.name].append(Tensor(op_id, port))
    engine.inputs = [Tensor(op_id, 0) for op_id in sources.values()]
    engine.outputs = [writers[name][-1] for name in export.bindings if writers[name]]
    specs = layer_specs(export)
    engine.input_specs = [specs[op][port] for op, port in engine.inputs]
    engine.output_specs = [specs[op][port] for op, port in engine.outputs]
    return Graph(ops, {engine.name: engine}, list(sources.values()), [tensor.op for tensor in engine.outputs])


def layer_specs(export: EngineExport) -> Specs:
    """The dtype and shape of each tensor in `layers_graph(export)`."""
    sources = _source_ids(export)
    specs: Dict[str, List[TensorSpec]] = {}
    for op_id, layer in zip(layer_ids(export), export.layers):
        specs[op_id] = [_spec(tensor) for tensor in layer.outputs]
        for tensor in layer.inputs:
            if tensor.name in sources:
                specs.setdefault(sources[tensor.name], [_spec(tensor)])
    return specs


def _source_ids(export: EngineExport) -> Dict[str, str]:
    """An id for each tensor that is read before any layer writes it."""
    taken, written = set(layer_ids(export)), set()
    sources: Dict[str, str] = {}
    for layer in export.layers:
        for tensor in layer.inputs:
            if tensor.name not in written and tensor.name not in sources:
                op_id = tensor.name
                while not op_id or op_id in taken:
                    op_id += " (input)"
                taken.add(op_id)
                sources[tensor.name] = op_id
        written.update([tensor.name for tensor in layer.outputs])
    return sources


def _op_type(layer: Layer) -> str:
    kind = layer_kind(layer)
    # TensorRT's Identity is a copy, and must not be folded away as TensorFlow's is.
    return "Layer" if kind == UNKNOWN else f"{kind} layer" if kind in PLUMBING else kind


def _spec(tensor: LayerTensor) -> TensorSpec:
    precision = format_precision(tensor.format)
    return TensorSpec(precision and _DTYPES.get(precision, precision.lower()), tensor.shape)


def _attrs(layer: Layer) -> Dict[str, str]:
    known = {
        "Precision": layer_precision(layer),
        "Tactic": layer.tactic,
        "Input formats": "; ".join(tensor.format for tensor in layer.inputs),
        "Output formats": "; ".join(tensor.format for tensor in layer.outputs),
    }
    return {**{key: value for key, value in known.items() if value}, **layer.attrs}
