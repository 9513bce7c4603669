"""Cutting a long level into consecutive sections, since layout time grows faster than the box count."""

from __future__ import annotations

import itertools
import math
from typing import Dict, List, Sequence

from tftrt_board.views.graph.box import ROOT, UNUSED, Box, BoxKind

LEVEL_LIMIT = 100
_SECTION_SIZE = 48
_SECTION_LIMIT = 60  # lower, because the open boxes around a section are laid out again with it
_MOST_SECTIONS = 24


def group(box_id: str, kind: BoxKind, children: Sequence[Box], name: str = "") -> Box:
    """A box around `children`, with sections between if they are too many for one level."""
    limit = _SECTION_LIMIT if kind == "section" else LEVEL_LIMIT
    return Box(box_id, kind, in_sections(box_id, children, limit), name=name)


def in_sections(box_id: str, children: Sequence[Box], limit: int = LEVEL_LIMIT) -> Sequence[Box]:
    if len(children) <= limit:
        return children
    cuts = _cuts(children)
    return [
        group(f"section:{number}:{box_id}", "section", children[start:end])
        for number, (start, end) in enumerate(zip(cuts, cuts[1:]), 1)
    ]


def root(children: Sequence[Box], unused: Sequence[Box]) -> Box:
    boxes = list(children)
    if unused:
        boxes.append(group(UNUSED, "native", unused))
    return group(ROOT, "scope", boxes)


def _cuts(boxes: Sequence[Box]) -> List[int]:
    """Where sections start and end: about evenly spaced, each cut where the fewest tensors cross it."""
    count = min(_MOST_SECTIONS, math.ceil(len(boxes) / _SECTION_SIZE))
    slack = len(boxes) // count // 4
    in_flight = _in_flight(boxes)

    def best_near(even: int) -> int:
        return min(range(even - slack, even + slack + 1), key=lambda cut: (in_flight[cut], abs(cut - even)))

    return [0, *(best_near(number * len(boxes) // count) for number in range(1, count)), len(boxes)]


def _in_flight(boxes: Sequence[Box]) -> List[int]:
    """For each place, how many ops before it have a consumer at or after it."""
    places: Dict[str, int] = {}
    last_use: Dict[int, int] = {}
    for place, box in enumerate(boxes):
        if box.op is not None:
            last_use.update((places[tensor.op], place) for tensor in box.op.inputs if tensor.op in places)
            places[box.op.id] = place
    changes = [0] * (len(boxes) + 1)
    for made, used in last_use.items():
        changes[made + 1] += 1
        changes[used + 1] -= 1
    return list(itertools.accumulate(changes))
