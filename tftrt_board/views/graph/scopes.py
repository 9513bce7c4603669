"""The Layers view: name scopes, with engines dissolved."""

from __future__ import annotations

from typing import Dict, List, Optional, Sequence, Set, Tuple, Union

from tftrt_board.graph.loops.nesting import Loop
from tftrt_board.model.graph import Graph
from tftrt_board.views.graph.box import Box, leaves
from tftrt_board.views.graph.loops import Regions
from tftrt_board.views.graph.prefixes import group_by_prefix
from tftrt_board.views.graph.sections import group, root
from tftrt_board.views.names import authored, shared_start

_DEEPEST_SCOPE = 24

_Path = List[str]
_Member = Tuple[_Path, Box]  # the scopes around a leaf or a loop, and its box


def group_by_scope(graph: Graph) -> Box:
    used, unused = leaves(graph)
    return root(_children(_members(None, Regions(graph, used)), 0), unused)


def _path(name: str) -> _Path:
    return authored(name).split("/", _DEEPEST_SCOPE)


def _members(loop: Optional[Loop], regions: Regions) -> List[_Member]:
    inside = regions.members(loop)
    members = [
        (_path(each.name)[:-1], _loop(each, regions) if isinstance(each, Loop) else each) for each in inside
    ]
    loops = {tuple(_path(each.name)) for each in inside if isinstance(each, Loop)}
    for depth in sorted({len(path) for path in loops}):
        _move_beside(loops, depth, members)
    return members


def _move_beside(loops: Set[Tuple[str, ...]], depth: int, members: List[_Member]) -> None:
    """Move the members that are in a loop's scope, but not in the loop, out to the scope around it.

    Some come before the loop and some after, so one box around them would make a cycle.
    """
    for scopes, _ in members:
        if tuple(scopes[:depth]) in loops and len(scopes) >= depth:
            del scopes[depth - 1 :]


def _loop(loop: Loop, regions: Regions) -> Box:
    """A loop's box. It opens straight to the body's layers, past the scopes that a While adds."""
    members, own = _members(loop, regions), _path(loop.name)
    body = shared_start([scopes for scopes, _ in members if scopes[: len(own) + 1] == [*own, "body"]]) or own
    # Ops outside the body's scope, such as the condition's, lie directly in the loop.
    placed = [(scopes if scopes[: len(body)] == body else body, box) for scopes, box in members]
    box = regions.box(loop, _children(placed, len(body)))
    box.scope = "/".join(body)
    return box


def _children(members: List[_Member], depth: int) -> Sequence[Box]:
    """The boxes of one scope, ordered by their last ops, which follows the flow better than the first."""
    found: Dict[Union[str, Box], List[_Member]] = {}
    for member in members:
        scopes, leaf = member
        key = scopes[depth] if depth < len(scopes) else leaf
        found[key] = found.pop(key, [])
        found[key].append(member)
    boxes = [_scope(inside, depth + 1) for inside in found.values()]
    names = {box: key for box, key in zip(boxes, found) if isinstance(key, str)}
    return group_by_prefix(boxes, names, "/".join(members[0][0][:depth])) if names else boxes


def _scope(members: List[_Member], depth: int) -> Box:
    """A scope's box, or its child's if it has only one."""
    if len(members) == 1:
        return members[0][1]
    children = _children(members, depth)
    if len(children) == 1:
        return children[0]
    name = "/".join(members[0][0][:depth])
    return group(f"scope:{name}", "scope", children, name)
