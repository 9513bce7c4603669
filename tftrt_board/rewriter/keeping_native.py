"""Moves chosen ops into functions that are marked not to be inlined, which TF-TRT leaves to TensorFlow.

The converter has no list of nodes to refuse, and it clears their devices, so this is the one way that holds
under any settings.
"""

import copy
import hashlib
import itertools
from collections import defaultdict
from typing import Any, Callable, Dict, Iterator, List, Mapping, Sequence

import tensorflow as tf
from tensorflow.core.framework.function_pb2 import FunctionDef

from ..model.names import KEPT_CALL
from .bodies import Body, Node, Port
from .definitions import AttrValue, definition, input_dtypes, output_dtypes, port_in_function
from .library import Library
from .walk import reachable

_STEER = ("Enter", "Exit", "LoopCond", "Merge", "NextIteration", "Switch")
_STAY_OUTSIDE = (*_STEER, "Const", "NoOp", "Placeholder")


class _Place:
    """The nodes of the graph or of one function. The two spell a tensor's name in different ways."""

    def __init__(self, node_defs: Any, body: Body, in_function: bool) -> None:
        self.node_defs = node_defs
        self.nodes = {node.name: node for node in body.nodes()}
        self.body = body
        self.in_function = in_function

    def tensor(self, port: Port) -> str:
        if not self.in_function:
            return f"{port.node}:{port.number}"
        return _function_tensor(self.nodes[port.node], port) if port.node in self.nodes else port.node


class NativeKeeper:
    def __init__(self, is_kept: Callable[[str, bool], bool], shape_of: Callable[[Port], Any]) -> None:
        """`is_kept` takes an op's name, and whether that op is in a function."""
        self._is_kept = is_kept
        self._shape_of = shape_of
        self._changed: Dict[str, str] = {}  # the new name of each function that was looked at
        self.kept: List[str] = []

    def apply(self, graph_def: Any, arguments: Sequence[str], outputs: Sequence[str]) -> None:
        """Changes the graph in place. `arguments` are names that it reads and does not define."""
        self._library = Library(graph_def)
        self._functions = graph_def.library.function
        self._keep_in(_Place(graph_def.node, self._library.top_level(arguments, outputs, ()), False))

    def _keep_in(self, place: _Place) -> Dict[str, str]:
        """Returns the new name of each tensor and control edge that now comes from a call."""
        moved: Dict[str, str] = {}
        calls = []
        names = (f"{KEPT_CALL}_{number}" for number in itertools.count())
        for group, name in zip(self._groups(place), names):
            calls.append(self._call(place, group, name, moved))
            self.kept += [node.name for node in group]
        remaining = [copy.deepcopy(each) for each in place.node_defs if f"^{each.name}" not in moved]
        for node_def in remaining:
            for attr in node_def.attr.values():
                for function in (each for each in (attr.func, *attr.list.func) if each.name):
                    function.name = self._function_with_kept_ops(function.name)
        for node_def in (*remaining, *calls):
            node_def.input[:] = [moved.get(edge, edge) for edge in node_def.input]
        del place.node_defs[:]
        place.node_defs.extend([*remaining, *calls])
        return moved

    def _function_with_kept_ops(self, name: str) -> str:
        if name not in self._changed and name in self._library.functions:
            original, function = self._library.functions[name], FunctionDef()
            function.CopyFrom(original)
            moved = self._keep_in(_Place(function.node_def, self._library.body(name), True))
            for output, tensor in list(function.ret.items()):
                function.ret[output] = moved.get(tensor, tensor)
            for output, node in list(function.control_ret.items()):
                function.control_ret[output] = moved.get(f"^{node}", f"^{node}")[1:]
            self._changed[name] = name if function == original else self._added(function, name)
        return self._changed.get(name, name)

    def _added(self, function: Any, stem: str) -> str:
        """TensorFlow holds one function for each name in a process, so the name comes from the content."""
        digest = hashlib.sha256(function.SerializeToString(deterministic=True)).hexdigest()
        function.signature.name = f"{stem}_{digest[:12]}x"  # loading would cut off a number at the end
        if all(each.signature.name != function.signature.name for each in self._functions):
            self._functions.extend([function])
        return str(function.signature.name)

    def _groups(self, place: _Place) -> Iterator[List[Node]]:
        """The kept nodes, in sets that are connected and that no path leaves and comes back to."""
        nodes = place.nodes.values()
        kept = {each.name for each in nodes if self._can_move(place, each)}
        stages: Dict[str, int] = defaultdict(int)
        neighbours: Dict[str, List[str]] = defaultdict(list)
        # A call runs only if all its inputs arrive, so ops behind a Switch cannot share one.
        for node in () if any(each.type in _STEER for each in nodes) else nodes:
            leaving = (stages[name] + (name in kept and node.name not in kept) for name in node.sources)
            stages[node.name] = max(leaving, default=0)
            for name in kept.intersection(node.sources) if node.name in kept else ():
                if stages[name] == stages[node.name]:
                    neighbours[name].append(node.name)
                    neighbours[node.name].append(name)
        order = {name: position for position, name in enumerate(place.nodes)}
        for name in place.nodes:
            if name in kept:
                group = sorted(reachable([name], neighbours.__getitem__), key=order.__getitem__)
                kept.difference_update(group)
                yield [place.nodes[each] for each in group]

    def _can_move(self, place: _Place, node: Node) -> bool:
        return node.type not in _STAY_OUTSIDE and self._is_kept(node.name, place.in_function)

    def _call(self, place: _Place, group: Sequence[Node], name: str, moved: Dict[str, str]) -> Any:
        inside = {node.name: node for node in group}
        inputs = {
            port: dtype
            for node in group
            for port, dtype in zip(node.inputs, input_dtypes(node.type, node.attrs))
            if port.node not in inside
        }
        read = (port for node in place.nodes.values() if node.name not in inside for port in node.inputs)
        outputs = sorted({port for port in (*read, *place.body.outputs) if port.node in inside})
        function = _function_of(inside, inputs, outputs)
        for number, port in enumerate(outputs):
            moved[place.tensor(port)] = f"{name}:output:{number}" if place.in_function else f"{name}:{number}"
        moved.update({f"^{each}": f"^{name}" for each in inside})
        awaited = sorted({f"^{each}" for node in group for each in node.controls if each not in inside})
        attrs = {
            "f": AttrValue(func={"name": self._added(function, "kept_native")}),
            "Tin": AttrValue(list={"type": list(inputs.values())}),
            "Tout": AttrValue(list={"type": [each.type for each in function.signature.output_arg]}),
        }
        if not place.in_function:
            attrs["_output_shapes"] = AttrValue(list={"shape": [self._shape_of(port) for port in outputs]})
        op_type = "StatefulPartitionedCall" if function.signature.is_stateful else "PartitionedCall"
        return tf.compat.v1.NodeDef(
            name=name, op=op_type, input=[*map(place.tensor, inputs), *awaited], attr=attrs
        )


def _function_tensor(node: Node, port: Port) -> str:
    return f"{node.name}:{port_in_function(node.type, node.attrs, port.number)}"


def _function_of(inside: Mapping[str, Node], inputs: Mapping[Port, int], outputs: Sequence[Port]) -> Any:
    function = FunctionDef(attr={"_noinline": AttrValue(b=True)})
    arguments = {port: f"kept_input_{number}" for number, port in enumerate(inputs)}

    def tensor(port: Port) -> str:
        return arguments.get(port) or _function_tensor(inside[port.node], port)

    for port, dtype in inputs.items():
        function.signature.input_arg.add(name=arguments[port], type=dtype)
    for node in inside.values():
        edges = [*map(tensor, node.inputs), *(f"^{each}" for each in node.controls if each in inside)]
        function.node_def.add(name=node.name, op=node.type, input=edges, attr=node.attrs, device=node.device)
        if definition(node.type).is_stateful:
            function.signature.is_stateful = True
            function.signature.control_output.append(node.name)
            function.control_ret[node.name] = node.name
    for number, port in enumerate(outputs):
        source = inside[port.node]
        dtype = output_dtypes(source.type, source.attrs)[port.number]
        function.signature.output_arg.add(name=f"kept_output_{number}", type=dtype)
        function.ret[f"kept_output_{number}"] = tensor(port)
    return function
