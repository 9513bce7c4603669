"""The Segments view: engines and blocks of native ops, by the most engines on any path to them."""

from __future__ import annotations

from collections import defaultdict
from typing import DefaultDict, Dict, Hashable, List, Mapping, Optional

from tftrt_board.model.graph import Graph
from tftrt_board.views.graph.box import Box, engine_box_id, leaves
from tftrt_board.views.graph.sections import group, root


def group_by_segment(graph: Graph, stages: Mapping[str, int]) -> Box:
    ends: Dict[str, List[Box]] = {"input": [], "output": []}
    members: DefaultDict[int, DefaultDict[Optional[str], List[Box]]] = defaultdict(lambda: defaultdict(list))
    used, unused = leaves(graph)
    for leaf in used:
        assert leaf.op is not None
        if leaf.kind in ends:
            ends[leaf.kind].append(leaf)
        else:
            members[stages[leaf.op.id]][leaf.op.engine].append(leaf)
    middle: List[Box] = []
    for stage, by_engine in sorted(members.items()):
        if None in by_engine:
            middle.append(group(f"native:{stage}", "native", by_engine[None]))
        middle += _stacked({name: boxes for name, boxes in by_engine.items() if name is not None})
    return root([*ends["input"], *middle, *ends["output"]], unused)


def _stacked(members: Dict[str, List[Box]]) -> List[Box]:
    """One stage's engines, those with the same ops as one box."""
    alike: DefaultDict[Hashable, List[Box]] = defaultdict(list)
    for name, boxes in members.items():
        if boxes[0].kind == "engine":  # its contents are unknown, so it is like no other
            alike[name].append(boxes[0])
        else:
            types = tuple(sorted(box.op.type for box in boxes if box.op and box.ops))
            alike[types].append(group(engine_box_id(name), "engine", boxes, name))
    return [
        engines[0] if len(engines) == 1 else group(f"stack:{engines[0].name}", "engine", engines)
        for engines in alike.values()
    ]
