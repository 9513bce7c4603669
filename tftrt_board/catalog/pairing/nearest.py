"""Finds the nearest candidate that fits, without trying every candidate for every item."""

from __future__ import annotations

from collections import defaultdict
from typing import Callable, Dict, Generic, Hashable, Iterator, List, Optional, Sequence, Tuple, TypeVar

from tftrt_board.catalog.contents.items import Item

_I = TypeVar("_I", bound=Item)
_C = TypeVar("_C", bound=Item)
_Folder = Tuple[str, ...]
_MOST_FITS = 200_000


class Fits:
    """A cache of the scores of fit functions, kept from one pairing of a logdir to the next.

    A fit may depend on the content of the two items, and on the steps between their folders.
    """

    def __init__(self) -> None:
        self._scores: Dict[Hashable, float] = {}

    def score(self, fit: Callable[[_I, _C], float], item: _I, candidate: _C, steps: Hashable) -> float:
        key = (fit, item.content, candidate.content, steps)
        score = self._scores.get(key)
        if score is None:
            if len(self._scores) >= _MOST_FITS:
                self._scores.clear()
            score = self._scores[key] = fit(item, candidate)
        return score


class Candidates(Generic[_C]):
    """Items that can be searched from the nearest outwards.

    The nearer one takes fewer steps up to a shared folder, then fewer steps down, then has the same stem.
    """

    def __init__(self, candidates: Sequence[_C], fits: Fits) -> None:
        self._fits = fits
        self._positions = {candidate: position for position, candidate in enumerate(candidates)}
        self._depth = max((len(candidate.source.folder) for candidate in candidates), default=-1)
        # Keyed by (a folder, the steps down from it, a stem or None for any), and then by content.
        self._below: Dict[Tuple[_Folder, int, Optional[str]], Dict[int, List[_C]]] = defaultdict(dict)
        for candidate in candidates:
            folder = candidate.source.folder
            for down in range(len(folder) + 1):
                for stem in (candidate.source.stem, None):
                    alike = self._below[folder[: len(folder) - down], down, stem]
                    alike.setdefault(candidate.content, []).append(candidate)

    def nearest(
        self,
        item: _I,
        fit: Callable[[_I, _C], float],
        among: Callable[[_C], bool] = lambda _: True,
    ) -> List[_C]:
        """The best fits among the nearest that fit at all. More than one is a tie.

        `among` filters the candidates. It must depend on their content alone, not on their paths.
        """
        here = item.source.folder
        for up, down, groups in self._outwards(item):
            shared = len(here) - up

            def is_new(candidate: _C, shared: int = shared, up: int = up) -> bool:
                """False for a candidate that shares a deeper folder with the item, and so was tried."""
                return not up or candidate.source.folder[shared : shared + 1] != here[shared : shared + 1]

            samples = ((next(filter(is_new, group), None), group) for group in groups)
            scored = [
                (self._fits.score(fit, item, sample, (up, down)), group)
                for sample, group in samples
                if sample and among(sample)
            ]
            best = max((score for score, _ in scored), default=0.0)
            if best > 0:
                fitting = (each for score, group in scored if score == best for each in group)
                return sorted(filter(is_new, fitting), key=self._positions.__getitem__)
        return []

    def _outwards(self, item: Item) -> Iterator[Tuple[int, int, List[List[_C]]]]:
        """Yields (steps up, steps down, the candidates there grouped by content), the nearest first."""
        here = item.source.folder
        for up in range(len(here) + 1):
            shared = here[: len(here) - up]
            for down in range(self._depth - len(shared) + 1):
                for stem in (item.source.stem, None):
                    if alike := self._below.get((shared, down, stem)):
                        yield up, down, list(alike.values())
