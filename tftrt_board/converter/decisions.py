"""The second stage of an analysis: why TF-TRT placed each op as it did, and what it would do otherwise."""

from __future__ import annotations

import difflib
from typing import Dict, List, Optional

from tftrt_board.converter.failed_builds import failed_builds
from tftrt_board.converter.fixable import with_rewrites
from tftrt_board.converter.hazards import Struck, find_hazards
from tftrt_board.converter.reasons import Conversion, explain
from tftrt_board.converter.reasons.dropping import Limits
from tftrt_board.converter.reasons.evidence import rules_of
from tftrt_board.converter.segmenter import Segment
from tftrt_board.converter.what_if import Prediction
from tftrt_board.graph.facts import GraphFacts
from tftrt_board.graph.op_signatures import op_types
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Graph
from tftrt_board.model.memo import memoized_property
from tftrt_board.model.run import Reason
from tftrt_board.model.settings import Change
from tftrt_board.model.wording import shortened

_IN_SELECTION = (
    "`tftrt-board fix` keeps it native on purpose, with the rest of the selection, where sizes depend "
    "on values."
)


class ConverterDecisions:
    """Explains one run. If a what-if made the run's graph, pass that what-if as `prediction`."""

    def __init__(self, facts: GraphFacts, prediction: Optional[Prediction] = None) -> None:
        self.facts = facts
        self._prediction = prediction

    @memoized_property
    def conversion(self) -> Conversion:
        """The reconstructed conversion, from which the reasons and all what-ifs are worked out."""
        return Conversion(self.facts.run, self.facts.specs.as_converted)

    @memoized_property
    def reasons(self) -> Dict[str, Reason]:
        """Why each op is native, by `Op.id`, and whether `fix` is predicted to rewrite it."""
        if not self._bare_reasons:
            return {}
        selection = self.facts.selection.ops
        reasons = with_rewrites(self._bare_reasons, self.facts.run, self.facts.specs.as_converted, selection)
        kept = (op_id for op_id in selection & reasons.keys() if reasons[op_id].code == "kept_native")
        return {**reasons, **{op_id: reasons[op_id]._replace(explanation=_IN_SELECTION) for op_id in kept}}

    @memoized_property
    def hazards(self) -> List[Struck]:
        """The ops in engines that will not build, or will be built wrongly."""
        if self._prediction:
            return self._prediction.hazards
        run, graph = self.facts.run, self.facts.graph
        if not (self.facts.is_model and graph.engines):
            return []
        engines = {name: engine.members for name, engine in graph.engines.items()}
        return find_hazards(run, self.facts.specs.as_converted, rules_of(run, graph), engines)

    @memoized_property
    def failed_builds(self) -> List[str]:
        return failed_builds(self.facts.run, self.hazards) if self.facts.is_model else []

    @property
    def segments(self) -> List[Segment]:
        """Every segment of acceptable ops, whether or not it is an engine."""
        return (self._prediction or self.conversion).segments

    @property
    def limits(self) -> Limits:
        return (self._prediction or self.conversion).limits

    def predict(self, change: Change) -> Prediction:
        if not self.facts.is_model:
            raise InputError("a what-if needs the converted model, and this run has none")
        for op_type in sorted(change.assume_supported):
            _check_op_type(op_type, self.facts.graph)
        return Prediction(self.conversion, self._bare_reasons, change)

    @memoized_property
    def _bare_reasons(self) -> Dict[str, Reason]:
        if self._prediction:
            return self._prediction.reasons
        has_native_nodes = any(op.engine is None for op in self.facts.graph.ops.values())
        return explain(self.conversion) if self.facts.is_model and has_native_nodes else {}


def _check_op_type(op_type: str, graph: Graph) -> None:
    in_model = {op.type.lower(): op.type for op in graph.ops.values()}
    if op_type.lower() in in_model or op_type.lower() in map(str.lower, op_types()):
        return
    alike = difflib.get_close_matches(op_type.lower(), in_model, n=1)
    guess = f" Did you mean {in_model[alike[0]]}?" if alike else ""
    raise InputError(f"{shortened(op_type)!r} is no op type of this model or of TensorFlow.{guess}")
