"""One op as a validator sees it."""

from __future__ import annotations

from typing import NamedTuple, Optional, Sequence

from tftrt_board.analysis.reasons.converters import Release
from tftrt_board.analysis.shapes.facts import Fact
from tftrt_board.model.graph import Dims, Op


class Rules(NamedTuple):
    """What decides whether the converter accepts an op."""

    tensorflow: Release
    tensorrt: Release
    implicit_batch: bool = True
    int8: bool = False
    static_engines: bool = False
    after_grappler: bool = True  # False if the graph may never have been frozen, folded and converted

    @property
    def counts_identities(self) -> bool:
        return self.tensorflow < (1, 15)

    @property
    def compares_batches(self) -> bool:
        return self.implicit_batch and self.tensorflow >= (2, 3)


class Refusal(NamedTuple):
    code: str
    explanation: str


class Operand(NamedTuple):
    dims: Dims  # as far as the converter knows them; empty if it does not even know the rank
    has_rank: bool
    dtype: Optional[str]
    is_constant: bool
    fact: Fact


class Use(NamedTuple):
    op: Op
    inputs: Sequence[Operand]
    data: Operand  # the input that the op works on
    rules: Rules


def misuse(explanation: str) -> Refusal:
    return Refusal("unsupported_use", explanation)


def wrong_dtype(explanation: str) -> Refusal:
    return Refusal("unsupported_dtype", explanation)
