"""A model as its file has it, less the weights."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Tuple

from tftrt_board.model.graph import ENGINE_OP, BuiltEngine

# Integer attributes that readers and recorders leave in place of what they drop.
ELIDED_PREFIX = "_tftrt_board_"
ELIDED_BYTES = ELIDED_PREFIX + "bytes"  # on a node or a function
ELIDED_NODES = ELIDED_PREFIX + "nodes"  # on a function that serving never reaches
PLAN_BYTES = ELIDED_PREFIX + "plan_bytes"  # on a TRTEngineOp
PLAN_OFFSET = ELIDED_PREFIX + "plan_offset"  # where in the file the plan starts
CALIBRATION_BYTES = ELIDED_PREFIX + "calibration_bytes"


class Signature(NamedTuple):
    """Top-level tensor names, by the key that a caller uses."""

    inputs: Dict[str, str]
    outputs: Dict[str, str]


@dataclass
class StoredModel:
    graph_def: Any  # TensorBoard's GraphDef
    signatures: Dict[str, Signature] = field(default_factory=dict)
    tensorflow_version: Optional[str] = None
    file_bytes: Optional[int] = None
    variable_bytes: int = 0  # of a SavedModel's checkpoint
    # By `Engine.short_name`. None unless the model came from a SavedModel's folder.
    engine_assets: Optional[Dict[str, Tuple[BuiltEngine, ...]]] = None
    asset_names: List[str] = field(default_factory=list)  # that the graph expects beside it
    problems: List[str] = field(default_factory=list)  # with parts that it can do without


def engine_nodes(graph_def: Any) -> Iterator[Any]:
    """Every TRTEngineOp in a GraphDef, whether or not serving reaches it."""
    bodies = (graph_def.node, *(function.node_def for function in graph_def.library.function))
    return (node for nodes in bodies for node in nodes if node.op == ENGINE_OP)


def plan_attr(engine: Any) -> Optional[str]:
    """The attribute in which a TRTEngineOp's NodeDef embeds its TensorRT plan, if it is static."""
    if "input_nodes" in engine.attr or "serialized_engine" in engine.attr:  # TensorFlow 1.7 to 1.9
        return "serialized_engine"
    is_static = "static_engine" not in engine.attr or engine.attr["static_engine"].b
    return "serialized_segment" if is_static else None


def stored_nodes(function: Any) -> int:
    """What a FunctionDef had in its file."""
    return len(function.node_def) or (function.attr[ELIDED_NODES].i if ELIDED_NODES in function.attr else 0)


def stored_bytes(function: Any) -> int:
    holders = (function, *function.node_def)
    return int(
        function.ByteSize() + sum(each.attr[ELIDED_BYTES].i for each in holders if ELIDED_BYTES in each.attr)
    )
