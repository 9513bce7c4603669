"""Makes the flat graph: starts at the serving signature, inlines calls and opens every engine."""

from __future__ import annotations

import re
from typing import Any, Dict, List, NamedTuple, Optional, Sequence, Set, Tuple

from google.protobuf.message import DecodeError
from tensorboard.compat.proto import graph_pb2

from tftrt_board.analysis import entry as entry_points
from tftrt_board.analysis.engine_attrs import describe_engine
from tftrt_board.analysis.entry import CALL_OPS, FUNCTION_ATTRS, Entry, Library
from tftrt_board.analysis.flow import in_flow_order
from tftrt_board.analysis.op_signatures import first_port
from tftrt_board.model.attrs import Attrs, dtype_name
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import ENGINE_OP, Engine, Graph, Op, Tensor, TensorSpec
from tftrt_board.model.limits import MAX_CALL_DEPTH, MAX_NODES, MAX_OUTPUTS
from tftrt_board.model.stored import StoredModel

_SEGMENT_PORT = re.compile(r"(?:TensorRT)?(Input|Output)PH_(\d+)")
_GRAPPLER_TRACE = re.compile(r"-LayoutOptimizer$|ConstantFolding(?:Ctrl)?/")
_LOOP_STAND_IN = "unused_control_flow_input"


class Flattened(NamedTuple):
    graph: Graph
    signature: Optional[str]
    signatures: List[str]  # all that could be chosen
    is_converted: bool  # it has engines, or else the converter's traces


class _Body(NamedTuple):
    name: str
    nodes: Sequence[Any]
    arguments: Sequence[str] = ()
    results: Sequence[str] = ()


class _Site(NamedTuple):
    """Where a body is inlined."""

    prefix: str = ""
    inputs: Sequence[Tensor] = ()
    control_inputs: Tuple[str, ...] = ()
    engine: Optional[Engine] = None
    owner: Optional[str] = None
    callers: Tuple[str, ...] = ()


def flatten(model: StoredModel, signature: Optional[str] = None) -> Flattened:
    library = Library(model.graph_def)
    entries = entry_points.entries(model, library)
    if signature not in entries:
        signature = entry_points.default_signature(entries, library)
    entry = entries[signature]
    if not entry.nodes and entry.function is None:
        raise InputError("the graph has no nodes")
    graph = _Inliner(model, library).graph(entry)
    return Flattened(
        graph, signature, [key for key in entries if key is not None], _is_converted(graph, entry)
    )


def _is_converted(graph: Graph, entry: Entry) -> bool:
    ops = graph.ops.values()
    is_pruned = entry.function is not None and entry_points.is_pruned(entry.function)
    # Loading a TF1 model in TF2 gives a pruned function too, but that one keeps its variables.
    was_frozen = is_pruned and not any(op.type in ("VarHandleOp", "VariableV2") for op in ops)
    return bool(graph.engines) or was_frozen or any(_GRAPPLER_TRACE.search(op.name) for op in ops)


def _function_body(function: Any) -> _Body:
    signature = function.signature
    results = [function.ret.get(output.name, output.name) for output in signature.output_arg]
    return _Body(
        signature.name, function.node_def, [argument.name for argument in signature.input_arg], results
    )


def _embedded_body(engine: Any) -> Optional[_Body]:
    """The GraphDef that a dynamic engine of TensorFlow 1.10 to 1.14 carries."""
    try:
        nodes = graph_pb2.GraphDef.FromString(engine.attr["serialized_segment"].s).node
    except DecodeError:
        return None
    ports = sorted(
        (m[1], int(m[2]), m[0]) for m in (_SEGMENT_PORT.fullmatch(node.name) for node in nodes) if m
    )
    inputs, outputs = ([name for side, _, name in ports if side == wanted] for wanted in ("Input", "Output"))
    return (
        _Body(engine.name, [node for node in nodes if node.name not in inputs], inputs, outputs)
        if nodes
        else None
    )


def _argument_op(function: Any, index: int, feed: Optional[Any]) -> Op:
    argument = function.signature.input_arg[index]
    declared = Attrs(function.arg_attr[index]).get("_output_shapes") if index in function.arg_attr else None
    shapes = declared or Attrs(function).get("_input_shapes", [])[index : index + 1]
    shape = shapes[0] if shapes else Attrs(feed).get("shape") if feed is not None else None
    attrs: Dict[str, Any] = {"dtype": dtype_name(argument.type)}
    if feed is not None and feed.op in ("VarHandleOp", "Const"):  # captured, not fed by the caller
        return Op(argument.name, argument.name, feed.op, attrs=Attrs(feed))
    if isinstance(shape, TensorSpec):
        attrs.update(shape=shape, _output_shapes=[shape])
    return Op(
        argument.name,
        argument.name,
        "VarHandleOp" if attrs["dtype"] == "resource" else "Placeholder",
        attrs=attrs,
    )


class _Inliner:
    def __init__(self, model: StoredModel, library: Library) -> None:
        self._model = model
        self._library = library
        self._ops: Dict[str, Op] = {}
        self._engines: Dict[str, Engine] = {}
        self._taken: Set[str] = set()
        self._results: Dict[str, List[Tensor]] = {}  # of the calls and engines that were opened
        self._sizes: Dict[str, int] = {}
        self._returned: List[Tensor] = []

    def graph(self, entry: Entry) -> Graph:
        function, arguments = entry.function, []
        body = _Body("", entry.nodes, results=entry.outputs) if function is None else _function_body(function)
        if self._size(body, ()) > MAX_NODES:
            raise InputError(f"with its calls inlined the graph is over the limit of {MAX_NODES:,} nodes")
        for index in range(len(body.arguments)):
            op = _argument_op(function, index, entry.feeds[index] if entry.feeds else None)
            self._ops[op.id] = op
            self._taken.add(op.id)
            arguments.append(Tensor(op.id, 0))
        results = self._inline(body, _Site(inputs=arguments))
        self._bypass_opened()
        outputs = [self._resolve(tensor).op for tensor in results + self._returned]
        return _with_ends(self._ops, self._engines, outputs)

    def _size(self, body: _Body, callers: Tuple[str, ...]) -> int:
        """Counted before anything is built, since a small file can inline to billions of nodes."""
        if body.name in callers:
            raise InputError(f"the function {body.name!r} calls itself")
        if len(callers) > MAX_CALL_DEPTH:
            raise InputError(f"calls are nested deeper than the limit of {MAX_CALL_DEPTH}")
        if body.name not in self._sizes:
            nested = (inner for node in self._openable(body) for inner in self._bodies(node).values())
            self._sizes[body.name] = len(body.nodes) + sum(
                self._size(b, (*callers, body.name)) for b in nested
            )
        return self._sizes[body.name]

    def _openable(self, body: _Body) -> List[Any]:
        types = {ENGINE_OP, *CALL_OPS, *FUNCTION_ATTRS}
        functions = self._library.functions
        found = [node for node in body.nodes if (op := node.op) in types or op in functions]
        return sorted(found, key=lambda node: node.name)

    def _bodies(self, node: Any) -> Dict[str, _Body]:
        """What a node runs, by the scope that the body's nodes get."""
        if node.op == ENGINE_OP:
            function = self._library.functions.get(entry_points.segment_function_name(node))
            is_embedded = function is None and Attrs(node).get("static_engine") is False
            body = _embedded_body(node) if is_embedded else function and _function_body(function)
            return {"": body} if body and body.nodes else {}
        if node.op in FUNCTION_ATTRS:
            names = entry_points.owned_functions(node).items()
            return {scope: _function_body(self._library.function(name, node.name)) for scope, name in names}
        return {"": _function_body(self._library.callee(node))}

    def _new_id(self, name: str, site: _Site) -> str:
        op_id, copy = name, 1
        while op_id in self._taken:
            op_id = (
                f"{name}@{site.engine.name}"
                if site.engine and copy == 1
                else f"{name}@{len(self._taken) + copy}"
            )
            copy += 1
        self._taken.add(op_id)
        return op_id

    def _inline(self, body: _Body, site: _Site) -> List[Tensor]:
        if len(site.inputs) < len(body.arguments):
            raise InputError(f"the function {body.name!r} is called with too few inputs")
        scope = _Scope(body, site, self._library)
        engine = site.engine and site.engine.name
        for node in body.nodes:
            local_name = node.name
            if local_name in scope.ops:
                raise InputError(f"two nodes are named {local_name!r}")
            name = site.prefix + local_name
            op = Op(
                self._new_id(name, site), name, node.op, (), (), Attrs(node), node.device, engine, site.owner
            )
            scope.ops[local_name] = self._ops[op.id] = op
        for node, op in zip(body.nodes, scope.ops.values()):
            scope.connect(op, node.input)
            if op.type in ("_Arg", "_Retval"):
                self._replace_traced_end(op)
        if site.engine:
            site.engine.members += [op.id for op in scope.ops.values()]
        for node in self._openable(body):
            self._open(node, scope.ops[node.name], site._replace(callers=(*site.callers, body.name)))
        return [scope.tensor(reference, "an output") for reference in body.results]

    def _replace_traced_end(self, op: Op) -> None:
        """A traced function's graph has these in place of Placeholders and a signature."""
        if op.type == "_Arg":
            shapes = op.attrs.get("_output_shapes") or [TensorSpec()]
            op.type, op.attrs = "Placeholder", {**op.attrs, "dtype": op.attrs.get("T"), "shape": shapes[0]}
        else:
            self._returned += op.inputs
            self._results[op.id] = list(self._ops.pop(op.id).inputs)

    def _open(self, node: Any, op: Op, site: _Site) -> None:
        bodies = self._bodies(node)
        site = site._replace(inputs=op.inputs, control_inputs=tuple(op.control_inputs))
        if op.type == ENGINE_OP:
            self._open_engine(node, op, bodies.get(""), site)
        elif op.type in FUNCTION_ATTRS:
            inputs = op.inputs if op.type.endswith("While") else op.inputs[1:]  # the first picks a branch
            for scope, body in bodies.items():
                results = self._inline(
                    body, site._replace(prefix=f"{op.name}/{scope}/", inputs=inputs, owner=op.id)
                )
                op.control_inputs = (*op.control_inputs, *(tensor.op for tensor in results))
        else:
            # Inside a larger graph too, a converted function keeps the names that its log uses.
            converted = None if self._engines else self._library.unwrap([node])
            if (
                converted is not None
                and entry_points.has_engines(converted.node_def)
                and self._fits(converted, op)
            ):
                self._results[op.id] = self._inline(_function_body(converted), site._replace(prefix=""))
            else:
                self._results[op.id] = self._inline(bodies[""], site._replace(prefix=op.name + "/"))
            del self._ops[op.id]

    @staticmethod
    def _fits(function: Any, call: Op) -> bool:
        signature = function.signature
        outputs = call.attrs.get("Tout")
        return len(signature.input_arg) == len(call.inputs) and len(signature.output_arg) == len(
            outputs or ()
        )

    def _open_engine(self, node: Any, op: Op, body: Optional[_Body], site: _Site) -> None:
        if site.engine:
            raise InputError(f"the engine {op.name!r} is inside another engine")
        engine = self._engines[op.id] = describe_engine(op.id, node, self._model)
        engine.inputs = list(op.inputs)
        if body is None:
            op.engine, engine.members, engine.contents_known = op.id, [op.id], False
            engine.outputs = [Tensor(op.id, port) for port in range(len(engine.output_specs))]
        else:
            engine.outputs = self._results[op.id] = self._inline(body, site._replace(engine=engine))
            del self._ops[op.id]

    def _resolve(self, tensor: Tensor) -> Tensor:
        for _ in range(len(self._results) + 1):
            if tensor.op not in self._results:
                return tensor
            if tensor.port >= len(self._results[tensor.op]):
                raise InputError(
                    f"an edge reads output {tensor.port} of {tensor.op!r}, which has no such output"
                )
            tensor = self._results[tensor.op][tensor.port]
        raise InputError(f"the edges through {tensor.op!r} form a cycle")

    def _bypass_opened(self) -> None:
        """Points edges at the ops inside the calls and engines that they name."""
        opened = self._results
        if not opened:
            return
        for op in self._ops.values():
            for tensor in op.inputs:
                if tensor.op in opened:
                    op.inputs = [self._resolve(each) for each in op.inputs]
                    break
            if op.control_inputs:
                sources = (
                    each for name in op.control_inputs for each in opened.get(name, (Tensor(name, 0),))
                )
                op.control_inputs = tuple(dict.fromkeys(self._resolve(each).op for each in sources))
        for engine in self._engines.values():
            engine.inputs = [self._resolve(tensor) for tensor in engine.inputs]
            engine.outputs = [self._resolve(tensor) for tensor in engine.outputs]


class _Scope:
    """Resolves the edges of one body."""

    def __init__(self, body: _Body, site: _Site, library: Library) -> None:
        self.ops: Dict[str, Op] = {}
        self._arguments = dict(zip(body.arguments, site.inputs))
        self._tensors = dict(self._arguments)
        self._control_inputs = site.control_inputs
        self._library = library

    def connect(self, op: Op, references: Sequence[str]) -> None:
        inputs, control_inputs = [], []
        for reference in references:
            if reference[:1] == "^":
                control_inputs.append(self.tensor(reference[1:], op.name).op)
                continue
            inputs.append(self._tensors.get(reference) or self.tensor(reference, op.name))
            if self._control_inputs and reference in self._arguments:
                control_inputs += self._control_inputs
        op.inputs = inputs
        if control_inputs:
            op.control_inputs = control_inputs

    def tensor(self, reference: str, reader: str) -> Tensor:
        name, _, output = reference.partition(":")
        op = self.ops.get(name)
        if name in self._arguments and (op is None or not output):
            return self._arguments[name]
        if op is None:
            raise InputError(f"{reader!r} has an edge from {name!r}, which is not in the graph")
        tensor = self._tensors[reference] = Tensor(op.id, self._port(op, output) if output else 0)
        return tensor

    def _port(self, op: Op, output: str) -> int:
        """`output` is "port" at the top level, and "name:index" inside a function."""
        name, _, index = output.rpartition(":")
        if not index.isdecimal():
            name, index = output, "0"
        if len(index) > 6 or int(index) > MAX_OUTPUTS:
            raise InputError(f"an edge reads output {index[:20]} of {op.name!r}, which has no such output")
        function = self._library.functions.get(op.type)
        if function is not None:
            names = [argument.name for argument in function.signature.output_arg]
            return names.index(name) if name in names else int(index)
        return int(index) + (first_port(op.type, op.attrs, name) if name else 0)


def _with_ends(ops: Dict[str, Op], engines: Dict[str, Engine], outputs: List[str]) -> Graph:
    graph = in_flow_order(Graph(ops, engines, outputs=list(dict.fromkeys(outputs))))
    graph.inputs = [
        op.id
        for op in graph.ops.values()
        if op.type == "Placeholder" and not op.name.startswith(_LOOP_STAND_IN)
    ]
    if not outputs:
        sinks = (graph.ops[op_id] for op_id, consumers in graph.consumers.items() if not consumers)
        awaited = {name for op in ops.values() for name in op.control_inputs}
        graph.outputs = [op.id for op in sinks if op.inputs and op.id not in awaited]
    return graph
