"""Which rewrites were made, where, and which ops each one made."""

import contextlib
from typing import AbstractSet, Iterator, List

from .rules import Rewrite


class TrackedRewrite:
    """One rewrite, at one op of the model."""

    def __init__(self, rewrite: Rewrite, site: str) -> None:
        self.rewrite = rewrite
        self.site = site
        self.ops: List[str] = []
        self.added_flops = 0


class RewriteTracker:
    def __init__(self, barred_rules: AbstractSet[str], barred_sites: AbstractSet[str]) -> None:
        self._barred_rules = barred_rules
        self._barred_sites = barred_sites
        self.changes: List[TrackedRewrite] = []
        self._open: List[TrackedRewrite] = []

    def allows(self, rewrite: Rewrite, site: str) -> bool:
        return rewrite.name not in self._barred_rules and site not in self._barred_sites

    def note(self, rewrite: Rewrite, site: str) -> TrackedRewrite:
        self.changes.append(TrackedRewrite(rewrite, site))
        return self.changes[-1]

    @contextlib.contextmanager
    def making(self, rewrite: Rewrite, site: str) -> Iterator[None]:
        """Credits the ops written in the block to this rewrite, or to an enclosing one at the same site."""
        is_part = bool(self._open) and self._open[-1].site == site
        self._open.append(self._open[-1] if is_part else self.note(rewrite, site))
        try:
            yield
        finally:
            self._open.pop()

    def note_op(self, name: str) -> None:
        if self._open:
            self._open[-1].ops.append(name)

    def note_added_flops(self, flops: int) -> None:
        self._open[-1].added_flops += flops

    def forget_since(self, count: int) -> None:
        del self.changes[count:]

    def surviving(self, nodes: AbstractSet[str]) -> List[TrackedRewrite]:
        """The rewrites that show in the finished graph, each with only its ops that are among `nodes`.

        A rewrite that never made an op is kept.
        """
        kept = [each for each in self.changes if not each.ops or not nodes.isdisjoint(each.ops)]
        for change in kept:
            change.ops = [name for name in change.ops if name in nodes]
        return kept
