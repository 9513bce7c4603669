"""What must hold for every view of any graph."""

from collections import Counter

from tftrt_board.model.graph import LOWERED
from tftrt_board.views.graph.hierarchy import VIEWS
from tftrt_board.views.graph.levels import contents_view, levels_view
from tftrt_board.views.graph.strip import strip


def every_level(analysis, view):
    levels, queue = {}, ["root"]
    for box_id in queue:
        levels[box_id] = levels_view(analysis, view, [box_id])[box_id]
        queue += [box["id"] for box in levels[box_id]["boxes"] if box["children"]]
    return levels


def check_partition(analysis, view, levels):
    nodes = [op_id for op_id, _, _ in contents_view(analysis, view)["nodes"]]
    assert sorted(nodes) == sorted(analysis.graph.ops)
    boxes = {box["id"]: box for level in levels.values() for box in level["boxes"]}
    assert len(boxes) == sum(len(level["boxes"]) for level in levels.values())
    ops = [op for op in analysis.graph.ops.values() if not op.is_plumbing]
    controls = [box for box_id, box in boxes.items() if box_id.startswith("control:")]
    folded = {op_id for box in controls for op_id in nodes[box["start"] : box["end"]]}
    for op in ops:
        if op.id in folded:
            assert op.type in LOWERED or op.type.endswith("While")
        else:
            assert op.type not in ("Enter", "Exit", "LoopCond", "NextIteration", "While", "StatelessWhile")
            assert boxes[f"op:{op.id}"]["placement"] == ("tensorrt" if op.engine else "native")
    boxes["root"] = {"start": 0, "end": len(nodes), "ops": len(ops)}
    for box_id, level in levels.items():
        assert len(level["boxes"]) <= 150
        covered = sorted(node for box in level["boxes"] for node in range(box["start"], box["end"]))
        assert covered == list(range(boxes[box_id]["start"], boxes[box_id]["end"]))
        assert sum(box["ops"] for box in level["boxes"]) == boxes[box_id]["ops"]


def check_edges_run_forward(levels):
    for level in levels.values():
        place = {box["id"]: index for index, box in enumerate(level["boxes"])}
        for edge in level["edges"]:
            if edge["from"] in place and edge["to"] in place:
                assert place[edge["from"]] < place[edge["to"]]


def check_edges_go_on_inside(levels):
    """An edge at an open box is continued by that box's level, and no other edge leaves it."""
    for level in levels.values():
        for box_id in (box["id"] for box in level["boxes"] if box["children"]):
            inside = {box["id"] for box in levels[box_id]["boxes"]}
            for near, far in (("to", "from"), ("from", "to")):
                outer = {edge[far] for edge in level["edges"] if edge[near] == box_id}
                assert outer == {edge[far] for edge in levels[box_id]["edges"]} - inside


def check_views(analysis):
    for view in VIEWS:
        levels = every_level(analysis, view)
        check_partition(analysis, view, levels)
        check_edges_go_on_inside(levels)
        assert all(edge["kind"] != "loop" for level in levels.values() for edge in level["edges"])
        if view == "segments":
            check_edges_run_forward(levels)
    placed = Counter()
    for ops, engine in strip(analysis):
        placed[engine is not None] += ops
    assert (placed[True], placed[False]) == (analysis.counts.ops_in_engines, analysis.counts.ops_native)
