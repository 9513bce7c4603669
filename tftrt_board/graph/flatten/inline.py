"""Copies bodies into one graph, under the names that the converter gives their nodes."""

from __future__ import annotations

import itertools
from typing import Any, Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence, Set

from tftrt_board.graph.flatten.bodies import Bodies, Body
from tftrt_board.graph.flatten.edges import Edges, no_such_output
from tftrt_board.graph.flatten.engine_attrs import describe_engine
from tftrt_board.graph.flatten.entry import FUNCTION_ATTRS, Entry, Library
from tftrt_board.model.attrs import Attrs, dtype_name
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import ENGINE_OP, Engine, Graph, Op, Tensor, TensorSpec
from tftrt_board.model.graph_def import Function
from tftrt_board.model.stored import StoredModel

_TRACED_ENDS = frozenset({"_Arg", "_Retval"})


class _Site(NamedTuple):
    """Where a body is inlined."""

    prefix: str = ""
    inputs: Sequence[Tensor] = ()
    control_inputs: Sequence[str] = ()
    engine: Optional[Engine] = None
    owner: Optional[str] = None
    call: Optional[str] = None


def _listed_shapes(attrs: Mapping[str, Any], key: str) -> List[Any]:
    shapes = attrs.get(key)
    return shapes if isinstance(shapes, list) else []


def _argument_ops(function: Function, feeds: Sequence[Any]) -> Iterator[Op]:
    listed = _listed_shapes(function.attrs, "_input_shapes")
    for index, argument in enumerate(function.arguments):
        name, dtype, feed = argument.name, dtype_name(argument.type), feeds[index] if feeds else None
        if feed is not None and feed.op in ("VarHandleOp", "Const"):  # captured, not fed by the caller
            yield Op(name, name, feed.op, attrs=Attrs(feed))
            continue
        declared = _listed_shapes(function.attrs_of_argument(index), "_output_shapes")
        shape, *_ = declared or listed[index : index + 1] or [feed and Attrs(feed).get("shape")]
        attrs: Dict[str, Any] = {"dtype": dtype}
        if isinstance(shape, TensorSpec):
            attrs.update(shape=shape, _output_shapes=[shape])
        yield Op(name, name, "VarHandleOp" if dtype == "resource" else "Placeholder", attrs=attrs)


class Inliner:
    def __init__(self, model: StoredModel, library: Library) -> None:
        self._model = model
        self._library = library
        self._bodies = Bodies(library)
        self._ops: Dict[str, Op] = {}
        self._engines: Dict[str, Engine] = {}
        self._results: Dict[str, List[Tensor]] = {}  # the outputs of each call and engine that was opened
        self._returned: List[Tensor] = []
        self._converted: Set[str] = set()  # the ops of converted functions that a larger graph calls

    def graph(self, entry: Entry) -> Graph:
        """The entry with everything inlined. Its ops are not yet in flow order."""
        if entry.function is None:
            body = self._bodies.of_nodes("", entry.nodes, (), entry.outputs)
        else:
            body = self._bodies.of_function(entry.function)
            self._ops.update((op.id, op) for op in _argument_ops(entry.function, entry.feeds))
        results = self._inline(body, _Site(inputs=[Tensor(name, 0) for name in body.arguments]))
        self._bypass_opened()
        outputs = dict.fromkeys(self._resolve(tensor).op for tensor in results + self._returned)
        added_later = frozenset(self._ops.keys() - self._converted if self._converted else ())
        names = self._output_names(entry, results)
        return Graph(
            self._ops, self._engines, outputs=list(outputs), output_names=names, added_later=added_later
        )

    def _output_names(self, entry: Entry, results: Sequence[Tensor]) -> Dict[str, str]:
        """The signature's key for each output op, by id. An op that gives several has them joined."""
        keys: Dict[str, Set[str]] = {}
        for place, key in entry.result_names:
            keys.setdefault(self._resolve(results[place]).op, set()).add(key)
        return {op_id: ", ".join(sorted(names)) for op_id, names in keys.items()}

    def _inline(self, body: Body, site: _Site) -> List[Tensor]:
        if len(site.inputs) < len(body.arguments):
            raise InputError(f"the function {body.name!r} is called with too few inputs")
        by_name = self._add_ops(body, site)
        ops = list(by_name.values())
        edges = Edges(by_name, dict(zip(body.arguments, site.inputs)), self._library)
        for node, op in zip(body.nodes, ops):
            if references := node.input[:]:
                edges.connect(op, references)
        if site.control_inputs:  # the ops that read the call's inputs inherit its control inputs
            passed = set(site.inputs)
            for op in ops:
                if not passed.isdisjoint(op.inputs):
                    op.control_inputs = [*op.control_inputs, *site.control_inputs]
        if site.engine:
            site.engine.members += [op.id for op in ops]
        elif not _TRACED_ENDS.isdisjoint(body.types):
            for op in ops:
                self._replace_traced_end(op)
        for index, inner in body.runs.items():
            self._open(body.nodes[index], ops[index], inner, site)
        return [edges[reference] for reference in body.results]

    def _add_ops(self, body: Body, site: _Site) -> Dict[str, Op]:
        every, prefix, owner, call = self._ops, site.prefix, site.owner, site.call
        engine = site.engine.name if site.engine else None
        by_name: Dict[str, Op] = {}
        for node, op_type in zip(body.nodes, body.types):
            local_name = node.name
            if local_name in by_name:
                raise InputError(f"two nodes are named {local_name!r}")
            op_id = name = prefix + local_name
            while op_id in every:  # as for a Const that was copied into several engines
                op_id = f"{name}@{engine if engine and op_id == name else len(every) + len(op_id)}"
            by_name[local_name] = every[op_id] = Op(
                op_id, name, op_type, (), (), Attrs(node), node.device, engine, owner, call
            )
        return by_name

    def _replace_traced_end(self, op: Op) -> None:
        """Turn an _Arg into a Placeholder, and a _Retval into an output. Traced graphs have these."""
        if op.type == "_Arg":
            shape, *_ = _listed_shapes(op.attrs, "_output_shapes") or [TensorSpec()]
            op.type, op.attrs = "Placeholder", {**op.attrs, "dtype": op.attrs.get("T"), "shape": shape}
        elif op.type == "_Retval":
            self._returned += op.inputs
            self._results[op.id] = list(op.inputs)

    def _open(self, node: Any, op: Op, bodies: Dict[str, Body], site: _Site) -> None:
        site = site._replace(inputs=op.inputs, control_inputs=op.control_inputs)
        if op.type == ENGINE_OP:
            self._open_engine(node, op, bodies.get(""), site)
        elif op.type in FUNCTION_ATTRS:
            # An If's or a Case's first input only picks the branch.
            inputs = op.inputs if op.type.endswith("While") else op.inputs[1:]
            for scope, body in bodies.items():
                results = self._inline(
                    body, site._replace(prefix=f"{op.name}/{scope}/", inputs=inputs, owner=op.id)
                )
                op.control_inputs = (*op.control_inputs, *(tensor.op for tensor in results))
        else:
            converted = self._converted_function(node, bodies[""])
            prefix = "" if converted else op.name + "/"
            is_converted = converted is not None or ENGINE_OP in bodies[""].types
            if site.call is None and not is_converted and self._library.is_left_whole(node):
                site = site._replace(call=op.name)
            earlier = len(self._ops)
            self._results[op.id] = self._inline(converted or bodies[""], site._replace(prefix=prefix))
            if is_converted:
                self._converted.update(itertools.islice(self._ops, earlier, None))

    def _converted_function(self, call: Any, called: Body) -> Optional[Body]:
        """The body with engines that `call` wraps, if it is the graph's first. Otherwise None.

        That body is inlined with no prefix, so that its nodes keep the names that the log uses.
        """
        function = None if self._engines else self._library.unwrap([call])
        body = None if function is None else self._bodies.of_function(function)
        if body is None or ENGINE_OP not in body.types:
            return None
        fits = len(body.arguments) == len(called.arguments) and len(body.results) == len(called.results)
        return body if fits else None

    def _open_engine(self, node: Any, op: Op, body: Optional[Body], site: _Site) -> None:
        if site.engine:
            raise InputError(f"the engine {op.name!r} is inside another engine")
        engine = self._engines[op.id] = describe_engine(op.id, node, self._model)
        engine.inputs = list(op.inputs)
        if body is None:
            op.engine, engine.members, engine.contents_known = op.id, [op.id], False
            engine.outputs = [Tensor(op.id, port) for port in range(len(engine.output_specs))]
        else:
            engine.outputs = self._results[op.id] = self._inline(body, site._replace(engine=engine))

    def _resolve(self, tensor: Tensor) -> Tensor:
        for _ in range(len(self._results) + 1):
            if tensor.op not in self._results:
                return tensor
            if tensor.port >= len(self._results[tensor.op]):
                raise no_such_output(tensor.op, tensor.port)
            tensor = self._results[tensor.op][tensor.port]
        raise InputError(f"the edges through {tensor.op!r} form a cycle")

    def _awaited(self, names: Sequence[str]) -> List[str]:
        """The control inputs `names`, with each opened call replaced by the ops that give its results."""
        tensors = (tensor for name in names for tensor in self._results.get(name, [Tensor(name, 0)]))
        return list(dict.fromkeys(self._resolve(tensor).op for tensor in tensors))

    def _bypass_opened(self) -> None:
        """Drops the calls and engines that were opened, and points their readers at the ops inside."""
        opened: Set[str] = set(self._results)
        for op_id in opened:
            del self._ops[op_id]
        for op in self._ops.values() if opened else ():
            for source, _ in op.inputs:
                if source in opened:
                    op.inputs = list(map(self._resolve, op.inputs))
                    break
            if op.control_inputs and not opened.isdisjoint(op.control_inputs):
                op.control_inputs = self._awaited(op.control_inputs)
        for engine in self._engines.values():
            engine.inputs = list(map(self._resolve, engine.inputs))
            engine.outputs = list(map(self._resolve, engine.outputs))
