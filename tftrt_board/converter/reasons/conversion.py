"""One conversion, reconstructed: what was refused, which segments formed, and under which limits."""

from __future__ import annotations

from typing import AbstractSet, Callable, Hashable, List, Optional, Sequence

from tftrt_board.converter.reasons import evidence
from tftrt_board.converter.reasons.candidate import Rules
from tftrt_board.converter.reasons.dropping import find_limits, reconcile
from tftrt_board.converter.reasons.judge import Judge, denylisted
from tftrt_board.converter.reasons.refusals import Refusals
from tftrt_board.converter.reasons.segments import batch_labels, engine_segments, logged_segments
from tftrt_board.converter.reasons.suspects import Suspects
from tftrt_board.converter.reasons.validator import Operands, Validator
from tftrt_board.converter.segmenter import Segment, find_segments
from tftrt_board.converter.segmenter.network import Network, part_around
from tftrt_board.graph.shapes import Shapes
from tftrt_board.model.graph import ENGINE_OP, Op
from tftrt_board.model.memo import memoized, memoized_property
from tftrt_board.model.run import Reason, Run

_ADDED_LATER = Reason(
    "unknown", "graph", "It is outside the converted function, so the converter never saw it."
)
_MAX_ROUNDS = 3


class Conversion:
    def __init__(self, run: Run, shapes: Shapes) -> None:
        self.run = run
        self.shapes = shapes
        self.graph = graph = shapes.graph
        self.rules = evidence.rules_of(run, graph)
        self.log = log = None if run.predicted else run.log
        self._operands = Operands(shapes, self.rules)
        self._types_in_engines = {op.type for op in graph.ops.values() if op.engine is not None}
        self.judge = self.judge_under(self.rules)
        ids = evidence.ids_by_logged_name(graph, log) if log else {}
        self._refusals = Refusals(graph, self.judge, log, ids)
        self.refused = self._refusals.reasons  # why each node was refused, by `Op.id`, plumbing included
        self.refused.update(
            (op_id, _ADDED_LATER) for op_id in graph.added_later if graph.ops[op_id].engine is None
        )
        self._apply_denylist(run.recording.settings.op_denylist or ())
        logged = logged_segments(graph, log, ids, self.rules.counts_identities) if log else None
        self.segments = logged or self._inferred_segments()
        self.limits = find_limits(self.segments, run.recording.settings, log, self.rules.tensorflow)
        if self.rules.after_grappler:
            reconcile(self.segments, self.limits, log, self.rules.static_engines)

    def judge_under(self, rules: Rules) -> Judge:
        return Judge(rules, self._validator, set(self.graph.outputs))

    @memoized
    def _validator(self, rules: Rules) -> Validator:
        log = self.log if rules.tensorflow == self.rules.tensorflow else None
        known, missing = evidence.logged_converters(log) if log else (set(), set())
        return Validator(rules, self._operands, known | self._types_in_engines, missing)

    @memoized_property
    def network(self) -> Network:
        return Network(self.graph)

    def segment(
        self,
        is_accepted: Callable[[Op], bool],
        rules: Rules,
        together: Sequence[Segment] = (),
        part: Optional[Sequence[Op]] = None,
    ) -> List[Segment]:
        """Run the segmenter on the graph, or on `part` of it.

        `together` are segments that really formed, so the ops of each are known to share a batch size.
        """
        network = self.network if part is None else Network(self.graph, part)
        accepted = list(map(is_accepted, network.ops))
        batches: Sequence[Optional[Hashable]] = [None] * len(accepted)
        if rules.compares_batches:
            batches = batch_labels(network.ops, accepted, self.shapes, together)
            if not rules.after_grappler:  # Grappler would fold these ops into weights, which have no batch
                folded = self._operands.constants
                batches = [None if op.id in folded else batch for op, batch in zip(network.ops, batches)]
        return find_segments(network, accepted, batches, rules.counts_identities)

    def _apply_denylist(self, op_types: Sequence[str]) -> None:
        for op in self.graph.ops.values() if op_types else ():
            if op.type in op_types and op.engine is None and op.id not in self.refused:
                self._refusals.infer(op, denylisted(self.rules))

    def _inferred_segments(self) -> List[Segment]:
        graph, refused = self.graph, self.refused
        engines = engine_segments(graph, self.rules.counts_identities)
        ops = graph.ops.values()
        native = {op.id for op in ops if op.engine is None and op.type != "Const" and op.id not in refused}
        if all(graph.ops[name].is_plumbing for name in native):
            return engines
        for _ in range(_MAX_ROUNDS):
            if not self._refuse_intruders(native, engines):
                break
            native -= refused.keys()
        part = part_around(graph, native)
        return engines + self.segment(lambda op: op.id in native or op.type == "Const", self.rules, part=part)

    def _refuse_intruders(self, native: AbstractSet[str], engines: Sequence[Segment]) -> bool:
        """Mark as refused the native ops that would have joined an engine. Returns whether there were any.

        The converter must have refused them, for a reason that our tables lack.
        """
        refused = self.refused
        suspects = Suspects(self.run, self.shapes, self.rules, self._refusals, self._types_in_engines)
        if not suspects.find(native):
            return False
        segments = self.segment(lambda op: op.id not in refused and op.type != ENGINE_OP, self.rules, engines)
        intruders = suspects.confirmed(segments, native)
        for name, refusal in intruders.items():
            self._refusals.infer(self.graph.ops[name], refusal)
        return bool(intruders)
