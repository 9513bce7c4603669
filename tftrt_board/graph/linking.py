"""Gathers things that have something in common, directly or through others."""

from typing import Dict, Hashable, Iterator, List, Sequence, Set


def linked_groups(keys: Sequence[Sequence[Hashable]]) -> Iterator[List[int]]:
    """Groups of indices into `keys` that a chain of shared keys connects, in order of appearance."""
    users: Dict[Hashable, List[int]] = {}
    for index, own in enumerate(keys):
        for key in own:
            users.setdefault(key, []).append(index)
    seen: Set[int] = set()
    for first in range(len(keys)):
        group, waiting = [], [first]
        while waiting:
            index = waiting.pop()
            if index not in seen:
                seen.add(index)
                group.append(index)
                waiting.extend(other for key in keys[index] for other in users.pop(key, ()))
        if group:
            yield sorted(group)
