"""Runs the shape rules over a graph, again where a loop changes what it started with."""

from __future__ import annotations

import functools
import itertools
from typing import Dict, List, Mapping, Optional, Sequence, Set

from tftrt_board.graph.loops.nesting import BACK_EDGES, MERGES
from tftrt_board.graph.shapes import arrays, control, elementwise, networks, signals, slices  # noqa: F401
from tftrt_board.graph.shapes.accessors import Undecided
from tftrt_board.graph.shapes.dims import Dim, Shape, Symbol, declared_shape, hidden, learn, settle
from tftrt_board.graph.shapes.exact import SIZE_INPUTS, ExactSizes
from tftrt_board.graph.shapes.tensor_info import RULES, UNKNOWN, ConstantInfo, Rule, TensorInfo
from tftrt_board.model.graph import Dims, Graph, Op, Tensor, TensorSpec

OutputInfos = Dict[str, Sequence[TensorInfo]]

_SIZED_BY_VALUES = {*SIZE_INPUTS, "Merge"}  # sizes may decide which branch a Merge gets
_MAX_PASSES = 6


def info_of(infos: OutputInfos, tensor: Tensor) -> TensorInfo:
    outputs = infos.get(tensor.op, ())
    return outputs[tensor.port] if tensor.port < len(outputs) else UNKNOWN


class Propagation:
    def __init__(self, graph: Graph, input_shapes: Mapping[str, Dims]) -> None:
        self._graph = graph
        self._input_shapes = input_shapes
        self._model_inputs = set(graph.inputs)
        self._at_engines = _shapes_at_engines(graph)
        self._loop_starts: Dict[str, Op] = {}
        # For each loop's Merge, the axes that the loop changes; None if it changes the rank too.
        self._loosened: Dict[str, Optional[Set[int]]] = {}
        self._infos: OutputInfos = {}
        self._has_open_input = False  # whether a model input has an unknown size besides its batch
        self._exact = ExactSizes(graph, functools.partial(info_of, self._infos))

    def run(self) -> OutputInfos:
        infos = self._infos
        for op in self._graph.ops.values():
            infos[op.id] = (ConstantInfo(op),) if op.type == "Const" else self._outputs(op)
        for passes_left in reversed(range(_MAX_PASSES)):
            changed = {merge.id for merge in self._loop_starts.values() if self._loosen(merge)}
            if not changed:
                break
            if not passes_left:
                self._loosened = dict.fromkeys(self._loop_starts)
                changed = set(self._loop_starts)
            self._repeat(changed)
        return infos

    def _repeat(self, stale: Set[str]) -> None:
        consumers, consulted = self._graph.consumers, self._exact.forget()
        for op in self._graph.ops.values():
            if op.id in stale:
                before = self._infos[op.id]
                self._infos[op.id] = after = self._outputs(op)
                is_same = len(before) == len(after) and all(map(TensorInfo.equals, before, after))
                if not is_same or op.id in consulted:
                    stale.update(consumers[op.id])

    def _outputs(self, op: Op) -> Sequence[TensorInfo]:
        outputs: Sequence[TensorInfo] = ()
        rule = RULES.get(op.type)
        if rule is not None:
            inputs = self._inputs(op)
            outputs = apply_rule(rule, op, inputs)
            for info in inputs:
                if info.closer is not None:
                    outputs = _refined(outputs, apply_rule(rule, op, [x.best for x in inputs]))
                    break
            if op.type in _SIZED_BY_VALUES and self._may_gain(op, inputs, outputs):
                outputs = _refined(outputs, self._by_exact_sizes(rule, op, inputs))
        if not op.inputs:
            if op.id in self._model_inputs:
                return (self._model_input(op, outputs[0].shape if outputs else None),)
        elif op.id in self._loosened and outputs:
            return (_loosen(outputs[0], self._loosened[op.id]), *outputs[1:])
        if op.call is not None and self._leaves_its_call(op):
            outputs = [_as_call_result(info) for info in outputs]
        if op.id in self._at_engines:
            outputs = _corrected(outputs, self._at_engines[op.id])
        if (not outputs or _is_open(outputs[0].shape)) and "_output_shapes" in op.attrs:
            declared = _declared_outputs(op)
            # Grappler ignores what a file declares, but it has a rule for nearly every op.
            outputs = _refined(outputs, declared) if rule is not None or outputs else declared
        return outputs

    def _may_gain(self, op: Op, inputs: Sequence[TensorInfo], outputs: Sequence[TensorInfo]) -> bool:
        """Whether a shape is still open, and arithmetic is likely to settle it."""
        if op.type != "Merge" and set(map(type, inputs[SIZE_INPUTS[op.type]])) <= {ConstantInfo}:
            return False
        if self._has_open_input and inputs and _is_open(inputs[0].best.shape):
            return False
        return not outputs or any(_is_open(info.best.shape) for info in outputs)

    def _by_exact_sizes(self, rule: Rule, op: Op, inputs: Sequence[TensorInfo]) -> List[TensorInfo]:
        if op.type != "Merge":
            exact = self._exact.inputs_of(op, inputs)
            return [_out_of_sight(info) for info in apply_rule(rule, op, exact)] if exact else []
        if op.id in self._loop_starts:
            return []
        taken = [info for tensor, info in zip(op.inputs, inputs) if not self._exact.is_untaken(tensor)]
        return [_out_of_sight(taken[0].best)] if len(taken) == 1 else []

    def _leaves_its_call(self, op: Op) -> bool:
        return any(self._graph.ops[reader].call != op.call for reader in self._graph.consumers[op.id])

    def _inputs(self, op: Op) -> List[TensorInfo]:
        infos = self._infos
        if op.owner is not None:
            return [self._function_input(op, tensor) for tensor in op.inputs]
        if op.type in MERGES:
            entering = [tensor for tensor in op.inputs if self._graph.ops[tensor.op].type not in BACK_EDGES]
            if len(entering) < len(op.inputs):
                self._loop_starts[op.id] = op
            return [info_of(infos, tensor) for tensor in entering]
        try:
            return [infos[name][port] for name, port in op.inputs]
        except LookupError:
            return [info_of(infos, tensor) for tensor in op.inputs]

    def _function_input(self, op: Op, tensor: Tensor) -> TensorInfo:
        """What is known of an input of an op in a While, If or Case.

        Values from outside are dropped: they hold for a loop's first iteration, and not for later ones.
        """
        info = info_of(self._infos, tensor)
        crosses = self._graph.ops[tensor.op].owner != op.owner
        return TensorInfo(info.shape, element=info.element) if crosses else info

    def _model_input(self, op: Op, declared: Optional[Shape]) -> TensorInfo:
        shape = declared
        given = declared_shape(self._input_shapes.get(op.id))
        if given is not None:
            shape = given
            if declared is not None and len(declared) == len(given):
                shape = tuple(new if isinstance(new, int) else old for old, new in zip(declared, given))
        if shape and isinstance(shape[0], Symbol):
            shape = (Symbol(1, batch_power=1), *shape[1:])
        self._has_open_input |= _is_open(shape)
        return TensorInfo(shape)

    def _loosen(self, merge: Op) -> bool:
        """Record the axes on which a loop changes a variable's shape. Returns whether any is new."""
        axes = self._loosened.get(merge.id, set())
        start = info_of(self._infos, Tensor(merge.id, 0)).shape
        if axes is None or start is None:
            return False
        changed = set(axes)
        for tensor in merge.inputs:
            end = info_of(self._infos, tensor).shape
            if end is None or len(end) != len(start):
                self._loosened[merge.id] = None
                return True
            changed.update(axis for axis, dim in enumerate(end) if settle(dim) != settle(start[axis]))
        if changed:
            self._loosened[merge.id] = changed
        return changed != axes


def apply_rule(rule: Rule, op: Op, inputs: Sequence[TensorInfo]) -> Sequence[TensorInfo]:
    try:
        result = rule(op, inputs)
    except Undecided:
        return ()
    return (result,) if isinstance(result, TensorInfo) else result


def _as_call_result(info: TensorInfo) -> TensorInfo:
    """A result of a call that is left whole, as Grappler sees it: with new symbols for unknown sizes."""
    if info.shape is None:
        return info
    return info.with_hidden_values(tuple(dim if isinstance(dim, int) else hidden(dim) for dim in info.shape))


def _out_of_sight(info: TensorInfo) -> TensorInfo:
    return TensorInfo(info.shape and tuple(map(hidden, info.shape)))


def _loosen(info: TensorInfo, axes: Optional[Set[int]]) -> TensorInfo:
    if axes is None or info.shape is None:
        return TensorInfo(element=info.element)
    shape = tuple(_forgotten(dim) if axis in axes else dim for axis, dim in enumerate(info.shape))
    return TensorInfo(shape, info.values, info.element)


def _forgotten(dim: Dim) -> Symbol:
    """A new unknown in place of `dim`. If `dim` grows with the batch, its hidden size is kept."""
    return hidden(dim) if isinstance(dim, Symbol) and dim.batch_power else Symbol()


def _shapes_at_engines(graph: Graph) -> Dict[str, Dict[int, Dims]]:
    """The shapes that the converter wrote on engines' inputs and outputs, by producer and port."""
    shapes: Dict[str, Dict[int, Dims]] = {}
    for engine in graph.engines.values():
        for tensors, specs in ((engine.outputs, engine.output_specs), (engine.inputs, engine.input_specs)):
            for tensor, spec in zip(tensors, specs):
                if spec.shape is not None:
                    shapes.setdefault(tensor.op, {})[tensor.port] = spec.shape
    return shapes


def _is_open(shape: Optional[Shape]) -> bool:
    return shape is None or None in [dim.size for dim in shape if isinstance(dim, Symbol)]


def _corrected(outputs: Sequence[TensorInfo], by_port: Mapping[int, Dims]) -> List[TensorInfo]:
    """`outputs`, with the sizes filled in that the converter wrote on an engine's attributes."""
    infos = [*outputs, *[UNKNOWN] * (max(by_port) + 1 - len(outputs))]
    for port, seen in by_port.items():
        info = infos[port]
        if info.shape is None:
            infos[port] = _refine(TensorInfo(declared_shape(seen)), info.best)
        elif len(info.shape) == len(seen):
            infos[port] = TensorInfo(tuple(map(_known_if_seen, info.shape, seen)), info.values)
    return infos


def _known_if_seen(dim: Dim, seen: int) -> Dim:
    return seen if seen >= 0 and isinstance(dim, Symbol) else dim


def _declared_outputs(op: Op) -> List[TensorInfo]:
    specs = op.attrs.get("_output_shapes")
    if not isinstance(specs, list):
        return []
    return [
        TensorInfo(declared_shape(spec.shape)) if isinstance(spec, TensorSpec) else UNKNOWN for spec in specs
    ]


def _refined(seen: Sequence[TensorInfo], better: Sequence[TensorInfo]) -> Sequence[TensorInfo]:
    if not better:
        return seen
    return [_refine(*pair) for pair in itertools.zip_longest(seen, better, fillvalue=UNKNOWN)]


def _refine(seen: TensorInfo, better: TensorInfo) -> TensorInfo:
    """`seen`, which is the converter's view, with what `better` knows added out of its sight."""
    if better.shape is None:
        return seen
    known = seen.best.shape
    if known is None or (better.values and not seen.best.values):
        return TensorInfo(seen.shape, seen.values, seen.element, better)
    if len(known) == len(better.shape):
        for dim, source in zip((*known, *(seen.best.values or ())), (*better.shape, *(better.values or ()))):
            learn(dim, source)
    return seen
