"""What the checks look at, and the measures that they share."""

from __future__ import annotations

from collections import Counter
from typing import Dict, Iterable, List, Optional, Sequence, Tuple

from tftrt_board.converter.decisions import ConverterDecisions
from tftrt_board.converter.version import tensorflow_release
from tftrt_board.model.graph import Engine, Op, Tensor, TensorSpec, spec_of
from tftrt_board.model.log import ConversionLog, Quote, Sign
from tftrt_board.model.memo import memoized_property
from tftrt_board.model.run import Evidence

MOST_QUOTES = 5
WORTH_A_WARNING = 0.05  # a share of the model
WORTH_A_WORD = 0.01
FRAGMENTED_FROM = 4  # engines on one path


class CheckContext:
    """What every check is given. A check that quotes the plan takes the `PlanContext` of outcomes.py."""

    def __init__(self, decisions: ConverterDecisions) -> None:
        self.decisions = decisions
        self.facts = facts = decisions.facts
        self.run = facts.run
        self.graph = facts.graph
        self.native = facts.graph.native_ops
        self.counts = facts.counts
        self.flow = facts.flow
        self.specs = facts.specs
        self.reasons = decisions.reasons

    @memoized_property
    def log(self) -> ConversionLog:
        return self.run.log or ConversionLog("")

    @memoized_property
    def engines(self) -> List[Engine]:
        return list(self.graph.engines.values())

    @property
    def op_count(self) -> int:
        return self.counts.ops_in_engines + self.counts.ops_native or 1

    def is_at_least(self, major: int, minor: int) -> bool:
        return tensorflow_release(self.run) >= (major, minor)

    def code_of(self, op_id: str) -> str:
        reason = self.reasons.get(op_id)
        return reason.code if reason else "unknown"

    def native_with(self, *codes: str) -> List[Op]:
        return [op for op in self.native if self.code_of(op.id) in codes]

    def spec(self, tensor: Tensor) -> TensorSpec:
        """What the model takes, whatever shape the viewer gave to count its FLOPs."""
        return spec_of(self.specs.as_converted, tensor)

    def weight_of(self, ops: Sequence[Op]) -> float:
        """The share of the model that `ops` make up, by count or by FLOPs, whichever is larger.

        A selection's ops are meant to be native, so their number does not count.
        """
        counted = sum(op.id not in self.facts.selection.ops for op in ops)
        return max(counted / self.op_count, self.flops_share(ops))

    def cost_of(self, ops: Sequence[Op]) -> float:
        """The weight of `ops`, by the measure that the model is judged by."""
        return self.flops_share(ops) if self.is_judged_by_flops else self.weight_of(ops)

    def flops_share(self, ops: Sequence[Op]) -> float:
        work = self.facts.work
        return sum(work.flops.get(op.id, 0) for op in ops) / (work.total or 1)

    @property
    def is_judged_by_flops(self) -> bool:
        return self.facts.share.basis == "flops"

    def share_in(self, engines: Iterable[Engine]) -> float:
        return sum(len(engine.members) for engine in engines) / max(len(self.graph.ops), 1)

    def support(self, ops: Sequence[Op], example: Optional[Op] = None) -> Tuple[Evidence, List[Quote]]:
        """The commonest kind of evidence for these ops' reasons, and a log line for each op type.

        The line about the `example` comes first, and then the commonest type's.
        """
        explained = [op for op in ([example, *ops] if example else ops) if op.id in self.reasons]
        kinds = Counter(self.reasons[op.id].evidence for op in explained)
        evidence = kinds.most_common(1)[0][0] if kinds else "inferred"
        counts = Counter(op.type for op in explained)
        quotes: Dict[str, Quote] = {}
        for op in sorted(explained, key=lambda op: (op is not example, -counts[op.type])):
            if quote := self.reasons[op.id].quote:
                quotes.setdefault(op.type, quote)
        return evidence, list(dict.fromkeys(quotes.values()))[:MOST_QUOTES]

    def quotes(self, *signs: Sign) -> List[Quote]:
        return [self.log.signs[sign] for sign in signs if sign in self.log.signs]


def ids(ops: Iterable[Op]) -> List[str]:
    return [op.id for op in ops]


def names(engines: Iterable[Engine]) -> List[str]:
    return [engine.name for engine in engines]
