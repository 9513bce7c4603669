"""The Layers view: name scopes, with engines dissolved."""

from __future__ import annotations

from typing import Dict, List, Tuple, Union

from tftrt_board.model.graph import Graph
from tftrt_board.views.graph.box import Box, leaves
from tftrt_board.views.graph.sections import group, root
from tftrt_board.views.names import authored

_DEEPEST_SCOPE = 24

_Member = Tuple[List[str], Box]  # a leaf, after the scopes that it is in


def group_by_scope(graph: Graph) -> Box:
    used, unused = leaves(graph)
    members = [(authored(leaf.name).split("/", _DEEPEST_SCOPE)[:-1], leaf) for leaf in used]
    return root(_children(members, 0), unused)


def _children(members: List[_Member], depth: int) -> List[Box]:
    """In the order in which they finish, which is nearer to the flow than that in which they start."""
    found: Dict[Union[str, Box], List[_Member]] = {}
    for member in members:
        scopes, leaf = member
        key = scopes[depth] if depth < len(scopes) else leaf
        found[key] = found.pop(key, [])
        found[key].append(member)
    return [_scope(inside, depth + 1) for inside in found.values()]


def _scope(members: List[_Member], depth: int) -> Box:
    """A scope with a single child is skipped."""
    if len(members) == 1:
        return members[0][1]
    children = _children(members, depth)
    if len(children) == 1:
        return children[0]
    name = "/".join(members[0][0][:depth])
    return group(f"scope:{name}", "scope", children, name)
