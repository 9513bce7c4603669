"""A model as its file has it, without the weights."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Dict, List, Mapping, NamedTuple, Optional, Tuple

from tftrt_board.model.attrs import ELIDED_PREFIX, Attrs
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import BuiltEngine
from tftrt_board.model.graph_def import Function, GraphDef

# Integer attributes that readers and recorders leave in place of what they drop.
ELIDED_BYTES = ELIDED_PREFIX + "bytes"  # on a node or a function
ELIDED_NODES = ELIDED_PREFIX + "nodes"  # on a function that serving never reaches
ENGINE_BYTES = ELIDED_PREFIX + "plan_bytes"  # on a TRTEngineOp: the size of its serialized engine
ENGINE_OFFSET = ELIDED_PREFIX + "plan_offset"  # where in the file the serialized engine starts
CALIBRATION_BYTES = ELIDED_PREFIX + "calibration_bytes"


class Signature(NamedTuple):
    """Top-level tensor names, by the key that a caller uses."""

    inputs: Dict[str, str]
    outputs: Dict[str, str]


@dataclass
class StoredModel:
    graph_def: GraphDef
    signatures: Dict[str, Signature] = field(default_factory=dict)
    tensorflow_version: Optional[str] = None
    file_bytes: Optional[int] = None
    variable_bytes: int = 0  # of a SavedModel's checkpoint
    # By `Engine.short_name`. None unless the model came from a SavedModel's folder.
    engine_assets: Optional[Dict[str, Tuple[BuiltEngine, ...]]] = None
    asset_names: List[str] = field(default_factory=list)  # of the files that the graph expects beside it
    problems: List[str] = field(default_factory=list)  # damage to parts that the model can do without


def serialized_engine_attr(engine_attrs: Mapping[str, Any]) -> Optional[str]:
    """The attribute in which a TRTEngineOp embeds its serialized engine, if it is static."""
    if "input_nodes" in engine_attrs or "serialized_engine" in engine_attrs:  # TensorFlow 1.7 to 1.9
        return "serialized_engine"
    return "serialized_segment" if engine_attrs.get("static_engine", True) is True else None


def stated_size(attrs: Attrs, key: str) -> int:
    """The value of one of our own integer attributes, such as ELIDED_BYTES. 0 if it is absent."""
    size = attrs.get(key)
    return size if isinstance(size, int) else 0


def stored_nodes(function: Function) -> int:
    """The number of nodes that a function had in its file. A damaged one gives 0, so the run still opens."""
    try:
        outline = function.outline()
        return len(outline.node_def) or stated_size(Attrs(outline), ELIDED_NODES)
    except InputError:
        return 0


def stored_bytes(function: Function) -> int:
    has_elided = ELIDED_BYTES.encode() in function.serialized
    try:
        holders = [function.attrs, *map(Attrs, function.nodes)] if has_elided else []
    except InputError:
        holders = []
    return len(function.serialized) + sum(stated_size(attrs, ELIDED_BYTES) for attrs in holders)
