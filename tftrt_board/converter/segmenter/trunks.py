"""Each node's longest way to an output, kept so that a place on it is found in logarithmic time."""

from __future__ import annotations

from typing import Callable, Dict, List, Sequence


class Trunks:
    """Besides its next node, each has a leap of 1, 3, 7, 15... nodes, as in Myers's random-access stack."""

    def __init__(
        self, followers: Sequence[List[int]], order: List[int], cycles: Dict[int, List[int]]
    ) -> None:
        """`order` has each node after all that follow it, and one node for each of `cycles`."""
        self._next = list(range(len(followers)))  # an output is its own
        self._leap = leap = list(self._next)
        length = [0] * len(followers)  # 0: not reached yet
        for first in order:
            nodes = cycles.get(first, [first])
            beyond = [follower for node in nodes for follower in followers[node] if length[follower]]
            step = max(beyond, key=length.__getitem__, default=first)
            once, twice = leap[step], leap[leap[step]]
            are_leaps_equal = length[step] - length[once] == length[once] - length[twice]
            for node in nodes:
                self._next[node], leap[node] = step, twice if are_leaps_equal else step
                length[node] = length[step] + 1 if beyond else 1

    def descend(self, node: int, height_of: Callable[[int], int], height: int) -> int:
        """The first node on this one's way that is no higher than `height`, or else the last.

        Heights must not rise along the way.
        """
        while height_of(node) > height and self._next[node] != node:
            leap = self._leap[node]
            node = leap if height_of(leap) > height else self._next[node]
        return node
