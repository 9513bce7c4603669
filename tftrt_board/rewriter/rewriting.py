"""One pass of the partial evaluator over a model."""

from typing import AbstractSet, List, NamedTuple

from .draft import Draft, Program
from .evaluator import Evaluator, Scope
from .rewrite_tracker import RewriteTracker, TrackedRewrite
from .rules.table import FROZEN_VARIABLE
from .source import Shapes, Source
from .values import Site


class Rewritten(NamedTuple):
    program: Program
    rewrites: List[TrackedRewrite]
    lookups: List[Site]
    has_effects: bool


def rewrite(
    source: Source,
    shapes: Shapes,
    barred_rules: AbstractSet[str] = frozenset(),
    barred_sites: AbstractSet[str] = frozenset(),
) -> Rewritten:
    signature = source.signature
    draft, tracker = Draft(signature.library), RewriteTracker(barred_rules, barred_sites)
    evaluator = Evaluator(signature.library, draft, tracker)
    for variable in signature.reference_variables:
        tracker.note(FROZEN_VARIABLE, variable.name)
    values, effects = evaluator.run(signature.body, source.arguments(draft, shapes), Scope())
    program = draft.finish(dict(zip(signature.outputs, values)), effects)
    rewrites = tracker.surviving({node.name for node in program.graph_def.node})
    return Rewritten(program, rewrites, evaluator.simplifier.lookups, bool(effects))
