"""Which hazards strike the engines of a conversion, real or predicted. It asks the rewriter's table."""

from __future__ import annotations

from typing import AbstractSet, Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from tftrt_board.converter.reasons.candidate import Rules
from tftrt_board.converter.reasons.validator import Operands
from tftrt_board.converter.settings import known_settings
from tftrt_board.converter.sites import DAMAGE, GraphValue, Sites
from tftrt_board.graph.shapes import Shapes
from tftrt_board.graph.shapes.dims import Shape
from tftrt_board.graph.shapes.in_engine import EngineShapes
from tftrt_board.model.graph import Op, Tensor, short_engine_name
from tftrt_board.model.memo import memoized
from tftrt_board.model.run import Run
from tftrt_board.rewriter.hazards import WRONG, Hazard, Risk, hazards_of, risks_at
from tftrt_board.rewriter.values import Build, Site, Value


class Struck(NamedTuple):
    """One hazard, at one op of an engine."""

    op: Op
    engine: str
    hazard: Hazard
    depends_on: Optional[str]  # None if the graph decides that it strikes

    @property
    def stops_the_build(self) -> bool:
        return self.hazard.effect != WRONG


def to_repair(hazards: Sequence[Struck]) -> List[Struck]:
    """Those that `fix` ends."""
    return [each for each in hazards if not each.hazard.own_remedy]


class Doomed(NamedTuple):
    """The engines that are of no use, by name. For the first two kinds, the graph decides that."""

    failing: List[str]
    wrong: List[str]  # those that build
    failed: Sequence[str] = ()  # when they were really built

    @classmethod
    def by(cls, hazards: Sequence[Struck], failed: Sequence[str] = ()) -> Doomed:
        certain = [each for each in hazards if each.depends_on is None and each.engine not in failed]
        failing = dict.fromkeys(each.engine for each in certain if each.stops_the_build)
        wrong = dict.fromkeys(each.engine for each in certain if each.engine not in failing)
        return cls(list(failing), list(wrong), failed)


def find_hazards(
    run: Run, shapes: Shapes, rules: Rules, engines: Mapping[str, Sequence[str]]
) -> List[Struck]:
    """The hazards of `engines`, which has the `Op.id`s of each, in flow order."""
    graph = shapes.graph
    build = Build(rules.use_dynamic_shape, known_settings(run).precision_mode, run.recording.has_nms_plugin)
    engine_of = {op_id: name for name, members in engines.items() for op_id in members}
    ops_by_engine: Dict[str, List[Op]] = {name: [] for name in engines}
    for op in graph.ops.values():
        if op.id in engine_of and op.type != "Const":
            ops_by_engine[engine_of[op.id]].append(op)
    found: List[Struck] = []
    ran = run.result.engines_that("ran") if run.result else []
    for name, ops in ops_by_engine.items():
        hazards = (Struck(op, name, *risk) for op, risk in _risks_in(shapes, rules, build, tuple(ops)))
        was_built = name in graph.engines and (graph.engines[name].built or short_engine_name(name) in ran)
        found += (each for each in hazards if not (was_built and each.stops_the_build))
    return found


@memoized
def _risks_in(shapes: Shapes, rules: Rules, build: Build, ops: Tuple[Op, ...]) -> List[Tuple[Op, Risk]]:
    """It is remembered, since a plan's predictions share most of their engines."""
    return list(_EngineSites(shapes, ops, _constants(shapes, rules), rules, build).risks())


@memoized
def _constants(shapes: Shapes, rules: Rules) -> AbstractSet[str]:
    return Operands(shapes, rules).constants


class _EngineSites(Sites):
    """The ops of one engine, as TensorRT sees them."""

    def __init__(
        self, shapes: Shapes, ops: Sequence[Op], constants: AbstractSet[str], rules: Rules, build: Build
    ) -> None:
        super().__init__(shapes, rules.tensorflow)
        self._constants = constants
        self._is_folded = rules.after_grappler
        self._members = (
            ops if self._is_folded else [op for op in ops if not self.is_constant(Tensor(op.id, 0))]
        )
        self._inside = {op.id for op in self._members}
        self._build = build
        self._known: Optional[EngineShapes] = None
        self._sites: Dict[str, Site] = {}
        self._values: Dict[Tensor, Value] = {}

    def risks(self) -> Iterator[Tuple[Op, Risk]]:
        for op in self._members:
            if not hazards_of(op.type, self._tensorflow, self._build):
                continue
            try:
                yield from ((op, risk) for risk in risks_at(self._site(op)))
            except DAMAGE:
                continue

    def shape(self, tensor: Tensor) -> Optional[Shape]:
        # An engine of implicit batch mode is built for real shapes. The length of a size is never lost.
        is_as_in_the_graph = not self._build.use_dynamic_shape or self._is_a_size(tensor)
        if is_as_in_the_graph or self.is_constant(tensor):
            return super().shape(tensor)
        self._known = self._known or EngineShapes(self.shapes, self._members, self.is_constant)
        return self._known.info(tensor).shape

    def _is_a_size(self, tensor: Tensor) -> bool:
        return self.shapes.info(tensor).values is not None

    def is_constant(self, tensor: Tensor) -> bool:
        if tensor.op in self._constants:
            return True
        return not self._is_folded and self.shapes.info(tensor).known_integers is not None

    def maker(self, op: Op, op_types: Tuple[str, ...]) -> Optional[Site]:
        return self._site(op) if op.id in self._inside and op.type in op_types else None

    def _site(self, op: Op) -> Site:
        if op.id not in self._sites:
            inputs, output = [self._value(tensor) for tensor in op.inputs], self._value(Tensor(op.id, 0))
            self._sites[op.id] = Site(
                op.type, inputs, op.attrs, self._tensorflow, build=self._build, output=output
            )
        return self._sites[op.id]

    def _value(self, tensor: Tensor) -> Value:
        if tensor not in self._values:
            value = self._values[tensor] = GraphValue(self, tensor)
            readers = self.shapes.graph.consumers[tensor.op]
            value.is_input = tensor.op not in self._inside
            value.leaves_engine = not (readers and self._inside.issuperset(readers))
        return self._values[tensor]
