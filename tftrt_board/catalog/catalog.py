"""The one way in for the tab and the command: list the runs, and open one."""

from __future__ import annotations

import contextlib
import os
import threading
from typing import (
    Any,
    Callable,
    Dict,
    Hashable,
    Iterator,
    List,
    Mapping,
    NamedTuple,
    Optional,
    Sequence,
    Tuple,
    TypeVar,
    Union,
    cast,
)

from tftrt_board.analysis.analysis import Analysis
from tftrt_board.analysis.counts import Counts
from tftrt_board.analysis.engine_layers import match_engine
from tftrt_board.catalog.assemble import assemble
from tftrt_board.catalog.cache import Cache
from tftrt_board.catalog.chosen import Chosen, Options, chosen_items, doubt_about, with_chosen_parts
from tftrt_board.catalog.examine import examine, load
from tftrt_board.catalog.file_kinds import why_passed_over
from tftrt_board.catalog.fit import is_near
from tftrt_board.catalog.index import Contents, Index, Lister
from tftrt_board.catalog.items import ExportItem, Item, LogItem, ModelItem, ProfileItem
from tftrt_board.catalog.nearest import Fits
from tftrt_board.catalog.scanner import Scanner, Start, in_a_thread
from tftrt_board.catalog.snapshot import Snapshot, revision, take_snapshot
from tftrt_board.model.errors import InputError, Notice
from tftrt_board.model.run import Role, Run, RunKind
from tftrt_board.readers import assets, files, remote
from tftrt_board.readers.files import File
from tftrt_board.readers.models import PathLike

_T = TypeVar("_T")

CACHED_NODES = 400_000
# What the file that a command's flag names must hold.
_FLAG_ITEMS = {Role.ORIGINAL: (ModelItem,), Role.LOG: (LogItem,), Role.PROFILE: (ProfileItem, ExportItem)}
_NOTHING_READ = "holds no TensorFlow graph, TF-TRT log, profile or TensorRT layer export"


class RunEntry(NamedTuple):
    name: str
    title: str  # what is shown for the name
    kind: RunKind  # a recorded conversion that failed is listed as a model
    counts: Optional[Counts]  # None without a graph, and until the graph has been read
    revision: str  # changes when any of the run's files does; empty until the graph has been read


class Listing(NamedTuple):
    runs: List[RunEntry]
    notices: List[Notice]
    pending: bool  # files are still being read, so ask again
    sources: Dict[Role, List[str]]  # what a run can be paired with

    def required_runs(self) -> List[RunEntry]:
        if not self.runs:
            raise InputError("\n".join(f"{notice.path}: {notice.message}" for notice in self.notices))
        return self.runs


class Catalog:
    def __init__(
        self,
        roots: Mapping[str, PathLike],
        given: Optional[Mapping[Role, Sequence[PathLike]]] = None,
        fallback: Optional[Lister] = None,
        start: Start = in_a_thread,
    ) -> None:
        """`roots` are logdirs or files, by the prefix of their runs' names.

        `given` has files that attach to the runs.
        `fallback` lists what TensorBoard itself has loaded, for a remote root that cannot be listed.
        `start` gets each scan going. Where there are no threads, it can simply call it.
        """
        self._cache = Cache(CACHED_NODES)
        self._roots = [(os.fspath(path), prefix) for prefix, path in roots.items()]
        self._root_name = files.name_of_folder(os.fspath(roots[""])) if "" in roots else "."
        self._fallback = fallback
        self._scanner = Scanner(self._scan, start)
        self._index = Index(self._list_roots, self._cache, on_tftrt=self._scanner.announce)
        self._given_paths = {
            role: [os.fspath(path) for path in paths] for role, paths in (given or {}).items() if paths
        }
        self._given = {role: Index(_lister(paths), self._cache) for role, paths in self._given_paths.items()}
        self._was_listed = False  # until then, scans read only what `has_tftrt` needs
        self._fits = Fits()
        self._remembered: Dict[Hashable, Tuple[Hashable, Any]] = {}
        self._snapshot_lock = threading.Lock()
        self._snapshot: Tuple[Optional[Sequence[int]], Snapshot] = (None, Snapshot())

    def _list_roots(self) -> Iterator[Union[File, Notice]]:
        is_unlisted = False
        for path, prefix in self._roots:
            for entry in _walk(path, prefix):
                is_unlisted |= isinstance(entry, Notice) and remote.is_remote(path)
                yield entry
        if is_unlisted and self._fallback:
            yield from self._fallback()

    def _scan(self) -> None:
        for index in (self._index, *self._given.values()):
            index.refresh(reads_all=lambda: self._was_listed)
        with contextlib.suppress(InputError):  # a file changed meanwhile, and the next scan will see it
            self._current()

    def has_tftrt(self, timeout: Optional[float]) -> bool:
        """Whether a conversion was tried, or TensorRT's own files are there. This reads little.

        If `timeout` seconds are too few to tell, a model that may be a conversion counts as one.
        """
        self._scanner.request(is_for_listing=False)
        is_pending = self._scanner.wait(timeout, until=lambda: self._index.has_tftrt)
        if self._index.has_tftrt or (is_pending and self._index.has_unread_suspect):
            return True
        # A conversion that left no trace is known only by its original.
        return any(parts.original for parts in self._snapshot[1].runs.values())

    def listing(self, wait: Optional[float] = None, in_view: Sequence[str] = ()) -> Listing:
        """Looks for changes, and waits up to `wait` seconds for them to be read, the runs in view first."""
        unread = self._snapshot[1].unread
        self._index.read_first([unread[name] for name in in_view if name in unread])
        self._was_listed = True
        self._scanner.request(is_for_listing=True)
        pending = self._scanner.wait(wait)
        snapshot = self._current()
        runs = [
            RunEntry(name, self._title(name), parts.kind, parts.counts, revision(parts))
            for name, parts in snapshot.runs.items()
        ]
        runs += [RunEntry(name, self._title(name), RunKind.MODEL, None, "") for name in snapshot.unread]
        runs.sort(key=lambda run: (run.kind is not RunKind.MODEL, run.name.split("/")))
        sources = {role: list(items) for role, items in snapshot.choices.items()}
        return Listing(runs, [*self._scanner.notices, *snapshot.notices], pending, sources)

    def _title(self, name: str) -> str:
        """A run at the root is named ".", or ". (2)", and goes by its folder's name."""
        return self._root_name + name[1:] if name == "." or name.startswith(". (") else name

    def complete_listing(self) -> Listing:
        """For a command, which was pointed at its paths: each one that gave nothing gets a notice."""
        listing = self.listing()
        notices = list(listing.notices)
        if not listing.runs and not notices:
            notices += [Notice(path, why_passed_over(path) or _NOTHING_READ) for path, _ in self._roots]
        for role, paths in self._given_paths.items():
            contents = self._given[role].contents()
            holds_one = any(isinstance(item, _FLAG_ITEMS[role]) for item in contents.items)
            if not holds_one and not contents.notices:
                unread = f"holds no {role.noun} that can be read"
                notices += [Notice(path, why_passed_over(path) or unread) for path in paths]
        return listing._replace(notices=notices)

    def _current(self) -> Snapshot:
        with self._snapshot_lock:
            versions = [index.version for index in (self._index, *self._given.values())]
            if self._snapshot[0] != versions:
                self._snapshot = (versions, self._snapshot_of(self._index.contents()))
            return self._snapshot[1]

    def _snapshot_of(self, contents: Contents) -> Snapshot:
        given = {role: index.contents() for role, index in self._given.items()}
        return take_snapshot(contents, given, self._fits, self._export_fit)

    def _export_fit(self, item: ExportItem, model: ModelItem) -> float:
        return float(is_near(item, model) and self._engine_of(item, model) is not None)

    def _engine_of(self, item: ExportItem, model: ModelItem) -> Optional[str]:
        return match_engine(item.export, self._load(model).flat.graph)

    def _find(self, name: str) -> Snapshot:
        """A snapshot that has the run."""
        if not self._was_listed:
            self.listing()
        snapshot = self._current()
        if name in snapshot.unread:  # read it ahead of the scan, which takes over the result in its turn
            source = snapshot.unread[name]
            examined = examine(source, self._cache)
            snapshot = self._snapshot_of(self._index.contents().including(source, examined))
        if name not in snapshot.runs:
            self.listing()
            snapshot = self._current()
        if name not in snapshot.runs:
            raise InputError(f"there is no run named {name!r}")
        return snapshot

    def open(self, name: str, options: Optional[Options] = None) -> Analysis:
        options = options or Options()
        snapshot = self._find(name)
        chosen = chosen_items(options.pairings, snapshot.choices)
        run_key = _run_key(name, snapshot, options)

        def build() -> Analysis:
            return Analysis(self._assemble(name, snapshot, chosen, options))

        analysis = self._cache.get(run_key, build, _weight)
        change = options.change
        if change is None:
            return analysis
        return self._cache.get((run_key, change), lambda: analysis.what_if(change), _weight)

    def remembered(self, name: str, options: Optional[Options], work: Callable[[Analysis, str], _T]) -> _T:
        """A small result about a real run, which outlasts the run's place in the cache."""
        run_key = _run_key(name, self._find(name), options or Options())
        known_key, result = self._remembered.get((name, work), (None, None))
        if known_key != run_key:
            result = work(self.open(name, options), name)
            self._remembered[name, work] = (run_key, result)
        return cast(_T, result)

    def revision_of(self, name: str) -> Optional[str]:
        """As a listing would give it now. None for a run that is gone, or has yet to be read."""
        parts = self._current().runs.get(name)
        return revision(parts) if parts else None

    def _assemble(self, name: str, snapshot: Snapshot, chosen: Chosen, options: Options) -> Run:
        paired = snapshot.runs[name]
        model = paired.main if isinstance(paired.main, ModelItem) and paired.counts else None

        def engine_of(item: ExportItem) -> Optional[str]:
            return self._engine_of(item, model) if model else None

        parts = with_chosen_parts(paired, chosen, engine_of)
        run = assemble(name, parts, snapshot.names, options, self._load)
        run.title = self._title(name)
        doubts = {
            snapshot.names[item]: doubt_about(item, model, engine_of)
            for item in chosen.values()
            if item and model
        }
        run.pairings = [pairing._replace(doubt=doubts.get(pairing.source)) for pairing in run.pairings]
        return run

    def _load(self, item: Item) -> Any:
        changed = InputError(f"{item.source.file.name} has changed or gone; reload")
        try:
            loaded = examine(item.source, self._cache).kept or load(item.source, self._cache)
        except OSError as error:
            raise changed from error
        if item.index >= len(loaded):
            raise changed
        return loaded[item.index]


def _run_key(name: str, snapshot: Snapshot, options: Options) -> Hashable:
    chosen = chosen_items(options.pairings, snapshot.choices)
    chosen_keys = frozenset(item.key for item in chosen.values() if item)
    return name, revision(snapshot.runs[name]), chosen_keys, options.run_key


def _weight(analysis: Analysis) -> int:
    graphs = filter(None, (analysis.run.graph, analysis.run.original))
    return 1000 + 2 * sum(len(graph.ops) for graph in graphs)  # its views weigh as much again


def _walk(path: str, prefix: str) -> Iterator[Union[File, Notice]]:
    yield from files.walk(path, prefix)
    yield from assets.companions_of(path, prefix)


def _lister(paths: Sequence[str]) -> Lister:
    def list_files() -> Iterator[Union[File, Notice]]:
        for path in paths:
            yield from _walk(path, path.rstrip("/") if files.is_folder(path) else os.path.dirname(path))

    return list_files


def load_run(path: PathLike, original: Optional[PathLike] = None, log: Optional[PathLike] = None) -> Analysis:
    """The first run in `path`."""
    given = {Role.ORIGINAL: [original] if original else [], Role.LOG: [log] if log else []}
    catalog = Catalog({"": path}, given)
    return catalog.open(catalog.complete_listing().required_runs()[0].name)
