"""A reason for each native op, from the reconstructed conversion."""

from __future__ import annotations

from typing import Dict

from tftrt_board.converter.reasons.conversion import Conversion
from tftrt_board.converter.reasons.dropping import dropped
from tftrt_board.model.log import Sign
from tftrt_board.model.run import Reason
from tftrt_board.model.settings import DEFAULT_MINIMUM_SIZE

_NEVER_RAN = Reason("unknown", "inferred", "It looks acceptable, and nothing shows that the converter ran.")
_NO_ENGINES = Reason(
    "unknown",
    "inferred",
    "It looks acceptable, yet the model has no engine at all: the converter may never have run, or"
    " minimum_segment_size was very high.",
)
_UNEXPLAINED = Reason(
    "unknown", "inferred", "It looks acceptable, and the files do not show why it is native."
)


def explain(conversion: Conversion) -> Dict[str, Reason]:
    """A reason for each native op and each plumbing node that the log refuses, by id, in flow order."""
    if not conversion.rules.after_grappler:
        found, otherwise = conversion.refused, _NEVER_RAN
    elif _were_segments_dropped(conversion):
        found, otherwise = {**_dropped_ops(conversion), **conversion.refused}, _UNEXPLAINED
    else:
        found, otherwise = conversion.refused, _NO_ENGINES
    refused_in_log = {op_id for op_id, reason in conversion.refused.items() if reason.evidence == "log"}
    return {
        op.id: found.get(op.id, otherwise)
        for op in conversion.graph.ops.values()
        if op.engine is None and (not op.is_plumbing or op.id in refused_in_log)
    }


def _were_segments_dropped(conversion: Conversion) -> bool:
    """Whether the segments without an engine can be put down to the converter's dropping them.

    With no engine and no sign that the converter ran, that holds only if all are under the minimum size.
    """
    log, limits = conversion.log, conversion.limits
    if conversion.graph.engines or (log is not None and Sign.CONVERTER_RAN in log.signs):
        return True
    minimum = limits.minimum_size if limits.minimum_is_known else DEFAULT_MINIMUM_SIZE
    return all(segment.size < minimum for segment in conversion.segments)


def _dropped_ops(conversion: Conversion) -> Dict[str, Reason]:
    log = conversion.log
    cap_quote = log.cap.quote if log and log.cap else None
    reasons: Dict[str, Reason] = {}
    for segment in conversion.segments:
        if segment.engine is None:
            reasons.update(dict.fromkeys(segment.ops, dropped(segment, conversion.limits, cap_quote)))
    return reasons
