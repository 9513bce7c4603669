"""All that is concluded about a run, each part worked out when it is first asked for."""

from __future__ import annotations

import threading
from typing import Any, Callable, Dict, Generic, Hashable, List, Optional, TypeVar, cast

from tftrt_board.analysis.counts import Counts, Step, count, reduction
from tftrt_board.analysis.engine_layers import layer_specs
from tftrt_board.analysis.findings import Case, find
from tftrt_board.analysis.flow import Flow, trace_flow
from tftrt_board.analysis.reasons import explain
from tftrt_board.analysis.shapes import infer_specs
from tftrt_board.analysis.timing import Timing, measure
from tftrt_board.analysis.what_if import Prediction, predict
from tftrt_board.analysis.work import Work, estimate_work
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Graph, Specs
from tftrt_board.model.run import Change, Finding, Reason, Run

_T = TypeVar("_T")


class _once(Generic[_T]):
    """A `cached_property` that several threads wait for, and do not each work out."""

    def __init__(self, build: Callable[[Analysis], _T]) -> None:
        self._build = build

    def __get__(self, analysis: Analysis, _: object) -> _T:
        value = analysis.memo(self, lambda: self._build(analysis))
        vars(analysis)[self._build.__name__] = value  # later reads are plain attribute reads
        return value


class Analysis:
    def __init__(self, run: Run, prediction: Optional[Prediction] = None) -> None:
        self.run = run
        self.graph = run.graph or Graph({}, {})
        self.has_model = run.graph is not None and run.model is not None  # a TensorFlow one
        self.notes = prediction.notes if prediction else []  # what to know before relying on it
        self._prediction = prediction
        self._memos: Dict[Hashable, Any] = {}
        self._locks: Dict[Hashable, threading.Lock] = {}

    def memo(self, key: Hashable, build: Callable[[], _T]) -> _T:
        """Keeps a view for as long as the analysis is kept."""
        if key not in self._memos:
            with self._locks.setdefault(key, threading.Lock()):
                if key not in self._memos:
                    self._memos[key] = build()
        return cast(_T, self._memos[key])

    @_once
    def counts(self) -> Counts:
        return count(self.graph)

    @_once
    def reduction(self) -> List[Step]:
        return reduction(self.graph, self.run.original) if self.has_model else []

    @_once
    def flow(self) -> Flow:
        return trace_flow(self.graph)

    @_once
    def specs(self) -> Specs:
        if not self.has_model and self.run.graph and self.run.engine_exports:
            return layer_specs(self.run.engine_exports[0])
        return infer_specs(self.graph, self.run.input_shapes)

    @_once
    def reasons(self) -> Dict[str, Reason]:
        if self._prediction:
            return self._prediction.reasons
        return explain(self.run, self.specs) if self.has_model else {}

    @_once
    def work(self) -> Work:
        return estimate_work(self.graph, self.specs) if self.has_model else Work()

    @_once
    def timing(self) -> Optional[Timing]:
        return measure(self.run)

    @_once
    def findings(self) -> List[Finding]:
        case = Case(self.run, self.graph, self.counts, self.flow, self.specs, self.reasons, lambda: self.work)
        return find(case, self.timing)

    def what_if(self, change: Change) -> Analysis:
        if not self.has_model:
            raise InputError("a what-if needs the converted model, and this run has none")
        prediction = predict(self.run, self.specs, self.reasons, change)
        return Analysis(prediction.run, prediction)
