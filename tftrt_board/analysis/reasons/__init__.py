"""Why each op stayed native."""

from tftrt_board.analysis.reasons.advice import reason_wording
from tftrt_board.analysis.reasons.conversion import Conversion
from tftrt_board.analysis.reasons.explain import explain
from tftrt_board.analysis.reasons.judge import code_of_message

__all__ = ["DROPPED", "Conversion", "code_of_message", "explain", "reason_wording"]

# The codes of ops that were acceptable, and stayed native with their segment.
DROPPED = frozenset({"segment_too_small", "engine_cap", "conversion_failed"})
