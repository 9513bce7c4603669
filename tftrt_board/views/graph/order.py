"""The order of a level's boxes."""

from __future__ import annotations

import heapq
from typing import Dict, Iterable, Iterator, List, Sequence, Set, Tuple

from tftrt_board.views.graph.box import Box


def producers_first(boxes: Sequence[Box], links: Iterable[Tuple[Box, Box]]) -> List[Box]:
    """The boxes sorted so that producers come first. Each link is a producer and its consumer.

    Where boxes feed each other, the earliest goes first.
    """
    places = {box: place for place, box in enumerate(boxes)}
    waiting: Dict[int, Set[int]] = {place: set() for place in places.values()}
    followers: List[Set[int]] = [set() for _ in boxes]
    for source, target in links:
        if source is not target and source in places and target in places:
            waiting[places[target]].add(places[source])
            followers[places[source]].add(places[target])
    ready = [place for place, sources in waiting.items() if not sources]
    ordered: List[Box] = []
    while waiting:
        place = heapq.heappop(ready) if ready else next(iter(waiting))
        ordered.append(boxes[place])
        del waiting[place]
        for follower in followers[place] & waiting.keys():
            waiting[follower].remove(place)
            if not waiting[follower]:
                heapq.heappush(ready, follower)
    return ordered


def links_among(boxes: Sequence[Box]) -> Iterator[Tuple[Box, Box]]:
    """The producer and consumer of each edge among boxes that are not yet in a `Hierarchy`."""
    ops = [(op, box) for box in boxes for op in box.wired_ops()]
    holders = {op.id: box for op, box in ops}
    for op, box in ops:
        for source, _ in op.inputs:
            if holders.get(source, box) is not box:
                yield holders[source], box
        for source in op.control_inputs:
            if holders.get(source, box) is not box:
                yield holders[source], box
