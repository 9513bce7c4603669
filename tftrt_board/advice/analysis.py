"""All that is concluded about a run, each part worked out when it is first asked for."""

from __future__ import annotations

from typing import Dict, List, Optional

from tftrt_board.advice.findings import find, findings_before_the_plan
from tftrt_board.advice.plan import Plan, Planner
from tftrt_board.converter.fixable import with_rewrites
from tftrt_board.converter.reasons import Conversion, explain
from tftrt_board.converter.what_if import Prediction
from tftrt_board.graph.counts import Counts, ReductionStep, count, reduction
from tftrt_board.graph.flow import Flow, trace_flow
from tftrt_board.graph.shapes import Shapes, infer_specs, shapes_behind
from tftrt_board.graph.work import Work, estimate_work
from tftrt_board.measured.engine_layers import layer_specs
from tftrt_board.measured.timing import Timing, measure
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Graph, Specs
from tftrt_board.model.memo import memoized_property
from tftrt_board.model.run import Finding, Reason, Run, RunKind
from tftrt_board.model.settings import Change


class Analysis:
    def __init__(self, run: Run, prediction: Optional[Prediction] = None) -> None:
        self.run = run
        self.kind = run.kind
        self.graph = run.graph or Graph({}, {})
        # Empty unless the graph is a TensorFlow model's. That of a lone engine has layers for ops.
        self.model_graph = self.graph if self.kind is RunKind.MODEL else Graph({}, {})
        self.notes = prediction.notes if prediction else []  # what to know before relying on it
        self.change = prediction.change if prediction else Change()
        self._prediction = prediction

    @memoized_property
    def counts(self) -> Counts:
        return count(self.graph)

    @memoized_property
    def reduction(self) -> List[ReductionStep]:
        return reduction(self.graph, self.run.original) if self.kind is RunKind.MODEL else []

    @memoized_property
    def flow(self) -> Flow:
        return trace_flow(self.graph)

    @memoized_property
    def specs(self) -> Specs:
        if self.kind is RunKind.ENGINE:
            return layer_specs(self.run.engine_exports[0])
        return infer_specs(self.graph, self.run.input_shapes)

    @memoized_property
    def conversion(self) -> Conversion:
        """The reasons and all what-ifs rest on this."""
        return Conversion(self.run, self._shapes)

    @memoized_property
    def _shapes(self) -> Shapes:
        return shapes_behind(self.specs, self.graph).as_converted

    @memoized_property
    def reasons(self) -> Dict[str, Reason]:
        return with_rewrites(self._bare_reasons, self.run, self._shapes) if self._bare_reasons else {}

    @memoized_property
    def _bare_reasons(self) -> Dict[str, Reason]:
        if self._prediction:
            return self._prediction.reasons
        has_native_nodes = any(op.engine is None for op in self.graph.ops.values())
        return explain(self.conversion) if self.kind is RunKind.MODEL and has_native_nodes else {}

    @memoized_property
    def work(self) -> Work:
        return estimate_work(self.graph, self.specs) if self.kind is RunKind.MODEL else Work()

    @memoized_property
    def timing(self) -> Optional[Timing]:
        return measure(self.run)

    @memoized_property
    def planner(self) -> Optional[Planner]:
        """Only a real conversion of a model can be planned for."""
        can_be_planned = self.kind is RunKind.MODEL and not self.run.predicted
        return Planner(self, findings_before_the_plan(self)) if can_be_planned else None

    @property
    def plan(self) -> Optional[Plan]:
        return self.planner.plan if self.planner else None

    @memoized_property
    def findings(self) -> List[Finding]:
        return find(self)

    def predict(self, change: Change) -> Prediction:
        if self.kind is not RunKind.MODEL:
            raise InputError("a what-if needs the converted model, and this run has none")
        return Prediction(self.conversion, self._bare_reasons, change)

    def what_if(self, change: Change) -> Analysis:
        prediction = self.predict(change)
        return Analysis(prediction.run, prediction)
