"""A GraphDef that is parsed only as far as it is used.

Most of a Keras SavedModel is functions that serving never reaches, and most of a node is attributes that
other nodes have too. Both stay bytes at first. That matters most in a browser, where protobuf is pure Python.
"""

from __future__ import annotations

from typing import Any, Callable, Dict, Iterator, List, Sequence, Tuple, cast

from tftrt_board.model.attrs import Attrs
from tftrt_board.model.graph import ENGINE_OP
from tftrt_board.model.memo import memoized_property
from tftrt_board.model.messages import declare, parse

MESSAGES = declare(
    "graph",
    {
        "GraphDef": [(1, "node", "NodeDef*"), (2, "library", "Library"), (4, "versions", "VersionDef")],
        "Library": [(1, "function", "bytes*")],
        "VersionDef": [(1, "producer", "int32")],
        "NodeDef": [
            (1, "name", "string"),
            (2, "op", "string"),
            (3, "input", "string*"),
            (4, "device", "string"),
            (5, "attr", "bytes*"),
        ],
        "FunctionDef": [
            (1, "signature", "OpDef"),
            (3, "node_def", "NodeDef*"),
            (4, "ret", "Result*"),
            (5, "attr", "bytes*"),
            (7, "arg_attr", "ArgumentEntry*"),
        ],
        "FunctionOutline": [(3, "node_def", "bytes*"), (5, "attr", "bytes*")],
        "OpDef": [(2, "input_arg", "ArgDef*"), (3, "output_arg", "ArgDef*")],
        "ArgDef": [(1, "name", "string"), (3, "type", "int32")],
        "Result": [(1, "key", "string"), (2, "value", "string")],
        "ArgumentEntry": [(1, "key", "int32"), (2, "value", "bytes")],
        "ArgAttrs": [(1, "attr", "bytes*")],
    },
)


class Function:
    def __init__(self, name: str, serialized: bytes) -> None:
        self.name = name
        self.serialized = serialized

    @memoized_property
    def _whole(self) -> Any:
        return parse(MESSAGES["FunctionDef"], self.serialized)

    @property
    def nodes(self) -> Sequence[Any]:
        return cast(Sequence[Any], self._whole.node_def)

    @property
    def arguments(self) -> Sequence[Any]:
        """The function's arguments, each with a `name` and a `type`."""
        return cast(Sequence[Any], self._whole.signature.input_arg)

    @memoized_property
    def output_names(self) -> List[str]:
        return [output.name for output in self._whole.signature.output_arg]

    @memoized_property
    def results(self) -> List[str]:
        """The tensor behind each output."""
        tensors = {result.key: result.value for result in self._whole.ret}
        return [tensors.get(name, name) for name in self.output_names]

    @memoized_property
    def attrs(self) -> Attrs:
        return Attrs(self._whole)

    @memoized_property
    def _argument_attrs(self) -> Dict[int, bytes]:
        return {entry.key: entry.value for entry in self._whole.arg_attr}

    def attrs_of_argument(self, index: int) -> Attrs:
        return Attrs(parse(MESSAGES["ArgAttrs"], self._argument_attrs.get(index, b"")))

    def outline(self) -> Any:
        """A message with the function's `attr` and `node_def`, in which each node is left as bytes."""
        return parse(MESSAGES["FunctionOutline"], self.serialized)


class GraphDef:
    def __init__(self, serialized: bytes, name_of: Callable[[bytes], str]) -> None:
        """`name_of` finds a function's name. Protobuf would step through all of the function for it."""
        self.serialized = serialized
        self._name_of = name_of
        graph = parse(MESSAGES["GraphDef"], serialized)
        functions = (Function(name_of(each), each) for each in graph.library.function)
        self.functions = {function.name: function for function in functions}
        self.nodes: Sequence[Any] = graph.node  # of the top level
        self.producer: int = graph.versions.producer

    def __reduce__(self) -> Tuple[Any, ...]:
        return GraphDef, (self.serialized, self._name_of)  # the declared messages cannot be pickled

    def engine_nodes(self) -> Iterator[Any]:
        """Every TRTEngineOp, whether or not serving reaches it."""
        suspects = (each for each in self.functions.values() if ENGINE_OP.encode() in each.serialized)
        bodies = (self.nodes, *(function.nodes for function in suspects))
        return (node for nodes in bodies for node in nodes if node.op == ENGINE_OP)
