"""Keeps up with the files under some roots, reading only what has changed."""

from __future__ import annotations

import contextlib
import logging
import posixpath
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Callable, Dict, Hashable, Iterable, Iterator, List, Optional, Sequence, Tuple, Union

from tftrt_board.analysis.engine_layers.trtexec import plan_notice
from tftrt_board.catalog.cache import Cache
from tftrt_board.catalog.items import Item, ModelItem, describe
from tftrt_board.catalog.sources import LoadedModel, Source, event_sources, file_source
from tftrt_board.model.errors import InputError, Notice
from tftrt_board.model.log import ConversionLog
from tftrt_board.readers import assets, events, files, sniff
from tftrt_board.readers.files import File

Lister = Callable[[], Iterable[Union[File, Notice]]]

_LOGGER = logging.getLogger(__name__)
# Writers log a graph first, so every file's start is read before any file's bulk.
_FIRST_PASS_CHUNKS = 16


@dataclass
class _FileState:
    file: File
    companions: Sequence[File]
    sources: List[Source] = field(default_factory=list)
    notices: List[Notice] = field(default_factory=list)
    scan: Optional[events.Scan] = None


class Index:
    """One thread refreshes it while others look, so its dictionaries are only read through copies."""

    def __init__(self, list_files: Lister, cache: Cache) -> None:
        self._list_files = list_files
        self._cache = cache
        self._states: Dict[str, _FileState] = {}
        self._examined: Dict[Hashable, Tuple[List[Item], List[Notice]]] = {}
        self._listing_notices: List[Notice] = []
        self.version = 0  # rises with each change

    @property
    def has_evidence(self) -> bool:
        states = list(self._states.values())
        return any(source.is_model or self.items(source) for state in states for source in state.sources)

    def sources(self) -> List[Source]:
        states = sorted(self._states.copy().values(), key=lambda state: state.file.name)
        return [source for state in states for source in state.sources]

    def items(self, source: Source) -> Optional[List[Item]]:
        """None until the source has been examined."""
        examined = self._examined.get(source.key)
        return examined and examined[0]

    def notices(self) -> List[Notice]:
        found = [notice for state in list(self._states.values()) for notice in state.notices]
        found += [notice for _, notices in list(self._examined.values()) for notice in notices]
        return sorted({*self._listing_notices, *found})

    def refresh(self, on_found: Callable[[], None] = lambda: None) -> None:
        listed = list(self._list_files())
        self._note_listing([entry for entry in listed if isinstance(entry, Notice)])
        present = _with_companions([entry for entry in listed if isinstance(entry, File)])
        for name in self._states.keys() - {file.name for file, _ in present}:
            del self._states[name]
            self.version += 1
        for file, companions in present:
            known = self._states.get(file.name)
            if known is None or (known.file, known.companions) != (file, companions):
                self._discover(
                    _FileState(file, companions), known.scan if known else None, _FIRST_PASS_CHUNKS
                )
                on_found()
        self._examine_all()
        for state in list(self._states.values()):
            if state.scan and not state.scan.is_complete:
                self._discover(_FileState(state.file, ()), state.scan, None)
                on_found()
        self._examine_all()

    def _note_listing(self, notices: List[Notice]) -> None:
        if notices != self._listing_notices:
            self._listing_notices = notices
            self.version += 1

    def _discover(self, state: _FileState, earlier: Optional[events.Scan], max_chunks: Optional[int]) -> None:
        file = state.file
        with _noting_failure(file, state.notices):
            kind = sniff.identify(file)
            if kind == "events":
                with file.open() as stream:
                    state.scan = events.scan(
                        stream, earlier, None if files.is_remote(file.path) else max_chunks
                    )
                state.sources = event_sources(file, state.scan)
                if state.scan.problem:
                    raise InputError(state.scan.problem)
            elif kind == "plan":
                state.notices.append(Notice(file.name, plan_notice(file.path), is_problem=False))
            elif kind:
                state.sources = [file_source(file, kind, state.companions)]
        self._states[file.name] = state
        self.version += 1

    def _examine_all(self) -> None:
        sources = self.sources()
        for key in self._examined.keys() - {source.key for source in sources}:
            del self._examined[key]
            self.version += 1
        for source in sorted(sources, key=lambda source: not source.is_model):
            self.examine(source)

    def examine(self, source: Source) -> None:
        if source.key in self._examined:
            return
        items: List[Item] = []
        notices: List[Notice] = []
        with _noting_failure(source.file, notices):
            items = [describe(source, index, evidence) for index, evidence in enumerate(self.load(source))]
        graphs = (item for item in items if isinstance(item, ModelItem))
        notices += [Notice(source.file.name, problem) for model in graphs for problem in model.problems]
        self._examined.setdefault(source.key, (items, notices))
        self.version += 1

    def load(self, source: Source) -> Sequence[Any]:
        return self._cache.get(source.key, source.load, _weight)


@contextlib.contextmanager
def _noting_failure(file: File, notices: List[Notice]) -> Iterator[None]:
    """One bad file must not hide the others."""
    try:
        yield
    except (InputError, OSError) as error:
        notices.append(Notice(file.name, files.describe(error)))
    except Exception as error:
        _LOGGER.debug("Cannot read %s", file.path, exc_info=True)
        notices.append(
            Notice(file.name, f"cannot be read, and may be damaged ({type(error).__name__}: {error})")
        )


def _weight(loaded: Sequence[Any]) -> int:
    weight = 100
    for evidence in loaded:
        if isinstance(evidence, LoadedModel):
            stored = filter(None, (evidence.recording.converted, evidence.recording.original))
            weight += sum(len(each.node_def) for model in stored for each in model.graph_def.library.function)
            weight += len(evidence.flat.graph.ops) if evidence.flat else 0
        elif isinstance(evidence, ConversionLog):
            weight += len(evidence.rejected) + len(evidence.runtime)
    return weight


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
