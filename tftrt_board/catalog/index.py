"""Keeps up with the files under some roots, reading only what has changed."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from typing import Callable, Dict, Hashable, Iterable, List, Mapping, NamedTuple, Sequence, Tuple, Union

from tftrt_board.catalog.cache import Cache
from tftrt_board.catalog.examine import Examined, examine, failure_notice
from tftrt_board.catalog.file_kinds import Found, Visit, discover
from tftrt_board.catalog.items import Item
from tftrt_board.catalog.sources import Source
from tftrt_board.model.errors import Notice
from tftrt_board.readers import assets
from tftrt_board.readers.files import File

Lister = Callable[[], Iterable[Union[File, Notice]]]

# Writers log a graph first, so every file's start is read before any file's bulk.
_FIRST_PASS_CHUNKS = 16


class Contents(NamedTuple):
    """A copy of what an index holds at one moment."""

    sources: Sequence[Source]  # in the order of their files' names
    examined: Mapping[Hashable, Examined]  # by `Source.key`
    file_notices: Sequence[Notice]

    @property
    def items(self) -> List[Item]:
        read = (self.examined[source.key] for source in self.sources if source.key in self.examined)
        return [item for examined in read for item in examined.items]

    @property
    def unread_models(self) -> List[Source]:
        return [source for source in self.sources if source.is_model and source.key not in self.examined]

    @property
    def notices(self) -> List[Notice]:
        of_sources = (notice for examined in self.examined.values() for notice in examined.notices)
        return sorted({*self.file_notices, *of_sources})

    def including(self, source: Source, examined: Examined) -> Contents:
        return self._replace(examined={**self.examined, source.key: examined})


class _KnownFile(NamedTuple):
    visit: Visit
    found: Found


class Index:
    """Only `refresh` writes, and one thread calls that. Other threads read through copies."""

    def __init__(self, list_files: Lister, cache: Cache) -> None:
        self._list_files = list_files
        self._cache = cache
        self._files: Dict[str, _KnownFile] = {}
        self._examined: Dict[Hashable, Examined] = {}
        self._listing_notices: List[Notice] = []
        self.version = 0  # rises with each change

    @property
    def has_evidence(self) -> bool:
        sources = (source for known in self._files.copy().values() for source in known.found.sources)
        if any(source.is_model for source in sources):
            return True
        return any(examined.items for examined in self._examined.copy().values())

    def contents(self) -> Contents:
        found = [known.found for _, known in sorted(self._files.copy().items())]
        sources = [source for each in found for source in each.sources]
        notices = [notice for each in found for notice in each.notices]
        return Contents(sources, self._examined.copy(), [*self._listing_notices, *notices])

    def refresh(self, on_found: Callable[[], None] = lambda: None) -> None:
        listed = list(self._list_files())
        self._note_listing([entry for entry in listed if isinstance(entry, Notice)])
        present = _with_companions([entry for entry in listed if isinstance(entry, File)])
        for name in self._files.keys() - {file.name for file, _ in present}:
            del self._files[name]
            self.version += 1
        for file, companions in present:
            known = self._files.get(file.name)
            if known is None or (known.visit.file, known.visit.companions) != (file, companions):
                earlier_scan = known.found.scan if known else None
                self._visit(Visit(file, companions, earlier_scan, _FIRST_PASS_CHUNKS))
                on_found()
        self._examine_all()
        for visit, found in list(self._files.values()):
            if found.scan and not found.scan.is_complete:
                self._visit(visit._replace(earlier_scan=found.scan, max_chunks=None))
                on_found()
        self._examine_all()

    def _note_listing(self, notices: List[Notice]) -> None:
        if notices != self._listing_notices:
            self._listing_notices = notices
            self.version += 1

    def _visit(self, visit: Visit) -> None:
        try:
            found = discover(visit)
        except Exception as error:
            found = Found(notices=[failure_notice(visit.file, error)])
        self._files[visit.file.name] = _KnownFile(visit, found)
        self.version += 1

    def _examine_all(self) -> None:
        sources = self.contents().sources
        for key in self._examined.keys() - {source.key for source in sources}:
            del self._examined[key]
            self.version += 1
        for source in sorted(sources, key=lambda source: not source.is_model):
            if source.key not in self._examined:
                self._examined[source.key] = examine(source, self._cache)
                self.version += 1


def _with_companions(listed: Sequence[File]) -> List[Tuple[File, Tuple[File, ...]]]:
    """A SavedModel's assets and variables are parts of it, not files to identify."""
    saved_models = {posixpath.dirname(file.name) for file in listed if assets.is_saved_model(file.name)}
    companions: Dict[str, List[File]] = defaultdict(list)
    others = []
    for file in listed:
        owner, folder = posixpath.split(posixpath.dirname(file.name))
        if folder in assets.FOLDERS and owner in saved_models:
            companions[owner].append(file)
        else:
            others.append(file)
    return [(file, tuple(companions.get(posixpath.dirname(file.name), ()))) for file in others]
