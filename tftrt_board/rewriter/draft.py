"""The new graph, as it is written node by node."""

from typing import Any, Dict, Iterable, List, Mapping, NamedTuple, Optional, Sequence

import tensorflow as tf

from .bodies import Frame, Node, Port
from .definitions import AttrValue, RawAttrs, called_functions, encoded, output_dtypes
from .library import Library, graph_port
from .sizes import OpenSize, Size
from .values import Value
from .walk import reachable

_MOST_EMBEDDED_ELEMENTS = 1024  # larger weights become variables, since a graph holds 2 GB at most


class Program(NamedTuple):
    """A finished draft."""

    graph_def: Any  # the Const of each weight is empty, and each capture is missing
    inputs: Dict[str, str]  # the Placeholders' names, by key
    outputs: Dict[str, str]  # tensors, by key
    weights: Dict[str, Any]  # variables or eager tensors, by the name of their Const
    captures: Dict[str, Any]  # eager handles and assets' paths, by the name that nodes read
    floats: List[str]  # the float32 tensors that every call computes


class Added(NamedTuple):
    name: str
    values: List[Value]


def static_shape(dims: Optional[Sequence[Size]]) -> Any:
    return tf.TensorShape(None if dims is None else [dim if isinstance(dim, int) else None for dim in dims])


def _value_of(tensor: Any) -> Value:
    dims = None if tensor.shape.rank is None else tensor.shape.as_list()
    value = Value(tensor.dtype.name, dims and [OpenSize() if dim is None else dim for dim in dims])
    value.name, value.tensor = tensor.op.name, tensor
    return value


class Draft:
    """The graph being written. Each node also enters a scratch graph, where TensorFlow infers its shapes."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._scratch = tf.Graph()
        self._nodes: Dict[str, Any] = {}
        self._inputs: Dict[str, str] = {}
        self._weights: Dict[str, Any] = {}
        self._captures: Dict[str, Any] = {}
        self._floats: List[str] = []

    def __len__(self) -> int:
        return len(self._nodes)

    def add(
        self,
        name: str,
        op_type: str,
        inputs: Sequence[Value],
        attrs: RawAttrs,
        after: Iterable[str] = (),
        device: str = "",
        always_runs: bool = True,
    ) -> Added:
        tensors = [self._tensor(each) for each in inputs]
        op = self._scratch.create_op(op_type, tensors, name=name, attrs=dict(attrs))
        self._write(op.name, op_type, [tensor.name for tensor in tensors], attrs, after, device)
        if always_runs:
            self._floats += [tensor.name for tensor in op.outputs[:1] if tensor.dtype == tf.float32]
        return Added(op.name, [_value_of(tensor) for tensor in op.outputs])

    def add_input(self, key: str, spec: Any) -> Value:
        tensor = self._stand_in(f"input_{len(self._inputs)}", spec.dtype, spec.shape)
        self._nodes[tensor.op.name] = tensor.op.node_def
        self._inputs[key] = tensor.op.name
        value = _value_of(tensor)
        value.is_input = True
        return value

    def add_capture(self, eager: Any, variable: Any = None) -> Value:
        if variable is None:
            tensor = self._stand_in("capture", eager.dtype, eager.shape)
        else:  # only a VarHandleOp tells the variable's readers its shape
            attrs = _spec_attrs(variable.dtype, variable.shape)
            tensor = self._scratch.create_op("VarHandleOp", [], name="capture", attrs=attrs).outputs[0]
        self._captures[tensor.op.name] = eager
        return _value_of(tensor)

    def add_frame(
        self, frame: Frame, prefix: str, outside: Mapping[Port, Value], after: Iterable[str]
    ) -> Dict[str, Added]:
        """Copies a loop unchanged. Its tensors get no shapes, since the scratch graph cannot hold cycles."""
        names = {name: self._scratch.unique_name(prefix + name) for name in frame.members}
        frame_prefix = names[frame.name].encode() + b"/"  # a function can be inlined twice

        def tensor_name(port: Port) -> str:
            return (
                f"{names[port.node]}:{port.number}"
                if port.node in names
                else self._tensor(outside[port]).name
            )

        for node in frame.members.values():
            attrs, controls = dict(node.attrs), [names[name] for name in node.controls if name in names]
            if node.type == "Enter":
                attrs["frame_name"] = AttrValue(s=frame_prefix + attrs["frame_name"].s)
                controls += () if node.inputs[0].node in names else after
            self._write(
                names[node.name], node.type, map(tensor_name, node.inputs), attrs, controls, node.device
            )
        return {name: self._copied(node, names[name]) for name, node in frame.members.items()}

    def finish(self, outputs: Mapping[str, Value], after: Iterable[str]) -> Program:
        ends = {
            key: self.add(
                "output", "Identity", [value], {"T": encoded("type", value.dtype)}, after, always_runs=False
            ).name
            for key, value in outputs.items()
        }
        needed = set(reachable([*ends.values(), *self._inputs.values()], self._sources))
        nodes = [node for name, node in self._nodes.items() if name in needed]
        graph_def = tf.compat.v1.GraphDef(node=nodes, versions=self._library.graph_def.versions)
        called = self._library.reached(name for node in nodes for name in called_functions(node.attr))
        graph_def.library.function.extend(self._library.functions[name] for name in sorted(called))
        return Program(
            graph_def,
            self._inputs,
            {key: f"{name}:0" for key, name in ends.items()},
            {name: data for name, data in self._weights.items() if name in needed},
            {name: eager for name, eager in self._captures.items() if name in needed},
            [tensor for tensor in self._floats if graph_port(tensor).node in needed],
        )

    def shape_of(self, port: Port) -> Any:
        """A tensor's shape as a proto. Those in a copied loop have none."""
        try:
            return self._scratch.get_operation_by_name(port.node).outputs[port.number].shape.as_proto()
        except KeyError:
            return tf.TensorShape(None).as_proto()

    def _copied(self, node: Node, name: str) -> Added:
        values = []
        for number, dtype in enumerate(output_dtypes(node.type, node.attrs)):
            tensor = self._stand_in(f"{name}/output", dtype, None)
            self._write(tensor.op.name, "Identity", [f"{name}:{number}"], {"T": AttrValue(type=dtype)})
            values.append(_value_of(tensor))
        return Added(name, values)

    def _tensor(self, value: Value) -> Any:
        if value.tensor is None:
            is_variable = isinstance(value.data, tf.Variable)
            is_large = value.data.shape.num_elements() > _MOST_EMBEDDED_ELEMENTS
            is_weight = value.data.dtype.is_floating and (is_variable or is_large)
            value.tensor = self._weight(value) if is_weight else self._embedded(value)
        return value.tensor

    def _embedded(self, value: Value) -> Any:
        content = tf.make_tensor_proto(value.data.numpy(), value.data.dtype)
        return self.add(value.name, "Const", [], _const_attrs(content)).values[0].tensor

    def _weight(self, value: Value) -> Any:
        dtype, shape = value.data.dtype, value.data.shape
        tensor = self._stand_in(value.name, dtype, shape)
        empty = AttrValue(tensor={"dtype": dtype.as_datatype_enum, "tensor_shape": shape.as_proto()}).tensor
        self._write(tensor.op.name, "Const", [], _const_attrs(empty))
        self._weights[tensor.op.name] = value.data
        self._floats += [tensor.name] if dtype == tf.float32 else []
        return tensor

    def _stand_in(self, name: str, dtype: Any, shape: Any) -> Any:
        placeholder = self._scratch.create_op("Placeholder", [], name=name, attrs=_spec_attrs(dtype, shape))
        return placeholder.outputs[0]

    def _write(
        self,
        name: str,
        op_type: str,
        inputs: Iterable[str],
        attrs: RawAttrs,
        after: Iterable[str] = (),
        device: str = "",
    ) -> None:
        edges = [*inputs, *(f"^{each}" for each in sorted(after))]
        self._nodes[name] = tf.compat.v1.NodeDef(
            name=name, op=op_type, input=edges, attr=attrs, device=device
        )

    def _sources(self, name: str) -> List[str]:
        edges = self._nodes[name].input if name in self._nodes else ()
        return [graph_port(edge.lstrip("^")).node for edge in edges]


def _spec_attrs(dtype: Any, shape: Any) -> Dict[str, Any]:
    return {"dtype": encoded("type", dtype), "shape": AttrValue(shape=tf.TensorShape(shape).as_proto())}


def _const_attrs(content: Any) -> Dict[str, Any]:
    return {"dtype": AttrValue(type=content.dtype), "value": AttrValue(tensor=content)}
