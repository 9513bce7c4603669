"""Saves a program as TensorFlow 1 does, with its graph outside of any function.

Grappler does not inline a function that has TensorFlow 1's loops or branches, and TF-TRT opens no other.
"""

from typing import Any, Mapping

import tensorflow as tf

from .draft import Program

v1 = tf.compat.v1


def needs_the_top_level(program: Program) -> bool:
    return any(node.op in ("Enter", "Merge", "Switch") for node in program.graph_def.node)


def save_at_top_level(
    folder: str, key: str, program: Program, specs: Mapping[str, Any], declared: Mapping[str, Any]
) -> None:
    """For a program that captures nothing. An output with a spec in `declared` declares that shape."""
    graph_def = v1.GraphDef()
    graph_def.CopyFrom(program.graph_def)
    for node in graph_def.node:
        if node.name in program.weights:
            node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(program.weights[node.name].numpy()))
    with v1.Session(graph=tf.Graph()) as session:
        tf.import_graph_def(graph_def, name="")
        inputs = {name: session.graph.get_tensor_by_name(f"{program.inputs[name]}:0") for name in specs}
        outputs = {name: session.graph.get_tensor_by_name(tensor) for name, tensor in program.outputs.items()}
        for name, spec in declared.items():
            outputs[name].set_shape(spec.shape)
        builder = v1.saved_model.Builder(folder)
        signature = v1.saved_model.predict_signature_def(inputs, outputs)
        builder.add_meta_graph_and_variables(session, ["serve"], {key: signature})
        builder.save()
