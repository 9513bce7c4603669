"""What a log says of a conversion's result by itself, with no graph to count in."""

from __future__ import annotations

import re
from typing import List, NamedTuple, Optional

from tftrt_board.model.log import ConversionLog, Replacement, Sign
from tftrt_board.model.wording import percent

LOW_SHARE = 0.5
# Before 1.11 a segment that became an engine can go unmentioned.
_FAILURES_ONLY = ("subgraph conversion error", "Engine creation for segment")
_SIGNS_OF_ANY_JOB = {
    *(Sign.TENSORRT_MISSING, Sign.LIBRARY_NOT_FOUND, Sign.NO_GPU, Sign.GPU_FOUND),
    *(Sign.LAYOUT_SKIPPED, Sign.LAYOUT_RAN, Sign.CRASHED),
}
_LOOP_SCOPE = re.compile(r"(?:^|/)while(?:_\d+)?(?:/|$)")


class LoggedShare(NamedTuple):
    """Of the nodes. They include constants, so this is not the coverage, which counts ops."""

    in_engines: int
    total: int
    is_upper_bound: bool = False

    @property
    def fraction(self) -> float:
        return self.in_engines / self.total

    def __str__(self) -> str:
        return f"at most {percent(self.fraction)}" if self.is_upper_bound else percent(self.fraction)


def is_idle_warning(log: ConversionLog) -> bool:
    """Whether it has only what any job prints on importing TensorFlow, on a machine without TensorRT."""
    has_more = log.runtime or log.failure or not log.signs.keys() <= _SIGNS_OF_ANY_JOB
    return Sign.LIBRARY_NOT_FOUND in log.signs and not has_more


def is_in_loop(name: str) -> bool:
    """Of a node, or of an engine: up to about TensorFlow 2.7 that has the scope that its nodes share."""
    return bool(_LOOP_SCOPE.search(name))


def made_engines(log: ConversionLog) -> List[Replacement]:
    return [each for each in log.replacements if not each.failure]


def engine_sizes(log: ConversionLog) -> List[int]:
    """In nodes, largest first, of the engines that the log shows."""
    replaced = [each.nodes for each in made_engines(log) if each.nodes]
    summarized = list(log.summary_rows.values())
    return sorted(summarized if len(summarized) > len(replaced) else replaced, reverse=True)


def shows_every_segment(log: ConversionLog) -> bool:
    """False for a log that was cut, as far as that shows."""
    if log.candidate_segments is not None:
        return len(log.replacements) >= log.candidate_segments
    if not log.replacements or _names_failures_only(log):
        return False
    return len(log.replacements) > log.replacements[-1].segment


def _names_failures_only(log: ConversionLog) -> bool:
    return bool(log.replacements) and all(
        each.quote.text.startswith(_FAILURES_ONLY) for each in log.replacements
    )


def engine_count(log: ConversionLog) -> Optional[int]:
    for key in ("engines", "trt_only"):
        if key in log.counts:
            return log.counts[key]
    if log.counts.get("converted") == 0:
        return 0
    if shows_every_segment(log):
        # A few lines about failed segments may be all that was pasted.
        is_sure = bool(made_engines(log)) or log.candidate_segments is not None
        return len(made_engines(log)) if is_sure else None
    if log.candidate_segments is not None and _names_failures_only(log):
        return log.candidate_segments - len(log.replacements)
    return 0 if removed_no_node(log) and not (made_engines(log) or log.candidate_segments) else None


def removed_no_node(log: ConversionLog) -> bool:
    """By Grappler's count for the converter's pass. An engine would have replaced several."""
    return "pass_after" in log.counts and log.counts["pass_after"] == log.counts["pass_before"]


def segments_found(log: ConversionLog) -> int:
    """At least, and less those that are seen to fail. A log that is cut short still numbers them."""
    numbered = max((each.segment + 1 for each in log.replacements), default=0)
    return max(log.candidate_segments or 0, numbered) - (len(log.replacements) - len(made_engines(log)))


def nodes_in_engines(log: ConversionLog) -> Optional[int]:
    if "converted" in log.counts:
        return log.counts["converted"]
    sizes = engine_sizes(log)
    return sum(sizes) if len(sizes) == engine_count(log) else None


def node_share(log: ConversionLog) -> Optional[LoggedShare]:
    """None where the log has only an upper bound that is too high to mean much."""
    share = _most_exact_share(log)
    return None if share and share.is_upper_bound and share.fraction >= LOW_SHARE else share


def _most_exact_share(log: ConversionLog) -> Optional[LoggedShare]:
    counts, engines, inside = log.counts, engine_count(log), nodes_in_engines(log)
    if counts.get("total"):
        return LoggedShare(counts["converted"], counts["total"])
    if not engines:
        return None
    after = counts.get("pass_after", counts.get("tftrt_total"))
    if after is not None and after >= engines:
        native = after - engines
        if inside:
            return LoggedShare(inside, inside + native)
        before = counts.get("pass_before", counts.get("native_tf", 0))
        # Grappler removes nodes too, so not all that went are in engines.
        return LoggedShare(before - native, before, is_upper_bound=True) if before > native else None
    if inside and "refused" in counts:  # which leaves out the nodes of dropped segments
        return LoggedShare(inside, inside + counts["refused"], is_upper_bound=True)
    return None
