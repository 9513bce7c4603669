"""Native ops that look acceptable, yet sit right beside an engine that should have taken them in."""

from __future__ import annotations

from collections import defaultdict
from typing import AbstractSet, Dict, List, Optional, Sequence

from tftrt_board.converter.reasons.candidate import Refusal, Rules, misuse
from tftrt_board.converter.reasons.judge import denylist_name
from tftrt_board.converter.reasons.refusals import Refusals
from tftrt_board.converter.reasons.segments import batch_of
from tftrt_board.converter.reasons.validator import batch_inputs
from tftrt_board.converter.segmenter import Segment
from tftrt_board.graph.shapes import Shapes
from tftrt_board.graph.shapes.dims import Dim, Symbol
from tftrt_board.model.graph import Op
from tftrt_board.model.run import Run
from tftrt_board.model.settings import DENYLIST_SINCE, DYNAMIC_SHAPES_SINCE

_BROADCAST = Refusal(
    "needs_dynamic_shape",
    "It would have joined the engine beside it, so the converter probably could not tell that its inputs"
    " broadcast.",
)
_REFUSED = misuse("It would have joined the engine beside it, so the converter probably refused it.")


class Suspects:
    def __init__(
        self, run: Run, shapes: Shapes, rules: Rules, refusals: Refusals, types_in_engines: AbstractSet[str]
    ) -> None:
        self._run = run
        self._shapes = shapes
        self._ops = shapes.graph.ops
        self._rules = rules
        self._refusals = refusals
        self._types_in_engines = types_in_engines
        # For each native op, the ops in engines that it feeds or reads.
        self._beside: Dict[str, List[str]] = defaultdict(list)
        self._causes: Dict[str, Refusal] = {}
        self._denylisted = Refusal(
            "denylisted",
            "Ops of its type look acceptable and would have joined an engine, but none was converted."
            f" That points to {denylist_name(rules)}.",
        )

    def find(self, native: AbstractSet[str]) -> bool:
        """Find the suspects among the `native` ops, and return whether there are any."""
        graph, ops = self._shapes.graph, self._ops
        doubtful = native - self._refusals.cleared
        for op in ops.values():
            if op.engine is not None and op.type != "Const" and graph.engines[op.engine].contents_known:
                for name in (*(tensor.op for tensor in op.inputs), *graph.consumers[op.id]):
                    if name in doubtful and self._batch(ops[name]) == self._batch(op):
                        self._beside[name].append(op.id)
        self._causes = {name: cause for name in self._beside if (cause := self._cause(ops[name])) is not None}
        return bool(self._causes)

    def confirmed(self, segments: Sequence[Segment], native: AbstractSet[str]) -> Dict[str, Refusal]:
        """The suspects that would have joined a neighbouring engine, each with its likely refusal.

        `segments` are those that form if every acceptable op is accepted. A suspect that stays apart from its
        neighbours even there, because joining them would make a cycle, is cleared.
        """
        segment_of = {name: segment for segment in segments for name in segment.ops}
        found = {
            name: cause
            for name, cause in self._causes.items()
            if any(segment_of[member] is segment_of[name] for member in self._beside[name])
        }
        denied = {self._ops[name].type for name, cause in found.items() if cause is self._denylisted}
        # A denylist moves many ops at once, which may clear the other suspects.
        return {name: self._denylisted for name in native if self._ops[name].type in denied} or found

    def _batch(self, op: Op) -> Optional[Dim]:
        return batch_of(op, self._shapes) if self._rules.compares_batches else None

    def _cause(self, op: Op) -> Optional[Refusal]:
        reported = self._refusals.reported(op)
        if reported is not None:
            return reported
        if self._may_have_failed_to_broadcast(op):
            return _BROADCAST
        if self._may_be_denylisted(op):
            return self._denylisted
        # Two unknown batch sizes that look equal here may have differed for the converter.
        return None if isinstance(self._batch(op), Symbol) else _REFUSED

    def _may_have_failed_to_broadcast(self, op: Op) -> bool:
        """Whether the op's computed inputs differ in shape, which implicit batch mode may have refused.

        Grappler folds constants again after converting, so the file can show sizes that were unknown then.
        """
        if self._rules.use_dynamic_shape or self._rules.tensorflow < DYNAMIC_SHAPES_SINCE:
            return False
        computed = [
            tensor for tensor in batch_inputs(op.type, op.inputs) if self._ops[tensor.op].type != "Const"
        ]
        return len({(self._shapes.info(tensor).shape or ())[1:] for tensor in computed}) > 1

    def _may_be_denylisted(self, op: Op) -> bool:
        # The converter's log would have named the op, and a recording would have the setting.
        log = self._run.log
        if (log and (log.op_report or log.rejected)) or self._run.recording.settings:
            return False
        is_absent = not op.is_plumbing and op.type not in self._types_in_engines
        return is_absent and self._rules.tensorflow >= DENYLIST_SINCE
