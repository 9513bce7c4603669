"""One conversion, reconstructed: what was refused, which segments formed, and under which limits."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import AbstractSet, Callable, Dict, List, Optional, Sequence

from tftrt_board.analysis.reasons import evidence
from tftrt_board.analysis.reasons.converters import DENYLIST_SINCE
from tftrt_board.analysis.reasons.dropping import DEFAULT_MINIMUM_SIZE, dropped, find_limits, mark_failures
from tftrt_board.analysis.reasons.judge import Judge
from tftrt_board.analysis.reasons.refusals import Refusals
from tftrt_board.analysis.reasons.segments import batch_labels, batch_of, engine_segments, logged_segments
from tftrt_board.analysis.reasons.use import Refusal, Rules, misuse
from tftrt_board.analysis.reasons.validator import Operands
from tftrt_board.analysis.segmenter import Segment, find_segments
from tftrt_board.analysis.segmenter.network import Network
from tftrt_board.analysis.shapes import Shapes, shapes_behind
from tftrt_board.analysis.shapes.dims import Symbol
from tftrt_board.model.graph import ENGINE_OP, Graph, Op, Specs
from tftrt_board.model.run import Reason, Run

_NOT_CONVERTED = Reason(
    "unknown",
    "inferred",
    "Nothing about it looks unacceptable, and nothing shows that the converter ever ran.",
)
_NO_ENGINE = Reason(
    "unknown", "inferred", "It looks acceptable, and the files do not show why it has no engine."
)
_LIKELY_DENYLISTED = Refusal(
    "denylisted",
    "Ops of its type look acceptable and would have joined an engine, but none was converted."
    " That points to TF_TRT_OP_DENYLIST.",
)
_LIKELY_REFUSED = misuse("It would have joined the engine beside it, so the converter probably refused it.")
_MAX_ROUNDS = 3


class Conversion:
    def __init__(self, run: Run, shapes: Shapes) -> None:
        self.run = run
        self.shapes = shapes
        self.graph = graph = shapes.graph
        self.rules = evidence.rules_of(run, graph)
        self._log = log = None if run.predicted else run.log
        self._operands = Operands(shapes, self.rules)
        self._types_in_engines = {op.type for op in graph.ops.values() if op.engine is not None}
        self.judge = self.judge_under(self.rules)
        ids = evidence.ids_by_logged_name(graph, log) if log else {}
        self._refusals = Refusals(graph, self.judge, log, ids)
        self.refused = self._refusals.reasons  # by `Op.id`, plumbing included
        logged = (
            logged_segments(graph, log, ids, self.rules.counts_identities) if log and log.segments else None
        )
        self.segments = self._inferred_segments() if logged is None else logged
        self.limits = find_limits(self.segments, run.recording.settings, log, self.rules.tensorflow)
        if self.rules.after_grappler:
            mark_failures(self.segments, self.limits, log, self.rules.static_engines)

    @staticmethod
    def of(run: Run, graph: Graph, specs: Specs) -> Conversion:
        """Worked out once for the reasons and all what-ifs."""
        shapes = shapes_behind(specs, graph).as_converted
        known = shapes.memo.get("conversion")
        if not isinstance(known, Conversion) or known.run is not run:
            known = shapes.memo["conversion"] = Conversion(run, shapes)
        return known

    def judge_under(self, rules: Rules) -> Judge:
        known, missing = evidence.logged_converters(
            self._log if rules.tensorflow == self.rules.tensorflow else None
        )
        return Judge(rules, self._operands, set(self.graph.outputs), known | self._types_in_engines, missing)

    @cached_property
    def network(self) -> Network:
        return Network(self.graph)

    def segment(
        self, is_accepted: Callable[[Op], bool], rules: Rules, together: Sequence[Segment]
    ) -> List[Segment]:
        ops = self.network.ops
        accepted = list(map(is_accepted, ops))
        batches = (
            batch_labels(ops, accepted, self.shapes, together)
            if rules.compares_batches
            else [None] * len(ops)
        )
        return find_segments(self.network, accepted, batches, rules.counts_identities)

    def reasons(self) -> Dict[str, Reason]:
        log, refused = self._log, self.refused
        cap_quote = log.cap.quote if log and log.cap else None
        by_segment: Dict[str, Reason] = {}
        for segment in self.segments if self.rules.after_grappler else ():
            is_explained = self.graph.engines or self.limits.minimum_is_known or segment.quote
            if segment.engine is None and (is_explained or segment.size < DEFAULT_MINIMUM_SIZE):
                by_segment.update(dict.fromkeys(segment.ops, dropped(segment, self.limits, cap_quote)))
        otherwise = _NO_ENGINE if self.rules.after_grappler else _NOT_CONVERTED
        return {
            op.id: refused.get(op.id) or by_segment.get(op.id, otherwise)
            for op in self.graph.ops.values()
            if op.engine is None
            and (not op.is_plumbing or op.id in refused and refused[op.id].evidence == "log")
        }

    def _inferred_segments(self) -> List[Segment]:
        graph, refused = self.graph, self.refused
        engines = engine_segments(graph, self.rules.counts_identities)
        native = {
            op.id for op in graph.ops.values() if op.engine is None and op.type != "Const"
        } - refused.keys()
        if all(graph.ops[name].is_plumbing for name in native):
            return engines
        for _ in range(_MAX_ROUNDS):
            if not self._refuse_intruders(native, engines):
                break
            native -= refused.keys()
        return engines + self.segment(
            lambda op: op.id in native or op.type == "Const" and op.id not in refused, self.rules, ()
        )

    def _refuse_intruders(self, native: AbstractSet[str], engines: Sequence[Segment]) -> bool:
        """An op that would have joined an engine was refused, for a reason that the tables lack."""
        ops, refused = self.graph.ops, self.refused
        suspicions = {
            name: (refusal, members)
            for name, members in self._engine_neighbours(native - self._refusals.cleared).items()
            if (refusal := self._suspicion(ops[name])) is not None
        }
        if not suspicions:
            return False
        segments = self.segment(lambda op: op.id not in refused and op.type != ENGINE_OP, self.rules, engines)
        segment_of = {name: segment for segment in segments for name in segment.ops}
        intruders = {
            name: refusal
            for name, (refusal, members) in suspicions.items()
            if any(segment_of[member] is segment_of[name] for member in members)
        }
        denied = {ops[name].type for name, refusal in intruders.items() if refusal is _LIKELY_DENYLISTED}
        intruders.update({name: _LIKELY_DENYLISTED for name in native if ops[name].type in denied})
        for name, refusal in intruders.items():
            self._refusals.infer(ops[name], refusal)
        return bool(intruders)

    def _engine_neighbours(self, native: AbstractSet[str]) -> Dict[str, List[str]]:
        """For each of these ops, the engines' ops that it feeds or reads, where their batch sizes agree."""
        ops = self.graph.ops
        neighbours: Dict[str, List[str]] = defaultdict(list)
        for engine in self.graph.engines.values():
            for member in map(ops.__getitem__, engine.members if engine.contents_known else ()):
                readers = self.graph.consumers[member.id]
                for name in (*(tensor.op for tensor in member.inputs), *readers):
                    if (
                        name in native
                        and member.type != "Const"
                        and self._batch(ops[name]) == self._batch(member)
                    ):
                        neighbours[name].append(member.id)
        return neighbours

    def _batch(self, op: Op) -> object:
        return batch_of(op, self.shapes) if self.rules.compares_batches else None

    def _suspicion(self, op: Op) -> Optional[Refusal]:
        reported = self._refusals.reported(op)
        if reported is not None:
            return reported
        # A log would have named it, and a recording would have the setting.
        denylist = self.run.recording.settings.get("op_denylist") or ()
        is_unrecorded = self._log is None and not self.run.recording.settings
        may_be_denied = is_unrecorded and self.rules.tensorflow >= DENYLIST_SINCE and not op.is_plumbing
        if op.type in denylist or may_be_denied and op.type not in self._types_in_engines:
            return _LIKELY_DENYLISTED
        # Two unknown batch sizes that look alike here may not have to the converter.
        return None if isinstance(self._batch(op), Symbol) else _LIKELY_REFUSED
