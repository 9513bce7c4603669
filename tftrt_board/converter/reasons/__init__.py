"""Why each op stayed native."""

from tftrt_board.converter.reasons.conversion import Conversion
from tftrt_board.converter.reasons.explain import explain
from tftrt_board.converter.reasons.judge import code_of_message

__all__ = ["DROPPED", "Conversion", "code_of_message", "explain"]

# The codes of ops that were acceptable, and stayed native with their segment.
DROPPED = frozenset({"segment_too_small", "engine_cap", "conversion_failed"})
