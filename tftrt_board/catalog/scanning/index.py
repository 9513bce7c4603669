"""Keeps up with the files under some roots, reading only what has changed."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from typing import (
    Callable,
    Dict,
    Iterable,
    List,
    Mapping,
    NamedTuple,
    Optional,
    Sequence,
    Tuple,
    Union,
)

from tftrt_board.catalog.cache import Cache
from tftrt_board.catalog.contents.examine import Examined, examine, failure_notice
from tftrt_board.catalog.contents.file_kinds import Found, Visit, discover
from tftrt_board.catalog.contents.items import Item
from tftrt_board.catalog.contents.presence import Glance, glance_at
from tftrt_board.catalog.contents.sources import Source
from tftrt_board.catalog.scanning.inventory import Inventory
from tftrt_board.catalog.scanning.known_file import KnownFile
from tftrt_board.model.errors import Notice
from tftrt_board.readers import assets
from tftrt_board.readers.files import File

Lister = Callable[[], Iterable[Union[File, Notice]]]

# Writers log a graph first, so every file's start is read before any file's bulk.
_FIRST_PASS_CHUNKS = 16
# A name decides only which files are looked at first.
_NAMED_LIKE_A_MODEL = re.compile(r"\.(pb|pbtxt|meta)$|tfevents")
_CHECKPOINT = "variables/variables.index"
_MISSING_GRAPH = "is missing or not yet written, though the SavedModel's variables are there"


class Contents(NamedTuple):
    """A copy of what an index holds at one moment."""

    sources: Sequence[Source]  # in the order of their files' names
    examined: Mapping[Source, Examined]
    file_notices: Sequence[Notice]

    @property
    def items(self) -> List[Item]:
        read = (self.examined[source] for source in self.sources if source in self.examined)
        return [item for examined in read for item in examined.items]

    @property
    def unread_models(self) -> List[Source]:
        return [source for source in self.sources if source.is_model and source not in self.examined]

    @property
    def notices(self) -> List[Notice]:
        of_sources = (notice for examined in self.examined.values() for notice in examined.notices)
        return sorted({*self.file_notices, *of_sources})

    def including(self, source: Source, examined: Examined) -> Contents:
        return self._replace(examined={**self.examined, source: examined})


class Index:
    """Only `refresh` writes, and one thread calls that. Other threads read through copies."""

    def __init__(self, list_files: Lister, cache: Cache, on_tftrt: Callable[[], None] = lambda: None) -> None:
        self._list_files = list_files
        self._cache = cache
        self._on_tftrt = on_tftrt
        self._files: Dict[str, KnownFile] = {}
        # Small subsets of `_files`, so that unrelated files need not be gone through.
        self._listed: Dict[str, KnownFile] = {}
        self._unread: Dict[str, KnownFile] = {}
        self._with_tftrt: Dict[str, KnownFile] = {}
        self._listing_notices: List[Notice] = []
        self._wanted: List[Source] = []  # the most wanted last
        self.version = 0  # rises with each change to the contents

    @property
    def has_tftrt(self) -> bool:
        return bool(self._with_tftrt)

    @property
    def has_unread(self) -> bool:
        return bool(self._unread)

    @property
    def has_unread_suspect(self) -> bool:
        """Whether an unread model may be a conversion, which only reading it can tell."""
        unclear = (known for known in self._unread.copy().values() if known.glance is Glance.UNCLEAR)
        return any(source.is_model for known in unclear for source in known.unread)

    def contents(self) -> Contents:
        files = [known for _, known in sorted(self._listed.copy().items())]
        return Contents(
            [source for known in files for source in known.found.sources],
            {source: examined for known in files for source, examined in known.examined.items()},
            [*self._listing_notices, *(notice for known in files for notice in known.found.notices)],
        )

    def inventory(self) -> Inventory:
        return Inventory(list(self._files.copy().values()), self._listing_notices)

    def read_first(self, sources: Sequence[Source]) -> None:
        self._wanted = list(reversed(sources))

    def refresh(self, reads_all: Callable[[], bool]) -> None:
        """Takes in changed files. Until `reads_all()` is true, reads only enough to find any TF-TRT."""
        likely: List[Visit] = []
        others: List[Visit] = []
        for visit in self._changes():
            (likely if _NAMED_LIKE_A_MODEL.search(visit.file.name) else others).append(visit)
        for visits in (likely, others):
            for visit in visits:
                self._visit(visit)
            self._read(reads_all)
        for known in list(self._files.values()):
            scan = known.found.scan
            if scan and not scan.is_complete:
                self._visit(known.visit._replace(earlier_scan=scan, max_chunks=None))
        self._read(reads_all)

    def _changes(self) -> List[Visit]:
        """Forgets the files that are gone, and gives those that are new or have changed."""
        listed = list(self._list_files())
        present, companions = _apart_from_companions([entry for entry in listed if isinstance(entry, File)])
        notices = [*(entry for entry in listed if isinstance(entry, Notice)), *_missing_graphs(present)]
        if notices != self._listing_notices:
            self._listing_notices = notices
            self.version += 1
        for name in self._files.keys() - present.keys():
            self._store(name, None)
        visits = []
        for name, file in present.items():
            known, its_companions = self._files.get(name), companions.get(name, ())
            if (
                known is None
                or known.visit.file.stamp != file.stamp
                or known.visit.companions != its_companions
            ):
                earlier_scan = known.found.scan if known else None
                visits.append(Visit(file, its_companions, earlier_scan, _FIRST_PASS_CHUNKS))
        return visits

    def _store(self, name: str, known: Optional[KnownFile]) -> None:
        earlier, contribution = self._listed.get(name), known.contribution if known else []
        had_tftrt = self.has_tftrt
        for files, belongs in (
            (self._files, True),
            (self._listed, contribution),
            (self._unread, known and known.unread),
            (self._with_tftrt, known and known.shows_tftrt),
        ):
            if known and belongs:
                files[name] = known
            else:
                files.pop(name, None)
        if contribution != (earlier.contribution if earlier else []):
            self.version += 1
        if self.has_tftrt and not had_tftrt:
            self._on_tftrt()

    def _visit(self, visit: Visit) -> None:
        try:
            found = discover(visit)
        except Exception as error:
            found = Found(notices=[failure_notice(visit.file, error)])
        earlier = self._files.get(visit.file.name)
        self._store(visit.file.name, earlier.updated(visit, found) if earlier else KnownFile(visit, found))

    def _read(self, reads_all: Callable[[], bool]) -> None:
        def is_settled() -> bool:
            return self.has_tftrt or reads_all()

        for name, known in list(self._unread.items()):
            if known.glance is None and not is_settled():
                self._store(name, known._replace(glance=glance_at(known.visit.file, known.found)))
        unread = [source for known in self._unread.values() for source in known.unread]
        for source in sorted(unread, key=_place_in_the_list):
            while wanted := self._wanted:  # another thread may replace the list
                self._examine(wanted.pop())
            is_unclear = self._files[source.file.name].glance is Glance.UNCLEAR
            if reads_all() or (is_unclear and not self.has_tftrt):
                self._examine(source)

    def _examine(self, source: Source) -> None:
        known = self._unread.get(source.file.name)
        if known and source in known.unread:
            examined = {**known.examined, source: examine(source, self._cache)}
            self._store(source.file.name, known._replace(examined=examined))


def _place_in_the_list(source: Source) -> Tuple[bool, List[str]]:
    return not source.is_model, source.name.split("/")


def _apart_from_companions(listed: Sequence[File]) -> Tuple[Dict[str, File], Dict[str, Tuple[File, ...]]]:
    """The files to identify, and each SavedModel's assets and variables. Both are keyed by file name."""
    present = {file.name: file for file in listed}
    by_folder: Dict[str, List[File]] = defaultdict(list)
    for file in listed:
        by_folder[file.name.rpartition("/")[0]].append(file)
    companions = {}
    suspects = [name for name in present if name.lower().endswith(assets.SAVED_MODEL_NAMES)]  # for speed
    for model in filter(assets.is_saved_model, suspects):
        folders = (posixpath.join(posixpath.dirname(model), each) for each in assets.FOLDERS)
        companions[model] = tuple(file for folder in folders for file in by_folder.get(folder, ()))
        for file in companions[model]:
            present.pop(file.name, None)
    return present, companions


def _missing_graphs(left_over: Iterable[str]) -> List[Notice]:
    """A notice for each SavedModel's checkpoint that has no saved_model.pb beside its folder."""
    return [
        Notice(name[: -len(_CHECKPOINT)] + assets.SAVED_MODEL_NAMES[0], _MISSING_GRAPH)
        for name in left_over
        if name.endswith(_CHECKPOINT) and f"/{name}".endswith(f"/{_CHECKPOINT}")
    ]
