"""Why a segment of acceptable ops got no engine."""

from __future__ import annotations

from typing import Dict, List, NamedTuple, Optional, Sequence

from tftrt_board.converter.segmenter import UNKNOWN_SIZE, Segment, largest
from tftrt_board.model.log import ConversionLog, Quote, Replacement
from tftrt_board.model.release import Release
from tftrt_board.model.run import Evidence, Reason
from tftrt_board.model.settings import DEFAULT_CAP, DEFAULT_MINIMUM_SIZE, ENGINE_CAP_SINCE, NO_CAP, Settings
from tftrt_board.model.wording import plural

# Grappler folds the graph again after segmenting, so a size counted in the file may be off by this much.
_MISCOUNT = 1


class Limits(NamedTuple):
    minimum_size: int
    cap: int  # the most engines to make; 0 for no cap
    minimum_is_known: bool = True  # stated by the log or the settings, not inferred from the engines
    cap_is_known: bool = True  # stated by the log or the settings, or this TensorFlow has no cap
    is_ambiguous: bool = False  # a lowered cap would explain the engines as well as a raised minimum


def find_limits(
    segments: Sequence[Segment],
    settings: Settings,
    log: Optional[ConversionLog],
    tensorflow: Release,
) -> Limits:
    """The minimum segment size and the engine cap that the conversion had.

    What neither the settings nor the log state is inferred: the plainest value that gives these engines.
    """
    minimum, cap = settings.minimum_segment_size, settings.max_engines
    if log is not None and log.cap is not None:
        minimum, cap = log.cap.minimum_segment_size or minimum, log.cap.limit or NO_CAP
    if cap is None and tensorflow < ENGINE_CAP_SINCE:
        cap = NO_CAP
    minimum_is_known, cap_is_known = minimum is not None, cap is not None
    made = [segment.size for segment in segments if segment.engine is not None]
    native = [segment.size for segment in segments if segment.engine is None]
    is_logged = any(segment.quote for segment in segments)
    if is_logged and minimum is None:
        minimum = _minimum_above([segment.size for segment in segments if segment.is_too_small], made)
    if cap is None:
        cap = _inferred_cap(made, native, minimum, has_failures=bool(_failures(log)))
    if minimum is not None:
        return Limits(minimum, cap, minimum_is_known, cap_is_known)
    if made and len(made) == cap:
        below = []
    else:
        # Do not blame a raised minimum if the log shows failures, or if an engine's size is unknown.
        bound = 0 if _failures(log) or UNKNOWN_SIZE in made else min(made, default=UNKNOWN_SIZE)
        below = _too_small_sizes(made, native, bound)
    minimum = _minimum_above(below, made)
    is_ambiguous = bool(made) and not cap_is_known and minimum > DEFAULT_MINIMUM_SIZE
    return Limits(minimum, cap, minimum_is_known, cap_is_known, is_ambiguous)


def _inferred_cap(
    made: Sequence[int], native: Sequence[int], minimum: Optional[int], has_failures: bool
) -> int:
    """The likeliest engine cap, given the sizes of the segments that are engines and that are native."""
    smallest = min(made, default=0)
    # A minimum size treats equal segments alike and drops none above it, so either case means a cap.
    is_tied = smallest in native and smallest > (minimum or DEFAULT_MINIMUM_SIZE) + _MISCOUNT
    is_passed_over = minimum is not None and any(minimum + _MISCOUNT < size <= smallest for size in native)
    if (is_tied or is_passed_over) and not has_failures and UNKNOWN_SIZE not in made:
        return len(made)
    return DEFAULT_CAP if len(made) <= DEFAULT_CAP else NO_CAP


def _minimum_above(too_small: Sequence[int], made: Sequence[int]) -> int:
    usual = min([DEFAULT_MINIMUM_SIZE, *made])
    return max(usual, max(too_small, default=0) + 1)


def _too_small_sizes(made: Sequence[int], native: Sequence[int], bound: int) -> List[int]:
    """The sizes of the native segments that are taken to have been too small: those below `bound`.

    Engines under the default minimum do not lower the bound unless they outnumber the native segments of such
    sizes. A few of them are more likely miscounted.
    """
    tiny = range(min(made, default=0), DEFAULT_MINIMUM_SIZE)
    if sum(size in tiny for size in made) <= sum(size in tiny for size in native):
        bound = max(bound, DEFAULT_MINIMUM_SIZE)
    return [size for size in native if size < bound]


def _failures(log: Optional[ConversionLog]) -> Dict[int, Replacement]:
    return {each.segment: each for each in log.replacements if each.failure} if log else {}


def reconcile(
    segments: Sequence[Segment], limits: Limits, log: Optional[ConversionLog], static: bool
) -> None:
    """Adjust the segments' sizes and obstacles, so that the limits select exactly the engines made."""
    made = sum(segment.engine is not None for segment in segments)
    may_be_miscounted = made and made != limits.cap and limits.minimum_size > 1 and not _failures(log)
    for segment in segments:
        if segment.engine is not None:
            segment.size = max(segment.size, limits.minimum_size)
        elif may_be_miscounted and not segment.quote and segment.size <= limits.minimum_size + _MISCOUNT:
            segment.size = min(segment.size, limits.minimum_size - 1)
    _mark_failures(segments, limits, log, static)


def _mark_failures(
    segments: Sequence[Segment], limits: Limits, log: Optional[ConversionLog], static: bool
) -> None:
    """Give an obstacle to each segment that was due an engine and has none."""
    failures = _failures(log)
    is_likely = static or bool(failures)
    due = enumerate(largest(segments, limits.minimum_size, limits.cap))
    missing = {index: segment for index, segment in due if segment.engine is None}
    if not any(segment.quote for segment in segments):
        # Inferred segments have the converter's order but not its numbers, so match failures by order.
        failures = dict(zip(missing, failures.values())) if len(missing) == len(failures) else {}
    for index, segment in missing.items():
        segment.obstacle = _failed(segment, failures.get(index), is_likely)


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
        minimum = "minimum_segment_size"
        if limits.minimum_is_known:
            minimum += f"={limits.minimum_size}"
        explanation = f"{subject}, but its segment has only {nodes}, fewer than {minimum}."
        if not (limits.minimum_is_known or segment.quote or segment.size < DEFAULT_MINIMUM_SIZE):
            explanation = (
                f"{subject}, but its segment of {nodes} is smaller than every engine. That points to a raised"
                " minimum_segment_size"
            )
            explanation += ", or else to a lowered engine cap." if limits.is_ambiguous else "."
        return Reason("segment_too_small", evidence, explanation, quote=segment.quote)
    if segment.obstacle is not None:
        return segment.obstacle
    explanation = (
        f"{subject}, but only the {limits.cap} largest segments get engines, and its own has {nodes}."
    )
    return Reason("engine_cap", evidence, explanation, quote=cap_quote or segment.quote)
