"""A run's engine layers, from exports and serialized engines, with each layer's traits and ops."""

from __future__ import annotations

from collections import defaultdict
from typing import Collection, DefaultDict, Iterable, Iterator, List, NamedTuple, Optional

from tftrt_board.measured.engine_layers.attach import match_engine, ops_of_layers
from tftrt_board.measured.engine_layers.graph import layer_ids, lowest_precision
from tftrt_board.measured.engine_layers.traits import NO_OP, REFORMAT, layer_kind, layer_precision
from tftrt_board.measured.tensor_cores import uses_tensor_cores
from tftrt_board.model.engine_layers import EngineExport, Layer
from tftrt_board.model.memo import memoized
from tftrt_board.model.run import Run, RunKind

SERIALIZED_ENGINE_NOTE = (
    "The layers' names were read from the serialized engine, whose format is undocumented."
)
_MOVES_DATA = (REFORMAT, NO_OP, "Shuffle", "Constant", "Slice", "Padding")


class DescribedLayer(NamedTuple):
    layer: Layer
    kind: str
    precision: Optional[str]
    tensor_cores: Optional[bool]
    ops: List[str]  # in the run's graph: the TensorFlow ops in the layer, or else the layer itself
    from_serialized_engine: bool

    @property
    def label(self) -> str:
        """A short name for a sentence. TF-TRT's layer names are long, so it is made of the ops' names."""
        if not self.ops or self.ops[0].startswith(self.layer.name):
            return self.layer.name
        return " + ".join("/".join(op_id.split("/")[-2:]) for op_id in self.ops)

    @property
    def computes(self) -> bool:
        return self.kind not in _MOVES_DATA


class DescribedExport(NamedTuple):
    source: EngineExport
    engine: Optional[str]  # the TRTEngineOp that it belongs to
    precision: Optional[str]  # as asked of the converter, or else the lowest that a layer uses
    layers: List[DescribedLayer]

    @property
    def is_timed(self) -> bool:
        return bool(self.source.total_ms)

    def share(self, layers: Iterable[DescribedLayer]) -> float:
        """These layers' share of the engine's time or, without a profile, of its number of layers."""
        if total_ms := self.source.total_ms:
            return sum(row.layer.average_ms or 0.0 for row in layers) / total_ms
        return len(list(layers)) / max(len(self.layers), 1)


@memoized
def describe_exports(run: Run) -> List[DescribedExport]:
    """The layers of each engine that has an export or can be read, in the order in which engines run."""
    order = {name: index for index, name in enumerate(run.graph.engines if run.graph else ())}
    exports = [
        _describe(export, run, _engine_of(export, run)) for export in run.engine_exports if export.layers
    ]
    exports += _from_serialized_engines(run, {export.engine for export in exports})
    return sorted(exports, key=lambda export: order.get(export.engine or "", len(order)))


def built_layers(run: Run) -> List[DescribedLayer]:
    """The layers that TensorRT made of the run's engines, as far as its files show them."""
    return [layer for export in describe_exports(run) for layer in export.layers]


def _engine_of(export: EngineExport, run: Run) -> Optional[str]:
    return match_engine(export, run.graph) if run.graph and run.kind is RunKind.MODEL else None


def _from_serialized_engines(run: Run, exported: Collection[Optional[str]]) -> Iterator[DescribedExport]:
    if not (run.has_serialized_engines and run.serialized_engines and run.graph):
        return
    wanted = [name for name, engine in run.graph.engines.items() if engine.built and name not in exported]
    stored: DefaultDict[str, List[EngineExport]] = defaultdict(list)
    for export in run.serialized_engines.exports if wanted else ():
        stored[export.serialized.engine if export.serialized else ""].append(export)
    for engine in wanted:
        # An asset has the last part of the name, and inlining puts the scopes of calls before a node's.
        scopes = engine.split("/")
        endings = ("/".join(scopes[start:]) for start in range(len(scopes)))
        for export in next((stored[name] for name in endings if name in stored), ()):
            yield _describe(export, run, engine)


def _describe(export: EngineExport, run: Run, engine: Optional[str]) -> DescribedExport:
    precision = lowest_precision(export)
    if run.kind is not RunKind.MODEL:
        ops = [[op_id] for op_id in layer_ids(export)]
    elif run.graph and engine:
        ops = ops_of_layers(export, run.graph, engine)
        precision = run.graph.engines[engine].precision or precision
    else:
        ops = [[] for _ in export.layers]
    layers = [
        DescribedLayer(
            layer,
            layer_kind(layer),
            layer_precision(layer),
            uses_tensor_cores(layer.tactic),
            ids,
            bool(export.serialized),
        )
        for layer, ids in zip(export.layers, ops)
    ]
    return DescribedExport(export, engine, precision, layers)
