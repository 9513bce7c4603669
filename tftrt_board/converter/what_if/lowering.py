"""How far off a prediction can be for an unconverted graph whose loops and branches are still functions."""

from __future__ import annotations

from typing import Optional

from tftrt_board.graph.loops.nesting import WHILES
from tftrt_board.model.graph import Graph, Op, computing_ops
from tftrt_board.model.wording import percent, plural

_OPS_FOR_A_LOOP_VARIABLE = 4  # Enter, Merge, Switch and NextIteration. Most Exits are pruned


def _added_by_lowering(op: Op) -> int:
    if op.type in WHILES:
        return _OPS_FOR_A_LOOP_VARIABLE * len(op.inputs)
    return len(op.inputs)  # a Switch for each


def doubt_about_lowering(graph: Graph, ops_in_engines: int) -> Optional[str]:
    """The range of the real share: from none of the functions' ops in engines, to all of them."""
    ops = computing_ops(graph.ops.values())
    inside = [op for op in ops if op.owner and op.call is None]
    owners = {op.owner for op in inside}
    added = sum(_added_by_lowering(op) for op in ops if op.id in owners)
    if not added:
        return None
    low, high = (count / (len(ops) + added) for count in (ops_in_engines, ops_in_engines + len(inside)))
    return (
        "It is unsure of loops and branches. The converter first spells them out in about "
        f"{plural(added, 'more native op')}, and can then make engines inside them. So by settings "
        f"alone, expect from about {percent(low)} to {percent(high)} of ops in TensorRT. "
        "`tftrt-board convert` gives the real figure."
    )
