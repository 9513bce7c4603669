"""A StridedSlice's masks and vectors, read as what Python's brackets would hold.

The rewriter imports this too, so it runs on Python 3.6 and imports nothing of ours.
"""

from typing import Any, Callable, Iterable, List, NamedTuple, Optional, Tuple

NEW_AXIS, INDEX, RANGE = "new axis", "index", "range"


class Cut(NamedTuple):
    """One entry in the brackets. A bound is a number, a stand-in for an unknown one, or None if open."""

    kind: str = RANGE
    begin: Any = None
    end: Any = None
    step: Any = 1


WHOLE = Cut()


def decode_cuts(
    rank: int, bounds: Iterable[Tuple[Any, Any, Any]], attr: Callable[[str], int]
) -> Optional[List[Cut]]:
    """One cut for each axis of the input and each new axis. None if the input has too few axes.

    `bounds` has the begin, end and step at each position, and `attr` gives a mask by its name.
    """
    no_begin, no_end, ellipsis, new_axis, shrink = (
        attr(f"{name}_mask") for name in ("begin", "end", "ellipsis", "new_axis", "shrink_axis")
    )
    cuts: List[Cut] = []
    ellipsis_at = None
    for position, (begin, end, step) in enumerate(bounds):
        bit = 1 << position
        if ellipsis & bit:
            ellipsis_at = position
        elif new_axis & bit:
            cuts.append(Cut(NEW_AXIS))
        elif shrink & bit:
            cuts.append(Cut(INDEX, begin))
        else:
            cuts.append(Cut(RANGE, None if no_begin & bit else begin, None if no_end & bit else end, step))
    unnamed = rank - sum(cut.kind != NEW_AXIS for cut in cuts)
    if unnamed < 0:
        return None
    gap = len(cuts) if ellipsis_at is None else ellipsis_at
    return cuts[:gap] + [WHOLE] * unnamed + cuts[gap:]
