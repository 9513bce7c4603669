"""Chooses among the forms of a replacement, by writing each one and estimating its cost."""

from typing import Iterable, Iterator, List, NamedTuple, Optional

from .cost import Cost, Estimator, Written
from .rewrite_tracker import RewriteTracker, TrackedRewrite
from .rules import Match
from .values import Site, Unproven, Value
from .writer import Writer


class _Trial(NamedTuple):
    rewrite: TrackedRewrite
    outputs: List[Value]
    cost: Cost


def replaced(
    new: Writer, tracker: RewriteTracker, name: str, site: Site, matches: Iterable[Match]
) -> Optional[List[Value]]:
    """The outputs of the first match's cheapest form. None if no match is worth its cost.

    The forms that are not taken stay in the draft, which drops what nothing reads.
    """
    for match in (each for each in matches if tracker.allows(each.rewrite, name)):
        estimator = Estimator(site)
        trials = list(_trials(new, tracker, name, match, estimator))
        if not trials:
            continue
        rewrite, outputs, (kernels, microseconds) = min(trials, key=lambda each: each.cost.microseconds)
        op = Written(site, outputs)
        native = estimator.left_native(op, rewrite.written)
        rewrite.added_kernels = kernels - native.kernels
        rewrite.added_microseconds = microseconds - native.microseconds
        # A part of a larger replacement is judged with the whole.
        if tracker.is_rewriting(name) or rewrite.added_microseconds <= estimator.boundary(op):
            tracker.keep(rewrite)
            tracker.too_costly.discard(name)
            return outputs
        tracker.too_costly.add(name)
    return None


def _trials(
    new: Writer, tracker: RewriteTracker, name: str, match: Match, estimator: Estimator
) -> Iterator[_Trial]:
    for form in match.forms:
        try:
            with tracker.trying(match.rewrite, name) as rewrite:
                outputs = form(new)
        except Unproven:
            continue
        yield _Trial(
            rewrite,
            [outputs] if isinstance(outputs, Value) else list(outputs),
            estimator.in_an_engine(rewrite.written),
        )
