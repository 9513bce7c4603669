"""Lists and opens files, local or remote."""

from __future__ import annotations

import io
import os
import re
import stat
from dataclasses import dataclass, field
from operator import attrgetter
from typing import BinaryIO, Callable, Hashable, Iterator, List, NamedTuple, Optional, Set, Union

from tftrt_board.model.errors import InputError, Notice, error_text
from tftrt_board.readers import remote
from tftrt_board.readers.remote import is_remote
from tftrt_board.readers.stores.store import PARTIAL_SUFFIX

# Tool folders that can hold a great many files, and none of ours.
_SKIPPED_FOLDERS = frozenset({".git", ".ipynb_checkpoints", "__MACOSX", "__pycache__", "node_modules"})
LINK_LOOP = "is a symbolic link to a folder above it (a loop), and is not followed"
_FOLDERS_OWN_FILE = re.compile(r"(?i)^saved_model\.pb|tfevents")  # whose run is named after the folder
LFS_POINTER = "is a Git LFS pointer, not the file itself; run `git lfs pull`"


@dataclass(unsafe_hash=True)  # it never changes, but a frozen one takes three times as long to make
class File:
    path: str
    name: str  # relative to the logdir, with forward slashes
    size: int
    stamp: Hashable  # changes when the content does
    # For a file that has no real path.
    fetch: Optional[Callable[[], bytes]] = field(default=None, compare=False, repr=False)

    @property
    def real_path(self) -> str:
        return os.path.realpath(self.path)

    def open(self) -> BinaryIO:
        """A seekable stream."""
        if self.fetch:
            return io.BytesIO(self.fetch())
        return remote.open_file(self.path) if is_remote(self.path) else open(self.path, "rb")

    def open_head(self, size: int) -> BinaryIO:
        """Enough to tell what the file is, which for a remote one is only the first `size` bytes."""
        if not is_remote(self.path):
            return self.open()
        return io.BytesIO(remote.read_head(self.path, size) if self.size else b"")


def is_lfs_pointer(head: bytes) -> bool:
    return head.startswith(b"version https://git-lfs")


def is_folder(path: str) -> bool:
    return remote.is_folder(path) if is_remote(path) else os.path.isdir(path)


def stat_file(path: str, name: str) -> File:
    if is_remote(path):
        entry = remote.stat(path)
        return File(path, name, entry.size, entry.stamp)
    return _local_file(path, name)


def _local_file(path: str, name: str) -> File:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise InputError("not a regular file")
    return File(path, name, status.st_size, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def name_of_folder(path: str) -> str:
    """Of the folder at `path`, or of the one that holds the file there. It asks no remote store."""
    if is_remote(path):
        *_, around, last = path.rstrip("/").split("/")
        return around if _FOLDERS_OWN_FILE.search(last) else last
    whole = os.path.abspath(os.path.expanduser(path))
    return _printable(os.path.basename(os.path.dirname(whole) if os.path.isfile(whole) else whole)) or whole


def join(folder: str, name: str) -> str:
    return f"{folder.rstrip('/')}/{name}" if folder else name


def walk(root: str, prefix: str = "") -> Iterator[Union[File, Notice]]:
    """Every file under `root`, or `root` itself if it is one, and a notice for what cannot be listed."""
    root = os.path.expanduser(root)
    try:
        if not is_folder(root):
            yield stat_file(root, join(prefix, os.path.basename(root)))
        elif is_remote(root):
            yield from _walk_remote(root, prefix)
        else:
            yield from _walk_local(root, prefix)
    except FileNotFoundError as error:
        yield Notice(root, error_text(error))
    except (InputError, OSError) as error:
        yield Notice(root, f"cannot be listed: {error_text(error)}")


def _is_passed_over(name: str) -> bool:
    return name in _SKIPPED_FOLDERS or name.endswith(PARTIAL_SUFFIX) or name.startswith("._")


def _walk_remote(root: str, prefix: str) -> Iterator[File]:
    root = root.rstrip("/")
    for path, size, stamp in remote.walk(root):
        relative = path[len(root) + 1 :]
        if not any(map(_is_passed_over, relative.split("/"))):
            yield File(path, join(prefix, relative), size, stamp)


class _Folder(NamedTuple):
    path: str
    name: str
    real_path: str


def _walk_local(root: str, prefix: str) -> Iterator[Union[File, Notice]]:
    # Links are followed last, so that a folder reached both ways is known by its real name.
    folders = [_Folder(root, prefix, os.path.realpath(root))]
    links: List[_Folder] = []
    seen: Set[str] = set()
    while folders or links:
        path, name, real = (folders or links).pop()
        if real in seen:
            if os.path.join(os.path.realpath(os.path.dirname(path)), "").startswith(os.path.join(real, "")):
                yield Notice(name, LINK_LOOP)
            continue
        seen.add(real)
        try:
            entries = sorted(os.scandir(path), key=attrgetter("name"))
        except OSError as error:
            yield Notice(name or root, f"cannot be listed: {error_text(error)}")
            continue
        if any(entry.name == "pyvenv.cfg" for entry in entries):  # TensorFlow's own test models are not runs
            continue
        start = join(name, "")
        for entry in entries:
            if _is_passed_over(entry.name):
                continue
            child = start + _printable(entry.name)
            try:
                if not entry.is_dir():
                    yield _local_file(entry.path, child)
                elif entry.is_symlink():
                    links.append(_Folder(entry.path, child, os.path.realpath(entry.path)))
                else:
                    folders.append(_Folder(entry.path, child, os.path.join(real, entry.name)))
            except InputError:
                continue  # a pipe or a socket
            except OSError as error:
                yield Notice(child, f"cannot be opened: {error_text(error)}")


def _printable(name: str) -> str:
    return name if name.isascii() else os.fsencode(name).decode(errors="replace")
