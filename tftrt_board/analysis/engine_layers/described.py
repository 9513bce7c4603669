"""A run's exports, with what can be told of each layer worked out once."""

from __future__ import annotations

from typing import Iterable, List, NamedTuple, Optional

from tftrt_board.analysis.engine_layers.attach import match_engine, ops_of_layers
from tftrt_board.analysis.engine_layers.graph import layer_ids, lowest_precision
from tftrt_board.analysis.engine_layers.traits import NO_OP, REFORMAT, layer_kind, layer_precision
from tftrt_board.analysis.tensor_cores import uses_tensor_cores
from tftrt_board.model.engine_layers import EngineExport, Layer
from tftrt_board.model.run import Run, RunKind

_MOVES_DATA = (REFORMAT, NO_OP, "Shuffle", "Constant", "Slice", "Padding")


class DescribedLayer(NamedTuple):
    layer: Layer
    kind: str
    precision: Optional[str]
    tensor_cores: Optional[bool]
    ops: List[str]  # in the run's graph: the TensorFlow ops in the layer, or else the layer itself

    @property
    def label(self) -> str:
        """For a sentence. TF-TRT's names are too long, so the ends of the ops' names stand in."""
        if not self.ops or self.ops[0].startswith(self.layer.name):
            return self.layer.name
        return " + ".join("/".join(op_id.split("/")[-2:]) for op_id in self.ops)

    @property
    def computes(self) -> bool:
        return self.kind not in _MOVES_DATA


class DescribedExport(NamedTuple):
    source: EngineExport
    engine: Optional[str]  # the TRTEngineOp that it belongs to
    precision: Optional[str]  # the lowest that a layer uses, or was asked to
    layers: List[DescribedLayer]

    @property
    def is_timed(self) -> bool:
        return bool(self.source.total_ms)

    def share(self, layers: Iterable[DescribedLayer]) -> float:
        """Of the engine's time, or without a profile, of its layers."""
        if total_ms := self.source.total_ms:
            return sum(row.layer.average_ms or 0.0 for row in layers) / total_ms
        return len(list(layers)) / max(len(self.layers), 1)


def describe_exports(run: Run) -> List[DescribedExport]:
    """In the order in which their engines run."""
    order = {name: index for index, name in enumerate(run.graph.engines if run.graph else ())}
    exports = [_describe(export, run) for export in run.engine_exports]
    return sorted(exports, key=lambda export: order.get(export.engine or "", len(order)))


def _describe(export: EngineExport, run: Run) -> DescribedExport:
    engine, precision = None, lowest_precision(export)
    if run.kind is not RunKind.MODEL:
        ops = [[op_id] for op_id in layer_ids(export)]
    elif run.graph and (engine := match_engine(export, run.graph)):
        ops = ops_of_layers(export, run.graph, engine)
        precision = run.graph.engines[engine].precision or precision
    else:
        ops = [[] for _ in export.layers]
    layers = [
        DescribedLayer(layer, layer_kind(layer), layer_precision(layer), uses_tensor_cores(layer.tactic), ids)
        for layer, ids in zip(export.layers, ops)
    ]
    return DescribedExport(export, engine, precision, layers)
