"""Makes the flat graph: starts at the serving signature, inlines calls and opens every engine."""

from __future__ import annotations

import re
from typing import List, NamedTuple, Optional

from tftrt_board.analysis.flatten.entry import Entry, Library, default_signature, entries, is_pruned
from tftrt_board.analysis.flatten.inline import Inliner
from tftrt_board.analysis.flow import in_flow_order
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import CALIBRATION_OP, LOOP_STAND_IN, Graph
from tftrt_board.model.stored import StoredModel

_GRAPPLER_TRACE = re.compile(r"-LayoutOptimizer$|ConstantFolding(?:Ctrl)?/")


class Flattened(NamedTuple):
    graph: Graph
    signature: Optional[str]
    signatures: List[str]  # all that could be chosen
    is_converted: bool  # it has engines, or else the converter's traces


def flatten(model: StoredModel, signature: Optional[str] = None) -> Flattened:
    library = Library(model.graph_def)
    choices = entries(model, library)
    if signature not in choices:
        signature = default_signature(choices, library)
    entry = choices[signature]
    if not entry.nodes and entry.function is None:
        raise InputError("the graph has no nodes")
    graph = in_flow_order(Inliner(model, library).graph(entry))
    _find_ends(graph)
    return Flattened(
        graph, signature, [key for key in choices if key is not None], _is_converted(graph, entry)
    )


def _find_ends(graph: Graph) -> None:
    ops = graph.ops.values()
    graph.inputs = [op.id for op in ops if op.type == "Placeholder" and not op.name.startswith(LOOP_STAND_IN)]
    if not graph.outputs:
        used = {tensor.op for op in ops for tensor in op.inputs}.union(*(op.control_inputs for op in ops))
        graph.outputs = [op.id for op in ops if op.id not in used and op.inputs]


def _is_converted(graph: Graph, entry: Entry) -> bool:
    ops = graph.ops.values()
    # Loading a TF1 model in TF2 gives a pruned function too, but that one keeps its variables.
    was_frozen = (
        entry.function is not None
        and is_pruned(entry.function)
        and not any(op.type in ("VarHandleOp", "VariableV2") for op in ops)
    )
    has_trace = (op.type == CALIBRATION_OP or _GRAPPLER_TRACE.search(op.name) for op in ops)
    return bool(graph.engines) or was_frozen or any(has_trace)
