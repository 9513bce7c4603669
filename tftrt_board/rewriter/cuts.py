"""A StridedSlice's masks and vectors, read as what Python's brackets would hold."""

from typing import List, NamedTuple, Optional

from .sizes import Size
from .values import Site, require

NEW_AXIS, INDEX, RANGE = "new axis", "index", "range"


class Cut(NamedTuple):
    kind: str = RANGE
    begin: Optional[Size] = None
    end: Optional[Size] = None
    step: int = 1


WHOLE = Cut()


def cuts_of(site: Site) -> List[Cut]:
    """One for each axis of the input, and one for each new axis."""
    x, begins, ends, steps = site.inputs

    def is_set(mask: str, position: int) -> bool:
        return bool(site.attrs.get(f"{mask}_mask", 0) >> position & 1)

    cuts: List[Cut] = []
    ellipsis_at = None
    for position, (begin, end, step) in enumerate(zip(begins.sizes, ends.sizes, steps.integers)):
        if is_set("ellipsis", position):
            ellipsis_at = len(cuts)
        elif is_set("new_axis", position):
            cuts.append(Cut(NEW_AXIS))
        elif is_set("shrink_axis", position):
            require(not is_set("begin", position))
            cuts.append(Cut(INDEX, begin))
        else:
            is_from_start = is_set("begin", position) or (begin == 0 and step > 0)
            cuts.append(
                Cut(RANGE, None if is_from_start else begin, None if is_set("end", position) else end, step)
            )
    unnamed = x.rank - sum(cut.kind != NEW_AXIS for cut in cuts)
    require(unnamed >= 0)
    position = len(cuts) if ellipsis_at is None else ellipsis_at
    return [*cuts[:position], *[WHOLE] * unnamed, *cuts[position:]]
