"""Wraps a frozen graph, as it is, in a SavedModel, which is what TrtGraphConverterV2 takes."""

from pathlib import Path
from typing import Sequence

import tensorflow as tf
from google.protobuf import text_format

from .definitions import output_dtypes, with_defaults
from .draft import Program
from .export import Function, save


def wrap(
    graph_file: str, is_text: bool, inputs: Sequence[str], outputs: Sequence[str], folder: str, key: str
) -> None:
    """Saves the graph in `folder`. `inputs` and `outputs` name nodes, and become the signature's keys."""
    graph_def = _read(Path(graph_file), is_text)
    nodes = {node.name: node for node in graph_def.node}
    specs = {name: _fed_from_outside(nodes[name]) for name in inputs}
    tensors = {
        f"{name}:{port}" if port else name: f"{name}:{port}"
        for name in outputs
        for port in range(_output_count(nodes[name]))
    }
    program = Program(graph_def, {name: _feed(name) for name in inputs}, tensors, {}, {}, [])
    save(folder, key, Function(program, specs, {}))


def _read(path: Path, is_text: bool) -> tf.compat.v1.GraphDef:
    if is_text:
        return text_format.Parse(path.read_text(encoding="utf-8-sig"), tf.compat.v1.GraphDef())
    return tf.compat.v1.GraphDef.FromString(path.read_bytes())


def _feed(name: str) -> str:
    return f"{name}/fed"


def _fed_from_outside(placeholder: tf.compat.v1.NodeDef) -> tf.TensorSpec:
    """Turns a placeholder into an Identity of a new input, and returns that input's spec.

    The node is not removed, since control edges can come from it.
    """
    attrs = with_defaults(placeholder.op, placeholder.attr)
    spec = tf.TensorSpec(tf.TensorShape(attrs["shape"].shape), attrs["dtype"].type, placeholder.name)
    placeholder.op = "Identity"
    placeholder.input[:] = [_feed(placeholder.name)]
    placeholder.attr.clear()
    placeholder.attr["T"].type = spec.dtype.as_datatype_enum
    return spec


def _output_count(node: tf.compat.v1.NodeDef) -> int:
    return len(output_dtypes(node.op, with_defaults(node.op, node.attr)))
