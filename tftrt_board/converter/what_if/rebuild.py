"""Makes the graph that a set of segments would give."""

from __future__ import annotations

from dataclasses import replace
from typing import Dict, List, Optional, Sequence, Tuple

from tftrt_board.converter.segmenter import Segment
from tftrt_board.graph.flow import in_flow_order
from tftrt_board.graph.shapes import Shapes
from tftrt_board.model.graph import ENGINE_OP, Engine, Graph, Op, Tensor, spec_of
from tftrt_board.model.run import Run


def by_engine_name(segments: Sequence[Segment]) -> Dict[str, Segment]:
    return {each.engine or f"{ENGINE_OP}_predicted_{number:03}": each for number, each in enumerate(segments)}


def with_engines(run: Run, shapes: Shapes, segments: Sequence[Segment], use_dynamic_shape: bool) -> Graph:
    """The graph with `segments` as its engines. An unchanged engine keeps its name and its record."""
    before = shapes.graph
    engines: Dict[str, Engine] = {}
    engine_of: Dict[str, str] = {}
    model = _template_engine(run, before, use_dynamic_shape)
    for name, segment in by_engine_name(segments).items():
        engines[name] = replace(before.engines[name] if segment.engine else model, name=name)
        engine_of.update(dict.fromkeys(segment.ops, name))
    ops = _Placement(before, engine_of).ops
    outputs = [name for name in before.outputs if name in ops]
    graph = in_flow_order(Graph(ops, engines, before.inputs, outputs, before.output_names))
    _connect(graph, [name for name in engines if name not in before.engines], shapes)
    return graph


def _template_engine(run: Run, graph: Graph, use_dynamic_shape: bool) -> Engine:
    """The template for new engines: the settings of the existing ones, with nothing built."""
    other = next(iter(graph.engines.values()), None)
    if other is None:
        precision = run.recording.settings.precision_mode
        return Engine("", precision=precision and precision.upper(), use_dynamic_shape=use_dynamic_shape)
    return Engine(
        "",
        precision=other.precision,
        use_dynamic_shape=use_dynamic_shape,
        uncalibrated=other.uncalibrated,
        builds_at_runtime=other.builds_at_runtime,
        cache_size=other.cache_size,
        max_batch_size=None if use_dynamic_shape else other.max_batch_size,
    )


class _Placement:
    """Moves ops to their new engines, and gives each engine its own copy of the Consts that it reads."""

    def __init__(self, graph: Graph, engine_of: Dict[str, str]) -> None:
        self.ops: Dict[str, Op] = {}
        self._before = before = graph.ops
        self._copies: Dict[Tuple[str, Optional[str]], str] = {}
        self._taken = {op.id for op in before.values() if op.type != "Const"}
        self._originals = {op.name: op for op in before.values() if op.type == "Const" and op.engine is None}
        outputs = set(graph.outputs)
        for op in self._originals.values():
            if op.id in outputs or not graph.consumers[op.id]:
                self._constant(op, None)
        operations = [op for op in before.values() if op.type != "Const"]
        # Native ops go first, so that the native copy of a Const is the one that keeps its name.
        for op in sorted(operations, key=lambda op: op.id in engine_of):
            self._place(op, engine_of.get(op.id))
        for op in self.ops.values():
            if op.control_inputs:
                op.control_inputs = self._awaited(op)

    def _place(self, op: Op, engine: Optional[str]) -> None:
        inputs = [
            Tensor(self._constant(source, engine), 0)
            if (source := self._before[tensor.op]).type == "Const"
            else tensor
            for tensor in op.inputs
        ]
        self.ops[op.id] = Op(
            op.id, op.name, op.type, inputs, op.control_inputs, op.attrs, op.device, engine, op.owner, op.call
        )

    def _constant(self, op: Op, engine: Optional[str]) -> str:
        op_id = self._copies.get((op.name, engine))
        if op_id is None:
            op_id = f"{op.name}@{engine or 'native'}" if op.name in self._taken else op.name
            self._copies[op.name, engine] = op_id
            self._taken.add(op_id)
            awaited = self._originals.get(op.name, op).control_inputs if engine is None else ()
            self.ops[op_id] = Op(
                op_id, op.name, op.type, (), awaited, op.attrs, op.device, engine, op.owner, op.call
            )
        return op_id

    def _awaited(self, op: Op) -> List[str]:
        """The op's control inputs, without the Consts that no longer have a native copy."""
        sources = map(self._before.__getitem__, op.control_inputs)
        names = (self._copies.get((each.name, None)) if each.type == "Const" else each.id for each in sources)
        return [name for name in names if name is not None]


def _connect(graph: Graph, new_engines: Sequence[str], shapes: Shapes) -> None:
    """Fill in what flows into and out of the new engines."""
    inputs: Dict[Optional[str], Dict[Tensor, None]] = {name: {} for name in new_engines}
    outputs: Dict[Optional[str], Dict[Tensor, None]] = {name: {} for name in new_engines}
    for op in graph.ops.values():
        for tensor in op.inputs:
            source = graph.ops[tensor.op].engine
            if source != op.engine:
                inputs.get(op.engine, {})[tensor] = None
                outputs.get(source, {})[tensor] = None
    for name in new_engines:
        engine = graph.engines[name]
        engine.inputs, engine.outputs = list(inputs[name]), list(outputs[name])
        engine.input_specs = [spec_of(shapes, tensor) for tensor in engine.inputs]
        engine.output_specs = [spec_of(shapes, tensor) for tensor in engine.outputs]
