"""Why a segment of acceptable ops got no engine."""

from __future__ import annotations

from typing import Any, Mapping, NamedTuple, Optional, Sequence

from tftrt_board.analysis.reasons.converters import ENGINE_CAP_SINCE, Release
from tftrt_board.analysis.segmenter import UNKNOWN_SIZE, Segment, largest
from tftrt_board.analysis.wording import plural
from tftrt_board.model.log import ConversionLog, Quote, Replacement
from tftrt_board.model.run import Evidence, Reason

DEFAULT_MINIMUM_SIZE = 3
DEFAULT_CAP = 20


class Limits(NamedTuple):
    minimum_size: int
    cap: int  # 0: none
    minimum_is_known: bool = True


def default_cap(tensorflow: Release) -> int:
    return DEFAULT_CAP if tensorflow >= ENGINE_CAP_SINCE else 0


def find_limits(
    segments: Sequence[Segment],
    settings: Mapping[str, Any],
    log: Optional[ConversionLog],
    tensorflow: Release,
) -> Limits:
    """From the settings or the log; failing those, the plainest ones that give these engines."""
    minimum, cap = (_whole(settings.get(key)) for key in ("minimum_segment_size", "max_engines"))
    if log is not None and log.cap is not None:
        minimum, cap = log.cap.minimum_segment_size or minimum, log.cap.limit or 0
    made = [segment.size for segment in segments if segment.engine is not None]
    native = [segment for segment in segments if segment.engine is None and segment.obstacle is None]
    smallest = min(made, default=None)
    if cap is None:
        cap = default_cap(tensorflow) if len(made) <= DEFAULT_CAP else 0
        # No minimum size can part segments of one size. One small segment may just be miscounted.
        tied = sum(segment.size for segment in native if segment.size == smallest)
        if cap and tied > DEFAULT_MINIMUM_SIZE + 1:
            cap = len(made)
    if minimum is not None:
        return Limits(minimum, cap)
    usual = min(DEFAULT_MINIMUM_SIZE, smallest or DEFAULT_MINIMUM_SIZE)
    if any(segment.quote for segment in segments):
        below = [segment.size for segment in native if segment.is_too_small]
    elif made and (len(made) == cap or UNKNOWN_SIZE in made):
        below = []
    else:
        below = [segment.size for segment in native if smallest is None or segment.size < smallest]
    return Limits(max(usual, max(below, default=0) + 1), cap, minimum_is_known=False)


def _whole(value: object) -> Optional[int]:
    return max(value, 0) if isinstance(value, int) else None


def mark_failures(
    segments: Sequence[Segment], limits: Limits, log: Optional[ConversionLog], static: bool
) -> None:
    """Give an obstacle to each segment that was due an engine and has none."""
    failures = {each.segment: each for each in log.replacements if each.failure} if log else {}
    by_size = {each.nodes: each for each in failures.values()}
    for index, segment in enumerate(largest(segments, limits.minimum_size, limits.cap)):
        if segment.engine is None and segment.obstacle is None:
            failure = failures.get(index) if segment.quote else by_size.get(segment.size)
            if failure is None and len(failures) == 1:
                (failure,) = failures.values()
            segment.obstacle = _failed(segment, failure, static or bool(failures))


def _failed(segment: Segment, failure: Optional[Replacement], is_likely: bool) -> Reason:
    if failure is not None:
        evidence: Evidence = "log" if segment.quote else "inferred"
        explanation = "It was acceptable, but making an engine of its segment failed."
        return Reason("conversion_failed", evidence, explanation, failure.failure, failure.quote)
    if is_likely:
        return Reason(
            "conversion_failed", "inferred", "Its segment is large enough, so building it probably failed."
        )
    return Reason(
        "unknown", "inferred", "It looks acceptable and its segment is large enough, yet it has no engine."
    )


def dropped(segment: Segment, limits: Limits, cap_quote: Optional[Quote] = None) -> Reason:
    evidence: Evidence = "log" if segment.quote else "inferred"
    subject = "It was acceptable" if segment.quote else "It looks acceptable"
    nodes = plural(segment.size, "node")
    if segment.size < max(limits.minimum_size, 1):
        minimum = f"minimum_segment_size{f'={limits.minimum_size}' if limits.minimum_is_known else ''}"
        explanation = f"{subject}, but its segment has only {nodes}, fewer than {minimum}."
        if not (limits.minimum_is_known or segment.quote or segment.size < DEFAULT_MINIMUM_SIZE):
            explanation = (
                f"{subject}, but its segment of {nodes} is smaller than every engine. That points to a raised"
                " minimum_segment_size, or else to a lowered engine cap."
            )
        return Reason("segment_too_small", evidence, explanation, quote=segment.quote)
    if segment.obstacle is not None:
        return segment.obstacle
    explanation = (
        f"{subject}, but only the {limits.cap} largest segments get engines, and its own has {nodes}."
    )
    return Reason("engine_cap", evidence, explanation, quote=cap_quote or segment.quote)
