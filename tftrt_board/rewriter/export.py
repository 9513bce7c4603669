"""Turns a program into a function, and saves it as a SavedModel."""

from typing import Any, Dict, Iterator, List, Mapping

import tensorflow as tf

from .definitions import AttrValue
from .draft import Program
from .library import graph_port


class Function:
    """A program as a TensorFlow function that can be called and saved."""

    def __init__(self, program: Program, specs: Mapping[str, Any], declared: Mapping[str, Any]) -> None:
        """`specs` describes the inputs, by key. An output with a spec in `declared` declares that shape."""
        variables = {name: _as_variable(data, name) for name, data in program.weights.items()}
        graph_def = _reading_variables(program)
        read = {graph_port(edge).node for node in graph_def.node for edge in node.input}
        effects = _awaited_by_outputs(program)
        keys, output_keys = list(specs), list(program.outputs)

        def imported(*inputs: Any) -> List[Any]:
            handles = {_handle_name(name): each.handle for name, each in variables.items()}
            graph = tf.compat.v1.get_default_graph()
            fed = {name: graph.capture(tensor) for name, tensor in {**program.captures, **handles}.items()}
            fed.update(zip((program.inputs[key] for key in keys), inputs))
            fed = {name: tensor for name, tensor in fed.items() if name in read}
            found = tf.import_graph_def(graph_def, fed, [*program.outputs.values(), *effects], name="")
            # Grappler inlines a function with effects only if it names them, and TF-TRT opens no other.
            graph.control_outputs += found[len(output_keys) :]
            return list(found[: len(output_keys)])

        # Unlike tf.function, this adds no control edges, which TensorFlow 1's loops could not bear.
        wrapped = tf.compat.v1.wrap_function(imported, [specs[key] for key in keys])

        def serve(*inputs: Any) -> Dict[str, Any]:
            outputs = zip(output_keys, wrapped(*inputs))
            return {key: _declared_as(tensor, declared.get(key)) for key, tensor in outputs}

        self.variables = list(variables.values())
        self.concrete = tf.function(serve, autograph=False).get_concrete_function(*specs.values())

    def __call__(self, **inputs: Any) -> Any:
        """Use this in place of `concrete`, which in older TensorFlow does not keep its variables alive."""
        return self.concrete(**inputs)


def _awaited_by_outputs(program: Program) -> List[str]:
    ends = {graph_port(tensor).node for tensor in program.outputs.values()}
    edges = (edge for node in program.graph_def.node if node.name in ends for edge in node.input)
    return sorted({edge[1:] for edge in edges if edge.startswith("^")})


def _as_variable(data: Any, name: str) -> Any:
    return data if isinstance(data, tf.Variable) else tf.Variable(data, trainable=False, name=name)


def _handle_name(weight: str) -> str:
    return f"{weight}/handle"


def _reading_variables(program: Program) -> Any:
    """The program's graph with each weight read from a variable, and without its inputs' Placeholders."""
    source = program.graph_def
    nodes = (node for node in source.node if node.name not in program.inputs.values())
    graph_def = tf.compat.v1.GraphDef(node=nodes, library=source.library, versions=source.versions)
    for node in graph_def.node:
        if node.name in program.weights:
            node.op = "ReadVariableOp"
            node.input.append(_handle_name(node.name))
            shape = node.attr.pop("value").tensor.tensor_shape
            node.attr["_output_shapes"].CopyFrom(AttrValue(list={"shape": [shape]}))
    return graph_def


def _declared_as(tensor: Any, spec: Any) -> Any:
    if spec is None:
        return tensor
    tensor.set_shape(spec.shape)
    if tensor.shape.as_proto() == spec.shape.as_proto():
        return tensor
    return tf.compat.v1.placeholder_with_default(tensor, spec.shape)  # hides what else is known of its shape


def _descendants(root: Any) -> Iterator[Any]:
    seen, pending = {id(root)}, [root]
    while pending:
        for child in getattr(pending.pop(), "_unconditional_dependency_names", {}).values():
            if id(child) not in seen:
                seen.add(id(child))
                pending.append(child)
                yield child


def save(
    folder: str, key: str, function: Function, loaded: Any = None, carried: Mapping[str, Any] = {}
) -> None:
    """Saves `function` as the signature `key`, beside the `carried` signatures.

    The assets and tables of `loaded` are kept, and those of its variables that are still read.
    """
    signatures = {**carried, key: function.concrete}
    captured = {id(tensor) for each in signatures.values() for tensor in each.captured_inputs}
    parts = list(_descendants(loaded))
    known = [*function.variables, *(each for each in parts if isinstance(each, tf.Variable))]
    known += [variable for each in carried.values() for variable in each.variables]
    root = tf.Module()
    root.weights = list({id(each): each for each in known if id(each.handle) in captured}.values())
    root.resources = list(filter(_is_resource_or_asset, parts))
    tf.saved_model.save(root, folder, signatures)


def _is_resource_or_asset(part: Any) -> bool:
    """Looks at the class, since asking the object for its handle would create one."""
    return hasattr(type(part), "resource_handle") or hasattr(type(part), "asset_path")
