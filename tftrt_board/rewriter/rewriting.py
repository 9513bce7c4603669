"""One pass of the partial evaluator over a model."""

from typing import Any, List, NamedTuple, Tuple

from ..model.names import is_kept_native
from .choices import Choices
from .definitions import definition
from .draft import Draft, Program
from .evaluator import Evaluator, Scope
from .keeping_native import NativeKeeper
from .library import graph_port
from .rewrite_tracker import RewriteTracker, TrackedRewrite
from .rules.table import FROZEN_VARIABLE, KEPT_NATIVE
from .source import Shapes, Source
from .values import Site


class Rewritten(NamedTuple):
    program: Program
    rewrites: List[TrackedRewrite]
    too_costly: List[str]  # the ops that have a replacement, which would cost more than it saves
    live_asserts: int
    lookups: List[Site]
    has_state: bool  # or draws random numbers


def rewrite(source: Source, shapes: Shapes, choices: Choices = Choices()) -> Rewritten:  # noqa: B008
    signature = source.signature
    draft, tracker = Draft(signature.library), RewriteTracker(choices)
    evaluator = Evaluator(signature.library, draft, tracker)
    for variable in signature.reference_variables:
        tracker.note(FROZEN_VARIABLE, variable.name)
    values, effects = evaluator.run(signature.body, source.arguments(draft, shapes), Scope())
    program = draft.finish(dict(zip(signature.outputs, values)), effects)
    op_types = {node.name: node.op for node in program.graph_def.node}
    rewrites = tracker.surviving(op_types.keys())
    has_state = bool(effects) and any(map(_holds_state, op_types.values()))
    live_asserts = _live_asserts(program.graph_def)
    program, kept = _with_ops_kept_native(program, draft, tracker)
    rewrites += [TrackedRewrite(KEPT_NATIVE, name) for name in kept]
    too_costly = [name for name in op_types if name in tracker.too_costly]
    return Rewritten(program, rewrites, too_costly, live_asserts, evaluator.simplifier.lookups, has_state)


def _live_asserts(graph_def: Any) -> int:
    """Those whose condition is computed, in the graph and in its functions."""
    constants = {f"{node.name}:0" for node in graph_def.node if node.op == "Const"}
    nodes = [
        *graph_def.node,
        *(node for function in graph_def.library.function for node in function.node_def),
    ]
    return sum(node.op == "Assert" and node.input[0] not in constants for node in nodes)


def _holds_state(op_type: str) -> bool:
    return op_type != "Assert" and bool(definition(op_type).is_stateful)


def _with_ops_kept_native(
    program: Program, draft: Draft, tracker: RewriteTracker
) -> Tuple[Program, List[str]]:
    choices = tracker.choices

    def is_kept(op: str, in_function: bool) -> bool:
        has_a_hazard = choices.is_hazardous(op, in_function) or (op in tracker.hazardous and not in_function)
        return has_a_hazard or choices.is_named(op)

    names = (node.name for node in program.graph_def.node)
    if not (choices.named or choices.hazardous or tracker.hazardous or any(map(is_kept_native, names))):
        return program, []
    keeper = NativeKeeper(is_kept, draft.shape_of)
    keeper.apply(program.graph_def, list(program.captures), list(program.outputs.values()))
    hidden = set(keeper.kept)
    floats = [tensor for tensor in program.floats if graph_port(tensor).node not in hidden]
    return program._replace(floats=floats), keeper.kept
