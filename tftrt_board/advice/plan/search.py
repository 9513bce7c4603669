"""Finds the batch mode, minimum segment size and cap that score best together."""

from __future__ import annotations

from typing import Callable, Iterator, List, NamedTuple, Sequence

from tftrt_board.advice.plan.score import Scorer
from tftrt_board.converter.segmenter import UNKNOWN_SIZE, Segment, largest
from tftrt_board.converter.what_if import Prediction
from tftrt_board.model.settings import DEFAULT_MINIMUM_SIZE, NO_CAP

# What each changed setting must gain, as a share of the model's work, to be worth the user's while.
CHANGE_COST = 0.005
_ROUND_SIZES = (5, 10, 15, 20, 30, 50, 100, 200, 500)
# A predicted segment can be off by a node, so a minimum size is best kept this far from any.
_MARGIN = 2


class Choice(NamedTuple):
    """The settings that decide which ops go into which engine."""

    use_dynamic_shape: bool
    minimum_segment_size: int
    max_engines: int


class _Candidate(NamedTuple):
    choice: Choice
    engine_count: int
    op_share: float
    score: float


def best_choice(
    present: Choice,
    modes: Sequence[bool],
    least_size: int,
    predict_mode: Callable[[bool], Prediction],
    scorer: Scorer,
) -> Choice:
    """The choice that scores best, after a small cost for each setting that it changes.

    `modes` are the values that use_dynamic_shape may take. No minimum size is below `least_size`.
    """
    candidates = [
        candidate
        for mode in modes
        for candidate in _candidates(mode, predict_mode(mode), present, least_size, scorer)
    ]
    unchanged = next((each for each in candidates if each.choice == present), None)
    harmless = [each for each in candidates if unchanged is None or not _harms(each, unchanged)]

    def worth(candidate: _Candidate) -> float:
        changes = sum(new != old for new, old in zip(candidate.choice, present))
        return candidate.score - changes * CHANGE_COST

    with_engines = [each for each in harmless if each.engine_count]
    if not with_engines:
        return present._replace(minimum_segment_size=max(present.minimum_segment_size, least_size))
    return max(with_engines, key=worth).choice


def _harms(candidate: _Candidate, unchanged: _Candidate) -> bool:
    """Whether a candidate converts fewer ops without making fewer engines, which no score excuses."""
    return candidate.op_share < unchanged.op_share and candidate.engine_count >= unchanged.engine_count


def _candidates(
    mode: bool, prediction: Prediction, present: Choice, least_size: int, scorer: Scorer
) -> Iterator[_Candidate]:
    """The minimum sizes and caps worth trying in one mode, each with its score.

    One segmentation serves them all, since they only select among its segments.
    """
    segments = prediction.segments
    possible = [segment for segment in segments if prediction.can_be_engine(segment)]
    scores = {segment: scorer.engine_score(segment.ops) for segment in possible}
    shares = {segment: scorer.op_share(segment.ops) for segment in possible}
    for size in _sizes_to_try(possible, present.minimum_segment_size, least_size):
        for cap in dict.fromkeys((present.max_engines, NO_CAP)):
            engines = [segment for segment in largest(segments, size, cap) if segment in scores]
            op_share = sum(shares[segment] for segment in engines)
            score = sum(scores[segment] for segment in engines)
            yield _Candidate(Choice(mode, size, cap), len(engines), op_share, score)


def _sizes_to_try(segments: Sequence[Segment], present: int, least: int) -> List[int]:
    """The present size, the default, and one in each gap between the segments' sizes."""
    lowest = max(min(present, DEFAULT_MINIMUM_SIZE), least)  # engines below the default size fuse nothing
    sizes = sorted({segment.size for segment in segments if lowest <= segment.size < UNKNOWN_SIZE})
    gaps = [_size_between(dropped, kept) for dropped, kept in zip(sizes, sizes[1:])]
    return list(dict.fromkeys([max(present, least), max(DEFAULT_MINIMUM_SIZE, least), *gaps]))


def _size_between(dropped: int, kept: int) -> int:
    """A minimum size that keeps one segment and drops another, even if their sizes are a little off."""
    lowest, highest = dropped + _MARGIN, kept + 1 - _MARGIN
    halfway = (dropped + kept + 1) // 2
    return next((size for size in _ROUND_SIZES if lowest <= size <= highest), halfway)
