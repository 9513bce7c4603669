"""The one way in for the tab and the command: list the runs, and open one."""

from __future__ import annotations

import os
import threading
from typing import Any, Callable, Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence, Tuple, Union

from tftrt_board.analysis.analysis import Analysis
from tftrt_board.analysis.counts import Counts
from tftrt_board.analysis.engine_layers import match_engine
from tftrt_board.catalog.assemble import assemble
from tftrt_board.catalog.cache import Cache
from tftrt_board.catalog.chosen import Chosen, Options, chosen_items, doubt_about, with_chosen_parts
from tftrt_board.catalog.examine import examine, load
from tftrt_board.catalog.index import Contents, Index, Lister
from tftrt_board.catalog.items import ExportItem, Item, LogItem, ModelItem, ProfileItem
from tftrt_board.catalog.snapshot import Snapshot, revision, take_snapshot
from tftrt_board.model.errors import InputError, Notice, own_fault
from tftrt_board.model.run import Role, Run, RunKind
from tftrt_board.readers import assets, files, remote
from tftrt_board.readers.files import File
from tftrt_board.readers.models import PathLike

CACHED_NODES = 400_000
# What the file that a command's flag names must hold.
_FLAG_ITEMS = {Role.ORIGINAL: (ModelItem,), Role.LOG: (LogItem,), Role.PROFILE: (ProfileItem, ExportItem)}
_NOTHING_READ = "holds no TensorFlow graph, TF-TRT log, profile or TensorRT layer export"


class RunEntry(NamedTuple):
    name: str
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
    ) -> None:
        """`roots` are logdirs or files, by the prefix of their runs' names.

        `given` has files that attach to the runs.
        `fallback` lists what TensorBoard itself has loaded, for a remote root that cannot be listed.
        """
        self._cache = Cache(CACHED_NODES)
        self._roots = [(os.fspath(path), prefix) for prefix, path in roots.items()]
        self._fallback = fallback
        self._index = Index(self._list_roots, self._cache)
        self._given_paths = {
            role: [os.fspath(path) for path in paths] for role, paths in (given or {}).items() if paths
        }
        self._given = {role: Index(_lister(paths), self._cache) for role, paths in self._given_paths.items()}
        self._scan_notices: List[Notice] = []
        self._snapshot_lock = threading.Lock()
        self._progress = threading.Condition()
        self._is_scanning = self._scan_is_for_listing = self._scans_again = False
        self._snapshot: Tuple[Optional[Sequence[int]], Snapshot] = (None, Snapshot())

    def _list_roots(self) -> Iterator[Union[File, Notice]]:
        is_unlisted = False
        for path, prefix in self._roots:
            for entry in _walk(path, prefix):
                is_unlisted |= isinstance(entry, Notice) and remote.is_remote(path)
                yield entry
        if is_unlisted and self._fallback:
            yield from self._fallback()

    def _start_scan(self, is_for_listing: bool) -> None:
        """Listings share a scan, or polling would never end. Any other may predate a reload's changes."""
        with self._progress:
            if not self._is_scanning:
                self._is_scanning, self._scan_is_for_listing = True, is_for_listing
                threading.Thread(target=self._run_scans, name="tftrt-scan", daemon=True).start()
            elif is_for_listing and not self._scan_is_for_listing:
                self._scan_is_for_listing = self._scans_again = True

    def _run_scans(self) -> None:
        is_due = True
        while is_due:
            try:
                for index in (self._index, *self._given.values()):
                    index.refresh(on_found=self._announce)
            except Exception as error:
                self._scan_notices = [
                    Notice("The logdir", f"was not read in full, because of {own_fault(error)}")
                ]
            else:
                self._scan_notices = []
            with self._progress:
                is_due = self._is_scanning = self._scans_again
                self._scans_again = False
                self._progress.notify_all()

    def _announce(self) -> None:
        with self._progress:
            self._progress.notify_all()

    def _wait(self, until: Callable[[], bool], timeout: Optional[float]) -> None:
        with self._progress:
            self._progress.wait_for(lambda: not self._is_scanning or until(), timeout)

    def has_runs(self, timeout: float) -> bool:
        """Whether there is anything to show, as far as can be told within `timeout` seconds."""
        self._start_scan(is_for_listing=False)
        self._wait(lambda: self._index.has_evidence, timeout)
        return self._index.has_evidence

    def listing(self, wait: Optional[float] = None) -> Listing:
        """Looks for changes, and waits up to `wait` seconds for them to be read."""
        self._start_scan(is_for_listing=True)
        self._wait(lambda: False, wait)
        pending = self._is_scanning
        snapshot = self._current()
        runs = [
            RunEntry(name, parts.kind, parts.counts, revision(parts)) for name, parts in snapshot.runs.items()
        ]
        runs += [RunEntry(name, RunKind.MODEL, None, "") for name in snapshot.unread]
        runs.sort(key=lambda run: (run.kind is not RunKind.MODEL, run.name.split("/")))
        sources = {role: list(items) for role, items in snapshot.choices.items()}
        return Listing(runs, [*self._scan_notices, *snapshot.notices], pending, sources)

    def complete_listing(self) -> Listing:
        """For a command, which was pointed at its paths: each one that gave nothing gets a notice."""
        listing = self.listing()
        notices = list(listing.notices)
        if not listing.runs and not notices:
            notices += [Notice(path, _NOTHING_READ) for path, _ in self._roots]
        for role, paths in self._given_paths.items():
            contents = self._given[role].contents()
            holds_one = any(isinstance(item, _FLAG_ITEMS[role]) for item in contents.items)
            if not holds_one and not contents.notices:
                notices.append(Notice(", ".join(paths), f"holds no {role.noun} that can be read"))
        return listing._replace(notices=notices)

    def _current(self) -> Snapshot:
        with self._snapshot_lock:
            versions = [index.version for index in (self._index, *self._given.values())]
            if self._snapshot[0] != versions:
                self._snapshot = (versions, self._snapshot_of(self._index.contents()))
            return self._snapshot[1]

    def _snapshot_of(self, contents: Contents) -> Snapshot:
        given = {role: index.contents() for role, index in self._given.items()}
        return take_snapshot(contents, given, self._cache)

    def _find(self, name: str) -> Snapshot:
        """A snapshot that has the run."""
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
        chosen_keys = frozenset(item.key for item in chosen.values() if item)
        run_key = (name, revision(snapshot.runs[name]), chosen_keys, options.run_key)

        def build() -> Analysis:
            return Analysis(self._assemble(name, snapshot, chosen, options))

        analysis = self._cache.get(run_key, build, _weight)
        change = options.change
        if change is None:
            return analysis
        return self._cache.get((run_key, change), lambda: analysis.what_if(change), _weight)

    def revision_of(self, name: str) -> Optional[str]:
        """As a listing would give it now. None for a run that is gone, or has yet to be read."""
        parts = self._current().runs.get(name)
        return revision(parts) if parts else None

    def _assemble(self, name: str, snapshot: Snapshot, chosen: Chosen, options: Options) -> Run:
        paired = snapshot.runs[name]
        model = paired.main if isinstance(paired.main, ModelItem) and paired.counts else None

        def engine_of(item: ExportItem) -> Optional[str]:
            return match_engine(item.export, self._load(model).flat.graph) if model else None

        parts = with_chosen_parts(paired, chosen, engine_of)
        run = assemble(name, parts, snapshot.names, options, self._load)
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
            loaded = load(item.source, self._cache)
        except OSError as error:
            raise changed from error
        if item.index >= len(loaded):
            raise changed
        return loaded[item.index]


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
