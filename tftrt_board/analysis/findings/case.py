"""What the checks look at, and the measures that they share."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Callable, Dict, Iterable, List, NamedTuple, Optional, Sequence, Tuple

from tftrt_board.analysis.counts import Counts, percent
from tftrt_board.analysis.flow import Flow
from tftrt_board.analysis.what_if import Blocker, predict, rank_blockers
from tftrt_board.analysis.wording import plural
from tftrt_board.analysis.work import Work
from tftrt_board.model.graph import Engine, Graph, Op, Specs, Tensor, TensorSpec
from tftrt_board.model.log import ConversionLog, Quote
from tftrt_board.model.run import Change, Evidence, Reason, Run

# Above this, findings quote no what-if: a report would wait seconds for each.
LARGEST_PREDICTED = 30_000
MOST_QUOTES = 5
_MOST_BLOCKERS = 6


class Outcome(NamedTuple):
    change: Change
    engines: int
    coverage: float
    gain: float  # in coverage

    def __str__(self) -> str:
        return f"about {plural(self.engines, 'engine')}, {percent(self.coverage)} (predicted)"


@dataclass
class Case:
    run: Run
    graph: Graph
    counts: Counts
    flow: Flow
    specs: Specs
    reasons: Dict[str, Reason]
    work: Callable[[], Work]

    @cached_property
    def log(self) -> ConversionLog:
        return self.run.log or ConversionLog("")

    @cached_property
    def engines(self) -> List[Engine]:
        return list(self.graph.engines.values())

    @cached_property
    def native(self) -> List[Op]:
        return [op for op in self.graph.ops.values() if op.engine is None and not op.is_plumbing]

    @property
    def op_count(self) -> int:
        return self.counts.ops_in_engines + self.counts.ops_native or 1

    def is_at_least(self, major: int, minor: int) -> bool:
        """A TensorFlow of unknown version is taken to be recent."""
        return self.run.tensorflow is None or self.run.tensorflow[:2] >= (major, minor)

    def code_of(self, op_id: str) -> str:
        reason = self.reasons.get(op_id)
        return reason.code if reason else "unknown"

    def native_with(self, *codes: str) -> List[Op]:
        return [op for op in self.native if self.code_of(op.id) in codes]

    def spec(self, tensor: Tensor) -> TensorSpec:
        outputs = self.specs[tensor.op]
        return outputs[tensor.port] if tensor.port < len(outputs) else TensorSpec()

    def weight_of(self, ops: Sequence[Op]) -> float:
        """Their share of the ops or of the FLOPs, whichever is larger."""
        work = self.work()
        return max(len(ops) / self.op_count, sum(work.flops.get(op.id, 0) for op in ops) / (work.total or 1))

    def share_in(self, engines: Iterable[Engine]) -> float:
        return sum(len(engine.members) for engine in engines) / max(len(self.graph.ops), 1)

    def support(self, ops: Sequence[Op]) -> Tuple[Evidence, List[Quote]]:
        """What the reasons of these ops rest on, with a log line for each op type."""
        reasons = [(op.type, self.reasons[op.id]) for op in ops if op.id in self.reasons]
        kinds = Counter(reason.evidence for _, reason in reasons)
        evidence = kinds.most_common(1)[0][0] if kinds else "inferred"
        quotes = {op_type: reason.quote for op_type, reason in reversed(reasons) if reason.quote}
        return evidence, sorted(set(quotes.values()))[:MOST_QUOTES]

    def quotes(self, *signs: str) -> List[Quote]:
        return [self.log.signs[sign] for sign in signs if sign in self.log.signs]

    @property
    def can_predict(self) -> bool:
        is_known = self.run.is_converted and self.counts.coverage is not None
        return is_known and not self.run.predicted and 0 < len(self.graph.ops) <= LARGEST_PREDICTED

    def predict(self, change: Change) -> Optional[Outcome]:
        if not self.can_predict:
            return None
        prediction = predict(self.run, self.specs, self.reasons, change)
        return self.outcome(
            change, prediction.engine_count, prediction.ops_in_engines - self.counts.ops_in_engines
        )

    def outcome(self, change: Change, engines: int, gained_ops: int) -> Outcome:
        coverage = (self.counts.ops_in_engines + gained_ops) / self.op_count
        return Outcome(change, engines, coverage, gained_ops / self.op_count)

    @cached_property
    def blockers(self) -> List[Blocker]:
        return rank_blockers(self.run, self.specs, self.reasons, _MOST_BLOCKERS) if self.can_predict else []


def ids(ops: Iterable[Op]) -> List[str]:
    return [op.id for op in ops]


def names(engines: Iterable[Engine]) -> List[str]:
    return [engine.name for engine in engines]
