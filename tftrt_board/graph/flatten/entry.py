"""Where a model starts: the body that serving runs, past the calls that only wrap it."""

from __future__ import annotations

import re
from typing import Any, Dict, Iterable, Iterator, List, Mapping, NamedTuple, Optional, Sequence, Set, Tuple

from tftrt_board.model.attrs import Attrs
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import ENGINE_OP, PLUMBING
from tftrt_board.model.graph_def import Function, GraphDef
from tftrt_board.model.limits import MAX_CALL_DEPTH
from tftrt_board.model.settings import DEFAULT_SIGNATURE
from tftrt_board.model.stored import Signature, StoredModel

CALL_OPS = frozenset({"PartitionedCall", "StatefulPartitionedCall"})
_NOT_INLINED = ("_XlaMustCompile", "_noinline")
_CONVERTED_FUNCTION = "__inference_pruned"
# What a recorded function's results are called when they have no keys.
_NO_KEY = re.compile(r"Identity(_\d+)?")
_PORT = re.compile(r":(\d{1,9})$")


class Library:
    """A graph's functions, by name."""

    def __init__(self, graph_def: GraphDef) -> None:
        self.functions = graph_def.functions

    def function(self, name: str, caller: str) -> Function:
        if name not in self.functions:
            raise InputError(f"node {caller!r} calls the function {name!r}, which the file does not have")
        return self.functions[name]

    def callee(self, node: Any) -> Optional[Function]:
        if node.op in CALL_OPS:
            return self.function(_called_name(node), node.name)
        return self.functions.get(node.op)

    def is_left_whole(self, call: Any) -> bool:
        """Whether Grappler keeps a call as one op. A tf.function with jit_compile=True gives such a call."""
        callee = self.callee(call)
        marked = (Attrs(call), callee.attrs) if callee else ()
        return any(attrs.get(mark) is True for attrs in marked for mark in _NOT_INLINED)

    def unwrap(self, nodes: Sequence[Any]) -> Optional[Function]:
        """The converted function, if `nodes` do nothing but call it, directly or through more wrappers."""
        converted = None
        for _ in range(MAX_CALL_DEPTH):
            work = (node for node in nodes if node.op not in PLUMBING and node.op not in ("_Arg", "_Retval"))
            call, other = next(work, None), next(work, None)
            function = self.callee(call) if call is not None and other is None else None
            if function is None:
                break
            nodes = function.nodes
            if has_engines(nodes):
                return function
            if is_pruned(function):
                converted = function
        return converted

    def reachable(self, nodes: Iterable[Any]) -> Set[str]:
        """The functions that `nodes` call or name, at any depth."""
        reached: Set[str] = set()
        bodies = [nodes]
        while bodies:
            typed = [(node.op, node) for node in bodies.pop()]
            named = (name for op, node in typed if op in _NAME_FUNCTIONS for name in _named_functions(node))
            for name in {op for op, _ in typed}.union(named) - reached:
                if name in self.functions:
                    reached.add(name)
                    bodies.append(self.functions[name].nodes)
        return reached


def _called_name(call: Any) -> str:
    return str(Attrs(call).get("f", ""))


def _named_functions(node: Any) -> Iterator[str]:
    if node.op == ENGINE_OP:
        yield segment_function_name(Attrs(node))
    elif node.op in CALL_OPS:
        yield _called_name(node)
    else:
        yield from owned_functions(node).values()


# For each op that runs functions: the attribute that names one, and the scope that lowering gives it.
_WHILE = {"cond": "cond", "body": "body"}
_IF = {"then_branch": "then", "else_branch": "else"}
FUNCTION_ATTRS: Dict[str, Dict[str, str]] = {
    "While": _WHILE,
    "StatelessWhile": _WHILE,
    "If": _IF,
    "StatelessIf": _IF,
    "Case": {},
    "StatelessCase": {},
}
_NAME_FUNCTIONS = frozenset({ENGINE_OP, *CALL_OPS, *FUNCTION_ATTRS})


def owned_functions(node: Any) -> Dict[str, str]:
    """The functions of a While, If or Case, by scope."""
    attrs = Attrs(node)
    named = {scope: str(attrs.get(key, "")) for key, scope in FUNCTION_ATTRS[node.op].items()}
    branches = attrs.get("branches")
    listed = enumerate(branches) if isinstance(branches, list) else ()
    return {**named, **{f"branch{index}": str(name) for index, name in listed}}


def segment_function_name(attrs: Mapping[str, Any]) -> str:
    """The name of the function that holds an engine's ops, from the engine's attributes."""
    return str(attrs.get("segment_func") or attrs.get("segment_funcdef_name") or "")


def has_engines(nodes: Iterable[Any]) -> bool:
    return any(node.op == ENGINE_OP for node in nodes)


def is_pruned(function: Function) -> bool:
    return function.name.startswith(_CONVERTED_FUNCTION)


class Entry(NamedTuple):
    """The body that a signature runs: a function, or some top-level nodes."""

    function: Optional[Function]
    nodes: Sequence[Any]
    outputs: Sequence[str] = ()  # the output tensors of top-level nodes, where a signature names them
    feeds: Sequence[Any] = ()  # the top-level node behind each of the function's arguments
    # Pairs of an index among the results or outputs, and the signature's key for that one.
    result_names: Sequence[Tuple[int, str]] = ()


def node_name(reference: str) -> str:
    return reference.lstrip("^").partition(":")[0]


def entries(model: StoredModel, library: Library) -> Dict[Optional[str], Entry]:
    """The entry of each signature, by its key.

    TF1 signatures share one graph, which is converted whole, so they make one entry, under None.
    """
    nodes = model.graph_def.nodes
    signatures = model.signatures or _implied_signatures(nodes, library)
    if not signatures:
        function = library.unwrap(nodes) if library.functions else None
        return {None: Entry(function, function.nodes) if function else Entry(None, nodes)}
    by_name = {node.name: node for node in nodes}
    calls = {key: _signature_call(signature, by_name) for key, signature in signatures.items()}
    if all(call is not None for call in calls.values()):
        # A signature that is only implied names no outputs.
        named = {key: signature.outputs for key, signature in model.signatures.items()}
        return {
            key: _function_entry(call, named.get(key, {}), by_name, library) for key, call in calls.items()
        }
    return {None: _top_level_entry(signatures.values(), by_name)}


def part_of(shared: Entry, signature: Signature) -> Entry:
    """What one of a TF1 model's signatures needs of the graph that they share."""
    return _top_level_entry([signature], {node.name: node for node in shared.nodes})


def _top_level_entry(signatures: Iterable[Signature], by_name: Dict[str, Any]) -> Entry:
    named = [(tensor, key) for signature in signatures for key, tensor in signature.outputs.items()]
    outputs = sorted({tensor for tensor, _ in named})
    places = {tensor: place for place, tensor in enumerate(outputs)}
    result_names = [(places[tensor], key) for tensor, key in named]
    return Entry(None, _ancestors(outputs, by_name), outputs, result_names=result_names)


def _implied_signatures(nodes: Sequence[Any], library: Library) -> Dict[str, Signature]:
    """The signatures of a TF2 SavedModel's graph that was logged without them, found by function name."""
    if not any(name.startswith("__inference__traced_restore") for name in library.functions):
        return {}
    return {
        node.name: Signature({}, {"output": node.name})
        for node in nodes
        if node.op in CALL_OPS and _called_name(node).startswith("__inference_signature_wrapper")
    }


def _signature_call(signature: Signature, by_name: Dict[str, Any]) -> Optional[Any]:
    names = {node_name(tensor) for tensor in signature.outputs.values()}
    node = by_name.get(names.pop()) if len(names) == 1 else None
    if node is None or node.op not in CALL_OPS:
        return None
    feeds = (by_name.get(node_name(reference)) for reference in node.input)
    return node if all(feed is None or not feed.input or feed.op in PLUMBING for feed in feeds) else None


def _function_entry(
    call: Any, outputs: Mapping[str, str], by_name: Dict[str, Any], library: Library
) -> Entry:
    function = library.unwrap([call]) or library.callee(call)
    assert function is not None
    feeds = [by_name.get(node_name(reference)) for reference in call.input if not reference.startswith("^")]
    places = _places_among_results(call, outputs, function, library)
    return Entry(
        function,
        function.nodes,
        feeds=feeds if len(feeds) == len(function.arguments) else (),
        result_names=[(place, key) for key, place in places.items()],
    )


def _places_among_results(
    call: Any, outputs: Mapping[str, str], function: Function, library: Library
) -> Dict[str, int]:
    """For each key, which of `function`'s results it is. The wrappers between may change their order."""
    places = {key: _port(tensor) for key, tensor in outputs.items() if not _NO_KEY.fullmatch(key)}
    for _ in range(MAX_CALL_DEPTH):
        wrapper = library.callee(call)
        if wrapper is None:
            break
        results = wrapper.results
        places = {key: place for key, place in places.items() if place < len(results)}
        if wrapper is function:
            return places
        by_name = {node.name: node for node in wrapper.nodes}
        call = next((node for node in by_name.values() if node.op in CALL_OPS), None)
        if call is None:
            break
        sources = {key: _past_identities(results[place], by_name) for key, place in places.items()}
        places = {key: _port(source) for key, source in sources.items() if node_name(source) == call.name}
    return {}


def _past_identities(reference: str, by_name: Dict[str, Any]) -> str:
    for _ in range(MAX_CALL_DEPTH):
        node = by_name.get(node_name(reference))
        if node is None or node.op != "Identity" or not node.input:
            break
        reference = node.input[0]
    return reference


def _port(reference: str) -> int:
    """The output index in "call:1" (at the top level) or "call:output:1" (in a function)."""
    port = _PORT.search(reference)
    return int(port[1]) if port else 0


def served_top_level(model: StoredModel) -> Sequence[Any]:
    """The top-level nodes that any signature needs."""
    outputs = [tensor for signature in model.signatures.values() for tensor in signature.outputs.values()]
    nodes = model.graph_def.nodes
    return _ancestors(outputs, {node.name: node for node in nodes}) if outputs else nodes


def refuse_if_served_parts_are_damaged(model: StoredModel) -> None:
    """Parse the nodes that findings and scripts read later, so that damage is reported with the file."""
    Library(model.graph_def).reachable(served_top_level(model))
    inputs = {node_name(tensor) for each in model.signatures.values() for tensor in each.inputs.values()}
    for node in model.graph_def.nodes:
        if node.name in inputs:
            Attrs(node)


def _ancestors(outputs: Sequence[str], by_name: Dict[str, Any]) -> List[Any]:
    reached: Dict[str, Any] = {}
    pending = [node_name(tensor) for tensor in outputs]
    while pending:
        name = pending.pop()
        if name not in reached and name in by_name:
            reached[name] = by_name[name]
            pending += map(node_name, by_name[name].input)
    return list(reached.values())


def default_signature(choices: Dict[Optional[str], Entry], library: Library) -> Optional[str]:
    """The signature to show at first. The converter works on only one, so prefer the converted one."""

    def rank(key: Optional[str]) -> Tuple[bool, ...]:
        entry = choices[key]
        bodies = [entry.nodes, *(library.functions[name].nodes for name in library.reachable(entry.nodes))]
        was_frozen = entry.function is not None and is_pruned(entry.function)
        return any(map(has_engines, bodies)), was_frozen, key == DEFAULT_SIGNATURE

    return max(choices, key=rank) if len(choices) > 1 else next(iter(choices))
