"""Takes out of a graph what a teammate should not get, or does not need."""

from __future__ import annotations

from typing import Any

from tensorboard.compat.proto import graph_pb2

from tftrt_board.graph.flatten.entry import Library, served_top_level
from tftrt_board.model.attrs import is_weight
from tftrt_board.model.graph import ENGINE_OP
from tftrt_board.model.messages import parse
from tftrt_board.model.stored import (
    CALIBRATION_BYTES,
    ELIDED_BYTES,
    ELIDED_NODES,
    ENGINE_BYTES,
    ENGINE_OFFSET,
    StoredModel,
    serialized_engine_attr,
    stored_bytes,
    stored_nodes,
)


def scrubbed(model: StoredModel) -> Any:
    """A GraphDef without weights, serialized engines, source paths or unserved functions. Sizes are kept."""
    library = Library(model.graph_def)
    served = library.reachable(served_top_level(model))
    whole = parse(graph_pb2.GraphDef, model.graph_def.serialized)
    graph = graph_pb2.GraphDef(versions=whole.versions, node=whole.node)
    for name, function in library.functions.items():
        copy = graph.library.function.add()
        if name in served:
            copy.MergeFromString(function.serialized)
            _scrub_nodes(copy.node_def)
        else:
            copy.signature.name = name
            copy.attr[ELIDED_NODES].i, copy.attr[ELIDED_BYTES].i = (
                stored_nodes(function),
                stored_bytes(function),
            )
    _scrub_nodes(graph.node)
    return graph


def _scrub_nodes(nodes: Any) -> None:
    for node in nodes:
        size = node.ByteSize()
        node.ClearField("experimental_debug_info")
        for attr in node.attr.values():
            tensors = [attr.tensor] if attr.HasField("tensor") else attr.list.tensor
            for tensor in filter(is_weight, tensors):
                tensor.CopyFrom(type(tensor)(dtype=tensor.dtype, tensor_shape=tensor.tensor_shape))
        if node.op == ENGINE_OP:
            _scrub_engine(node)
        if node.ByteSize() < size:
            dropped = size - node.ByteSize()
            node.attr[ELIDED_BYTES].i += dropped


def _scrub_engine(node: Any) -> None:
    engine_key = serialized_engine_attr({key: value.b for key, value in node.attr.items()})
    for key, size_key in ((engine_key, ENGINE_BYTES), ("calibration_data", CALIBRATION_BYTES)):
        if key is not None and key in node.attr and node.attr[key].s:
            node.attr[size_key].i = len(node.attr[key].s)
            node.attr[key].s = b""
    if engine_key is None and "serialized_segment" in node.attr and node.attr["serialized_segment"].s:
        segment = parse(graph_pb2.GraphDef, node.attr["serialized_segment"].s)
        _scrub_nodes(segment.node)
        node.attr["serialized_segment"].s = segment.SerializeToString()
    if ENGINE_OFFSET in node.attr:
        del node.attr[ENGINE_OFFSET]
