"""One what-if. Its counts cost little; its graph and reasons are built when asked for."""

from __future__ import annotations

import copy
from dataclasses import replace
from typing import Container, Dict, List, Mapping, Optional, Sequence, Set

from tftrt_board.converter.hazards import Struck, find_hazards
from tftrt_board.converter.reasons.candidate import Rules
from tftrt_board.converter.reasons.conversion import Conversion
from tftrt_board.converter.reasons.converters import usual_tensorrt
from tftrt_board.converter.reasons.dropping import dropped
from tftrt_board.converter.reasons.judge import BRANCHING, Judge, denylisted
from tftrt_board.converter.segmenter import Segment, largest
from tftrt_board.converter.segmenter.network import part_around
from tftrt_board.converter.version import planned_release
from tftrt_board.converter.what_if.limits import changed_limits
from tftrt_board.converter.what_if.lowering import doubt_about_lowering
from tftrt_board.converter.what_if.rebuild import by_engine_name, with_engines
from tftrt_board.graph.loops.nesting import BACK_EDGES
from tftrt_board.model.graph import ENGINE_OP, Graph, Op, computing_ops
from tftrt_board.model.memo import memoized_property
from tftrt_board.model.release import LAST_TENSORFLOW, dotted
from tftrt_board.model.run import Reason, Run
from tftrt_board.model.settings import DYNAMIC_SHAPES_SINCE, Change, Settings

_NO_INPUTS = Reason(
    "conversion_failed", "inferred", "Its segment reads only constants, and an engine needs an input."
)
_UNCONVERTED = (
    "Nothing shows that this graph was converted. Grappler would first freeze and fold it, which this "
    "prediction only imitates."
)


def _predicted(reason: Reason) -> Reason:
    """The reason with "log" evidence turned to "inferred": the log tells only of the real conversion."""
    return reason._replace(evidence="inferred") if reason.evidence == "log" else reason


def _is_movable(op: Op) -> bool:
    return op.type not in BRANCHING and op.owner is None and op.call is None


def _not_reading(op: Op, sources: Container[str]) -> Op:
    cut = copy.copy(op)
    cut.inputs = [tensor for tensor in op.inputs if tensor.op not in sources]
    return cut


def _why_unmoved(refused: Sequence[Op]) -> str:
    if not refused:
        return "is not refused"
    if any(op.call for op in refused):
        return "is inside a jit_compile function or another that the converter does not open"
    return "belongs to a loop or a branch, which no engine holds"


class Prediction:
    def __init__(
        self,
        conversion: Conversion,
        reasons: Mapping[str, Reason],
        change: Change,
        like: Optional[Prediction] = None,
        overruled: Mapping[str, Optional[Reason]] = {},
    ) -> None:
        """`like` is another prediction for this conversion, whose work is reused as far as it holds.

        `overruled` has ops to refuse for a reason, or with None to accept, whatever the rules say.
        """
        self._conversion = conversion
        self._reasons = reasons
        self.change = change
        self._notes: List[str] = []
        self._rules = self._changed_rules()
        self.limits, limit_notes = changed_limits(conversion, change, self._rules.tensorflow)
        like = like if like is not None and like._rules == self._rules else None
        self._refused_by_rules: Dict[str, Reason] = (
            like._refused_by_rules if like else self._judged(overruled)
        )
        self._refused = self._without_assumed(self._refused_by_rules)
        if overruled:
            self._refused = {name: each for name, each in {**self._refused, **overruled}.items() if each}
        self._is_same = not change and self._rules == conversion.rules
        self.segments: List[Segment]  # every segment, including those too small for an engine
        if self._refused is conversion.refused:
            self.segments = conversion.segments
        elif like and like.change.assume_supported == change.assume_supported and not overruled:
            self.segments = like.segments
        else:
            self.segments = self._new_segments(self._part_left() if overruled else None)
        self.engines = self._choose()
        self.engine_count = len(self.engines)
        if not self._is_same and not conversion.graph.contents_known:
            self._notes.append("The file lacks the contents of some engines, so those stay as they are.")
        self._notes += limit_notes

    def varied(self, change: Change, overruled: Mapping[str, Optional[Reason]] = {}) -> Prediction:
        """A new prediction, with `change` made on top of this one's change.

        What this one has overruled must be overruled again, since it may never have been judged.
        """
        assumed = self.change.assume_supported | change.assume_supported
        both = replace(self.change, **change.given(), assume_supported=assumed)
        return Prediction(self._conversion, self._reasons, both, self, overruled)

    def can_be_engine(self, segment: Segment) -> bool:
        """Whether the segment would become an engine if the minimum size and the cap allowed it."""
        return self._obstacle(segment) is None

    @property
    def notes(self) -> List[str]:
        """What the user should know before relying on it."""
        if self._rules.after_grappler or self._is_same:
            return self._notes
        doubt = doubt_about_lowering(self._conversion.graph, self.ops_in_engines)
        return list(filter(None, (_UNCONVERTED, doubt, *self._notes)))

    @memoized_property
    def ops_in_engines(self) -> int:
        ops = self._conversion.graph.ops
        return len(computing_ops(ops[name] for segment in self.engines for name in segment.ops))

    @memoized_property
    def hazards(self) -> List[Struck]:
        engines = {name: segment.ops for name, segment in by_engine_name(self.engines).items()}
        found = find_hazards(self._conversion.run, self._conversion.shapes, self._rules, engines)
        refused = self._refused_by_rules.items()
        imagined = {op_id for op_id, reason in refused if reason.code != "denylisted"}
        return [each for each in found if each.op.id not in imagined]

    @memoized_property
    def graph(self) -> Graph:
        conversion = self._conversion
        made = [segment for segment in conversion.segments if segment.engine is not None]
        if self.engines == made and self._rules == conversion.rules:
            return conversion.graph
        return with_engines(conversion.run, conversion.shapes, self.engines, self._rules.use_dynamic_shape)

    @memoized_property
    def reasons(self) -> Dict[str, Reason]:
        if self._is_same:
            return dict(self._reasons)
        found = self.native_reasons
        return {op_id: _predicted(found[op_id]) for op_id in self.graph.ops if op_id in found}

    @memoized_property
    def native_reasons(self) -> Dict[str, Reason]:
        """Why each op stays native, by `Op.id`. Unlike `reasons`, this does not build the new graph."""
        chosen, found = set(self.engines), dict(self._reasons)
        for segment in self.segments:
            if segment not in chosen:
                predicted = replace(segment, quote=None, obstacle=self._obstacle(segment))
                found.update(dict.fromkeys(segment.ops, dropped(predicted, self.limits)))
        found.update(self._refused)
        in_engines = {op_id for segment in chosen for op_id in segment.ops}
        ops = self._conversion.graph.ops.values()
        return {op.id: found[op.id] for op in ops if not op.is_plumbing and op.id not in in_engines}

    @memoized_property
    def run(self) -> Run:
        """The run as it would be. What was measured or logged belongs to the real one, and is left out."""
        run = self._conversion.run
        predicted = Settings(
            minimum_segment_size=self.limits.minimum_size,
            max_engines=self.limits.cap,
            use_dynamic_shape=self._rules.use_dynamic_shape,
        )
        settings = run.recording.settings.overridden_by(predicted)
        recording = replace(run.recording, settings=settings, measurements=[], result_text=None)
        return replace(
            run,
            graph=self.graph,
            log=None,
            profile=None,
            engine_exports=[],
            recording=recording,
            predicted=True,
        )

    def _changed_rules(self) -> Rules:
        rules, dynamic = self._conversion.rules, self.change.use_dynamic_shape
        if (release := planned_release(self._conversion.run)) != rules.tensorflow:
            keeps_its_mode = rules.use_dynamic_shape and release >= DYNAMIC_SHAPES_SINCE
            rules = Rules(
                release, usual_tensorrt(release), keeps_its_mode, rules.int8, False, rules.after_grappler
            )
        if dynamic is None or dynamic == rules.use_dynamic_shape:
            return rules
        if dynamic and rules.tensorflow < DYNAMIC_SHAPES_SINCE:
            self._notes.append(
                "This TensorFlow has no dynamic-shape mode. The prediction is for TensorFlow "
                f"{dotted(LAST_TENSORFLOW)}."
            )
            rules = rules._replace(tensorflow=LAST_TENSORFLOW, tensorrt=usual_tensorrt(LAST_TENSORFLOW))
        return rules._replace(use_dynamic_shape=dynamic, static_engines=False)

    def _judged(self, skipped: Container[str]) -> Dict[str, Reason]:
        """The refusals under the new rules. If no rule changed, this is `conversion.refused` itself."""
        conversion = self._conversion
        return conversion.refused if self._rules == conversion.rules else self._rejudged(skipped)

    def _without_assumed(self, refused: Dict[str, Reason]) -> Dict[str, Reason]:
        lifted = self._assumed(refused) if self.change.assume_supported else None
        return {name: reason for name, reason in refused.items() if name not in lifted} if lifted else refused

    def _rejudged(self, skipped: Container[str]) -> Dict[str, Reason]:
        conversion = self._conversion
        judge, ops = conversion.judge_under(self._rules), conversion.graph.ops
        denied = {
            ops[name].type for name, reason in conversion.refused.items() if reason.code == "denylisted"
        }
        refused = {}
        for op in (op for op in ops.values() if op.id not in skipped):
            reason = self._rejudge(op, judge)
            if reason is None and op.type in denied:
                reason = Reason("denylisted", "inferred", denylisted(self._rules).explanation)
            if reason is not None:
                refused[op.id] = reason
        return refused

    def _rejudge(self, op: Op, judge: Judge) -> Optional[Reason]:
        """Why an op is refused under the new rules, or None if it is accepted.

        Where the old rules fail to explain what really happened to the op, the real outcome stands.
        """
        before = self._conversion.refused.get(op.id)
        if op.type == "Const" or op.id in self._conversion.graph.added_later:
            return before
        refusal, old_judge = judge.inferred(op), self._conversion.judge
        if before is None and (refusal is None or old_judge.inferred(op)):
            return None
        if refusal is None:
            is_lifted = before and (before.code == "needs_dynamic_shape" or old_judge.inferred(op))
            return None if is_lifted else before
        if before is not None and before.code == refusal.code:
            return before
        return Reason(refusal.code, "inferred", refusal.explanation)

    def _assumed(self, refused: Mapping[str, Reason]) -> Set[str]:
        """The refused ops of the types that are assumed supported."""
        ops, unseen = self._conversion.graph.ops, self._conversion.graph.added_later
        names: Dict[str, List[str]] = {op_type.lower(): [] for op_type in self.change.assume_supported}
        for name, reason in refused.items():
            op = ops[name]
            if (
                op.type.lower() in names
                and reason.code != "graph_output"
                and op.inputs
                and name not in unseen
            ):
                names[op.type.lower()].append(name)
        lifted: Set[str] = set()
        for op_type in sorted(self.change.assume_supported):
            found = names[op_type.lower()]
            movable = [name for name in found if _is_movable(ops[name])]
            # Taking a type off the denylist leaves its other refusals standing.
            lifted.update([name for name in movable if refused[name].code == "denylisted"] or movable)
            if not movable:
                fault = _why_unmoved([ops[name] for name in found])
                self._notes.append(f"{op_type} {fault}, so assuming it supported changes nothing.")
        return lifted

    def _part_left(self) -> Optional[Sequence[Op]]:
        """What is left to segment once ops are overruled. In a detector, that is little."""
        graph = self._conversion.graph
        accepted = {op.id for op in graph.ops.values() if op.id not in self._refused and op.type != "Const"}
        part = part_around(graph, accepted)
        # A loop's own ops are accepted only if it is to be unrolled, which leaves no cycle.
        back_edges = {op_id for op_id in accepted if graph.ops[op_id].type in BACK_EDGES}
        return [_not_reading(op, back_edges) for op in part or graph.ops.values()] if back_edges else part

    def _new_segments(self, part: Optional[Sequence[Op]]) -> List[Segment]:
        conversion, refused = self._conversion, self._refused
        same_mode = self._rules == conversion.rules
        seen = [segment for segment in conversion.segments if same_mode and (segment.engine or segment.quote)]
        segments = conversion.segment(
            lambda op: op.id not in refused and op.type != ENGINE_OP, self._rules, seen, part
        )
        before = {frozenset(segment.ops): segment for segment in conversion.segments if same_mode}
        for segment in segments:
            same = before.get(frozenset(segment.ops))
            if same is not None:
                segment.engine, segment.size, segment.obstacle = same.engine, same.size, same.obstacle
        return [*filter(self._is_opaque, conversion.segments), *segments]

    def _choose(self) -> List[Segment]:
        if self._is_same:
            return [segment for segment in self.segments if segment.engine is not None]
        # A segment that fails has still used up its place under the cap.
        due = set(largest(self.segments, self.limits.minimum_size, self.limits.cap))
        due.update(filter(self._is_opaque, self.segments))
        return [segment for segment in self.segments if segment in due and self._obstacle(segment) is None]

    def _is_opaque(self, segment: Segment) -> bool:
        engine = self._conversion.graph.engines.get(segment.engine or "")
        return engine is not None and not engine.contents_known

    def _obstacle(self, segment: Segment) -> Optional[Reason]:
        if segment.engine is not None or segment.obstacle is not None:
            return segment.obstacle
        ops, inside = self._conversion.graph.ops, set(segment.ops)
        sources = {tensor.op for name in segment.ops for tensor in ops[name].inputs} - inside
        return _NO_INPUTS if all(ops[name].type == "Const" for name in sources) else None
