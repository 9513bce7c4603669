"""An op that the converter considers for an engine, and the rules by which it is judged."""

from __future__ import annotations

from typing import NamedTuple, Optional, Sequence

from tftrt_board.graph.shapes.tensor_info import TensorInfo
from tftrt_board.model.graph import Dims, Op
from tftrt_board.model.release import Release


class Rules(NamedTuple):
    """What decides whether the converter accepts an op."""

    tensorflow: Release
    tensorrt: Release
    use_dynamic_shape: bool = False
    int8: bool = False
    static_engines: bool = False
    after_grappler: bool = True  # False if the graph may never have been frozen, folded and converted

    @property
    def batch_axes(self) -> int:
        """How many leading axes an engine keeps out of TensorRT's sight."""
        return 0 if self.use_dynamic_shape else 1

    @property
    def counts_identities(self) -> bool:
        return self.tensorflow < (1, 15)

    @property
    def compares_batches(self) -> bool:
        return not self.use_dynamic_shape and self.tensorflow >= (2, 3)


class Refusal(NamedTuple):
    code: str
    explanation: str


class Operand(NamedTuple):
    dims: Dims  # as far as the converter knows them; empty if it does not even know the rank
    has_rank: bool
    dtype: Optional[str]
    is_constant: bool
    info: TensorInfo


class Candidate(NamedTuple):
    op: Op
    inputs: Sequence[Operand]
    data: Operand  # the input that the op works on
    rules: Rules


def misuse(explanation: str) -> Refusal:
    return Refusal("unsupported_use", explanation)


def wrong_dtype(explanation: str) -> Refusal:
    return Refusal("unsupported_dtype", explanation)
