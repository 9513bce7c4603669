"""The lists of nodes that can be inlined, and which of their nodes run further ones."""

from __future__ import annotations

import re
from typing import Any, Dict, NamedTuple, Optional, Sequence, Tuple

from tftrt_board.graph.flatten.entry import (
    CALL_OPS,
    FUNCTION_ATTRS,
    Library,
    owned_functions,
    segment_function_name,
)
from tftrt_board.model.attrs import Attrs, bytes_attr
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import ENGINE_OP
from tftrt_board.model.graph_def import MESSAGES, Function
from tftrt_board.model.limits import MAX_CALL_DEPTH, MAX_NODES
from tftrt_board.model.messages import parse

_SEGMENT_PORT = re.compile(r"(?:TensorRT)?(Input|Output)PH_(\d{1,9})")


class Body(NamedTuple):
    name: str
    nodes: Sequence[Any]
    types: Sequence[str]
    arguments: Sequence[str]
    results: Sequence[str]
    # The bodies that each node runs: by the node's index, then by the scope that their nodes get.
    runs: Dict[int, Dict[str, Body]]
    size: int  # in nodes, including those of every body that it runs
    depth: int


class Bodies:
    """Makes each `Body`, and checks its size first: a small file can inline to billions of nodes."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._openable = {ENGINE_OP, *CALL_OPS, *FUNCTION_ATTRS, *library.functions}
        self._functions: Dict[str, Body] = {}

    def of_nodes(
        self,
        name: str,
        nodes: Sequence[Any],
        arguments: Sequence[str],
        results: Sequence[str],
        callers: Tuple[str, ...] = (),
    ) -> Body:
        if name in callers:
            raise InputError(f"the function {name!r} calls itself")
        _check_depth(len(callers))
        nodes = nodes[:]
        types = [node.op for node in nodes]
        opened = sorted((nodes[index].name, index) for index, op in enumerate(types) if op in self._openable)
        runs = {index: self._run_by(nodes[index], (*callers, name)) for _, index in opened}
        inner = [body for bodies in runs.values() for body in bodies.values()]
        size = len(nodes) + sum(body.size for body in inner)
        depth = max((body.depth + 1 for body in inner), default=0)
        if size > MAX_NODES:
            raise InputError(f"with its calls inlined the graph is over the limit of {MAX_NODES:,} nodes")
        _check_depth(depth)
        return Body(name, nodes, types, arguments, results, runs, size, depth)

    def of_function(self, function: Function, callers: Tuple[str, ...] = ()) -> Body:
        if function.name not in self._functions:
            arguments = [argument.name for argument in function.arguments]
            body = self.of_nodes(function.name, function.nodes, arguments, function.results, callers)
            self._functions[function.name] = body
        return self._functions[function.name]

    def _run_by(self, node: Any, callers: Tuple[str, ...]) -> Dict[str, Body]:
        if node.op == ENGINE_OP:
            function = self._library.functions.get(segment_function_name(Attrs(node)))
            body = self._embedded(node, callers) if function is None else self.of_function(function, callers)
            return {"": body} if body and body.nodes else {}
        if node.op in FUNCTION_ATTRS:
            return {
                scope: self.of_function(self._library.function(name, node.name), callers)
                for scope, name in owned_functions(node).items()
            }
        callee = self._library.callee(node)
        assert callee is not None
        return {"": self.of_function(callee, callers)}

    def _embedded(self, engine: Any, callers: Tuple[str, ...]) -> Optional[Body]:
        """The GraphDef that a dynamic engine of TensorFlow 1.10 to 1.14 carries."""
        if Attrs(engine).get("static_engine") is not False:
            return None
        try:
            nodes = parse(MESSAGES["GraphDef"], bytes_attr(engine, "serialized_segment")).node
        except InputError:
            return None
        matches = filter(None, (_SEGMENT_PORT.fullmatch(node.name) for node in nodes))
        ports = sorted((match[1], int(match[2]), match[0]) for match in matches)
        inputs, outputs = (
            [name for side, _, name in ports if side == wanted] for wanted in ("Input", "Output")
        )
        return self.of_nodes(
            engine.name, [node for node in nodes if node.name not in inputs], inputs, outputs, callers
        )


def _check_depth(depth: int) -> None:
    if depth > MAX_CALL_DEPTH:
        raise InputError(f"calls are nested deeper than the limit of {MAX_CALL_DEPTH}")
