"""Which rewrites were made, where, and which ops each one made."""

import contextlib
from typing import AbstractSet, Iterator, List

from .rules import Rewrite


class TrackedRewrite:
    """One rewrite, at one op of the model."""

    def __init__(self, rule: Rewrite, site: str) -> None:
        self.rule = rule
        self.site = site
        self.ops: List[str] = []
        self.added_flops = 0


class RewriteTracker:
    def __init__(self, barred_rules: AbstractSet[str], barred_sites: AbstractSet[str]) -> None:
        self._barred_rules = barred_rules
        self._barred_sites = barred_sites
        self.rewrites: List[TrackedRewrite] = []
        self._in_progress: List[TrackedRewrite] = []

    def allows(self, rule: Rewrite, site: str) -> bool:
        return rule.name not in self._barred_rules and site not in self._barred_sites

    def note(self, rule: Rewrite, site: str) -> TrackedRewrite:
        self.rewrites.append(TrackedRewrite(rule, site))
        return self.rewrites[-1]

    @contextlib.contextmanager
    def making(self, rule: Rewrite, site: str) -> Iterator[None]:
        """Credits the ops written in the block to this rewrite, or to an enclosing one at the same site."""
        is_part = bool(self._in_progress) and self._in_progress[-1].site == site
        self._in_progress.append(self._in_progress[-1] if is_part else self.note(rule, site))
        try:
            yield
        finally:
            self._in_progress.pop()

    def note_op(self, name: str) -> None:
        if self._in_progress:
            self._in_progress[-1].ops.append(name)

    def note_added_flops(self, flops: int) -> None:
        self._in_progress[-1].added_flops += flops

    def forget_since(self, count: int) -> None:
        del self.rewrites[count:]

    def surviving(self, nodes: AbstractSet[str]) -> List[TrackedRewrite]:
        """The rewrites that show in the finished graph, each with only its ops that are among `nodes`.

        A rewrite that never made an op is kept.
        """
        kept = [each for each in self.rewrites if not each.ops or not nodes.isdisjoint(each.ops)]
        for rewrite in kept:
            rewrite.ops = [name for name in rewrite.ops if name in nodes]
        return kept
