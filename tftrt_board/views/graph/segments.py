"""The Segments view: engines, loops and blocks of native ops, by the most engines on any path to them."""

from __future__ import annotations

from collections import defaultdict
from typing import DefaultDict, Dict, Hashable, List, Optional

from tftrt_board.graph.loops.nesting import Loop
from tftrt_board.model.graph import Graph
from tftrt_board.views.graph.box import Box, engine_box_id, leaves
from tftrt_board.views.graph.loops import Member, Regions
from tftrt_board.views.graph.sections import group, root
from tftrt_board.views.graph.stages import Stage, Stages


def group_by_segment(graph: Graph, stages: Stages) -> Box:
    used, unused = leaves(graph)
    inputs, outputs = ([leaf for leaf in used if leaf.kind == end] for end in ("input", "output"))
    regions = Regions(graph, (leaf for leaf in used if leaf.kind not in ("input", "output")))
    return root([*inputs, *_boxes_in(None, regions, stages), *outputs], unused)


def _boxes_in(loop: Optional[Loop], regions: Regions, stages: Stages) -> List[Box]:
    members = regions.members(loop)
    if loop is not None:
        native = [each for each in members if isinstance(each, Box) and each.placement == "native"]
        if len(native) == len(members):
            return native  # a block around them would only be one more box to open
    by_stage: DefaultDict[Stage, List[Member]] = defaultdict(list)
    for member in members:
        by_stage[stages.of(member)].append(member)
    boxes: List[Box] = []
    for stage in sorted(by_stage):
        loops: List[Box] = []
        by_engine: DefaultDict[Optional[str], List[Box]] = defaultdict(list)
        for member in by_stage[stage]:
            if isinstance(member, Loop):
                loops.append(regions.box(member, _boxes_in(member, regions, stages)))
            elif member.op is not None:
                by_engine[member.op.engine].append(member)
        if None in by_engine:
            boxes.append(group(_block_id(stage, loop), "native", by_engine[None]))
        boxes += _stacked({name: inside for name, inside in by_engine.items() if name is not None}) + loops
    return boxes


def _block_id(stage: Stage, loop: Optional[Loop]) -> str:
    engines, loops = stage
    number = f"{engines}.{loops}" if loops else str(engines)
    return f"native:{number}:loop:{loop.name}" if loop else f"native:{number}"


def _stacked(members: Dict[str, List[Box]]) -> List[Box]:
    """The boxes of one stage's engines. Engines with the same op types are stacked in one box."""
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
