"""The one way in for the tab and the command: list the runs, and open one."""

from __future__ import annotations

import contextlib
import os
import posixpath
import re
import threading
from functools import partial
from pathlib import PurePath
from typing import (
    Callable,
    Collection,
    Iterable,
    Iterator,
    List,
    Mapping,
    Optional,
    Sequence,
    Tuple,
    TypeVar,
)

from tftrt_board.advice.analysis import Analysis
from tftrt_board.catalog.cache import Cache
from tftrt_board.catalog.contents.examine import examine
from tftrt_board.catalog.contents.file_kinds import why_passed_over
from tftrt_board.catalog.contents.items import ExportItem, Item, LogItem, ModelItem, ProfileItem
from tftrt_board.catalog.pairing.chosen import Options
from tftrt_board.catalog.pairing.nearest import Fits
from tftrt_board.catalog.runs.listing import Listing, RunEntry
from tftrt_board.catalog.runs.opener import Opener
from tftrt_board.catalog.runs.snapshot import Snapshot, revision, take_snapshot
from tftrt_board.catalog.scanning.index import Contents, Index, Lister
from tftrt_board.catalog.scanning.roots import list_given, list_roots
from tftrt_board.catalog.scanning.scanner import Scanner, Start, in_a_thread
from tftrt_board.model.errors import InputError, Notice
from tftrt_board.model.release import Release
from tftrt_board.model.run import Role, RunKind
from tftrt_board.readers import files
from tftrt_board.readers.models import PathLike
from tftrt_board.readers.sniff import is_named_as_a_log

_T = TypeVar("_T")

CACHED_NODES = 400_000
# What the file that a command's flag names must hold.
_FLAG_ITEMS = {Role.ORIGINAL: (ModelItem,), Role.LOG: (LogItem,), Role.PROFILE: (ProfileItem, ExportItem)}
_NUMBER = re.compile(r" \(\d+\)$")
_NOTHING_READ = "holds no TensorFlow graph, TF-TRT log, profile or TensorRT layer export"


class Catalog:
    def __init__(
        self,
        roots: Mapping[str, PathLike],
        given: Optional[Mapping[Role, Sequence[PathLike]]] = None,
        fallback: Optional[Lister] = None,
        start: Start = in_a_thread,
        has_time: Callable[[], bool] = lambda: True,
        tensorflow: Optional[Release] = None,
    ) -> None:
        """`roots` are logdirs or files, by the prefix of their runs' names.

        `given` has files that attach to the runs.
        `fallback` lists what TensorBoard itself has loaded, for a remote root that cannot be listed.
        `start` gets each scan going. Where there are no threads, it can simply call it, and end it early
        through `has_time`. The next listing then goes on from there.
        `tensorflow` is the release that will convert, unless a run's options name another.
        """
        self._cache = Cache(CACHED_NODES)
        self._roots = {prefix: os.fspath(path) for prefix, path in roots.items()}
        self._root_name = files.name_of_folder(self._roots[""]) if "" in roots else "."
        self._opener = Opener(self._cache, self._title)
        self._scanner = Scanner(self._scan, start)
        self._index = Index(partial(list_roots, self._roots, fallback), self._cache, self._scanner.announce)
        self._given_paths = {
            role: [os.fspath(path) for path in paths] for role, paths in (given or {}).items() if paths
        }
        self._given = {
            role: Index(partial(list_given, paths), self._cache) for role, paths in self._given_paths.items()
        }
        self._has_time = has_time
        self._tensorflow = tensorflow
        self._was_listed = False  # until then, scans read only what `has_tftrt` needs
        self._fits = Fits()
        self._snapshot_lock = threading.Lock()
        self._snapshot: Tuple[Optional[Sequence[int]], Snapshot] = (None, Snapshot())

    def _scan(self) -> None:
        for index in (self._index, *self._given.values()):
            index.refresh(reads_all=lambda: self._was_listed and self._has_time())
        with contextlib.suppress(InputError):  # a file changed meanwhile, and the next scan will see it
            self._current()

    def has_tftrt(self, timeout: Optional[float]) -> bool:
        """Whether a conversion was tried, or TensorRT's own files are there. Few files are read to tell.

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
        pending = self._scanner.wait(wait) or (not self._has_time() and self._index.has_unread)
        snapshot = self._current()
        runs = [self._entry(name, snapshot) for name in snapshot.runs]
        runs += [RunEntry(name, self._title(name), RunKind.MODEL, None, "") for name in snapshot.unread]
        runs.sort(key=lambda run: (run.kind is not RunKind.MODEL, run.name.split("/")))
        sources = {role: list(items) for role, items in snapshot.choices.items()}
        return Listing(runs, [*self._scanner.notices, *snapshot.notices], pending, sources)

    def _entry(self, name: str, snapshot: Snapshot) -> RunEntry:
        parts = snapshot.runs[name]
        paired = [snapshot.names[item] for _, item in parts.attached()]
        return RunEntry(
            name, self._title(name), parts.kind, parts.counts, revision(parts), parts.has_result, paired
        )

    def _title(self, name: str) -> str:
        """A run at the root is named ".", or ". (2)", and goes by its folder's name."""
        return self._root_name + name[1:] if name == "." or name.startswith(". (") else name

    def complete_listing(self) -> Listing:
        """The listing for a command: a path on its command line that gave nothing gets a notice."""
        listing = self.listing()
        notices = list(listing.notices)
        if not listing.runs and not notices:
            notices += map(_nothing_read, self._roots.values())
        for role, paths in self._given_paths.items():
            contents = self._given[role].contents()
            if not _holds_one(contents.items, role) and not contents.notices:
                unread = f"holds no {role.noun} that can be read"
                notices += [Notice(path, why_passed_over(path) or unread) for path in paths]
        return listing._replace(notices=notices)

    def passed_over(self, paths: Iterable[str]) -> List[Notice]:
        """A notice for each of these files and folders in which the last listing recognised nothing."""
        used = map(PurePath, self.evidence_paths())
        holding = {str(each) for path in used for each in (path, *path.parents)}
        return [_nothing_read(path) for path in paths if path not in holding]

    def unread(self, runs: Optional[Collection[str]] = None, with_logs: bool = False) -> List[str]:
        """The paths of possible models, and of the flags' files, that the last listing did not read whole.

        With `runs`, a file under the roots counts only if it belongs to one of these runs.
        """
        inventory = self._index.inventory()
        in_roots = [*inventory.unread_models(), *(inventory.unread_logs() if with_logs else ())]
        paths = [path for path in in_roots if runs is None or any(_is_of_run(path, run) for run in runs)]
        paths += [notice.path for notice in self._scanner.notices]
        for role, given in self._given_paths.items():
            inventory = self._given[role].inventory()
            paths += [path for path in given if not _holds_one(inventory.items_under(path), role)]
            if role is Role.ORIGINAL:
                paths += inventory.unread_models()
            elif role is Role.LOG:
                paths += inventory.unread_logs()
        return sorted(set(paths))

    def evidence_paths(self) -> Iterator[str]:
        """The files of the last listing that a command must not overwrite."""
        for index in (self._index, *self._given.values()):
            yield from index.inventory().evidence_paths()

    def _current(self) -> Snapshot:
        with self._snapshot_lock:
            versions = [index.version for index in (self._index, *self._given.values())]
            if self._snapshot[0] != versions:
                self._snapshot = (versions, self._snapshot_of(self._index.contents()))
            return self._snapshot[1]

    def _snapshot_of(self, contents: Contents) -> Snapshot:
        given = {role: index.contents() for role, index in self._given.items()}
        return take_snapshot(contents, given, self._fits, self._opener.export_fit)

    def _snapshot_with(self, name: str) -> Snapshot:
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
        return self._opener.open(name, self._snapshot_with(name), self._completed(options))

    def remembered(self, name: str, options: Optional[Options], work: Callable[[Analysis, str], _T]) -> _T:
        """The small result of `work` on a real run. It is kept even after the run has left the cache."""
        return self._opener.remembered(name, self._snapshot_with(name), self._completed(options), work)

    def _completed(self, options: Optional[Options]) -> Options:
        options = options or Options()
        return options._replace(tensorflow=options.tensorflow or self._tensorflow)

    def revision_of(self, name: str) -> Optional[str]:
        """The run's present revision. None for a run that is gone, or has yet to be read."""
        parts = self._current().runs.get(name)
        return revision(parts) if parts else None


def _nothing_read(path: str) -> Notice:
    return Notice(path, why_passed_over(path) or _NOTHING_READ)


def _holds_one(items: Iterable[Item], role: Role) -> bool:
    wanted = (item for item in items if isinstance(item, _FLAG_ITEMS[role]))
    return any(not isinstance(item, ModelItem) or item.counts for item in wanted)


def _is_of_run(path: str, run: str) -> bool:
    """A run is named after its file or its folder, and numbered if there are several."""
    name, folder = _NUMBER.sub("", run), posixpath.dirname(path)
    is_its_log = is_named_as_a_log(path) and f"{name}/".startswith(f"{folder}/".lstrip("/"))
    return is_its_log or not {run, name}.isdisjoint((path, folder or "."))


def load_run(path: PathLike, original: Optional[PathLike] = None, log: Optional[PathLike] = None) -> Analysis:
    """The first run in `path`."""
    given = {Role.ORIGINAL: [original] if original else [], Role.LOG: [log] if log else []}
    catalog = Catalog({"": path}, given)
    return catalog.open(catalog.complete_listing().required_runs()[0].name)
