"""Any scheme that fsspec has, such as `gs://`."""

from __future__ import annotations

import contextlib
import posixpath
import re
import shutil
from typing import Any, BinaryIO, Dict, Iterator

import fsspec

from tftrt_board.readers.stores.store import CHUNK_BYTES, Entry, partial_beside

# Each file system has its own names for what changes with a file's content.
_MARKS_A_CHANGE = re.compile(r"(?i)etag|md5|sha|crc|hash|checksum|generation|mtime|modif|updated|creat")


def _entry(path: str, facts: Dict[str, Any]) -> Entry:
    size = int(facts["size"] or 0)
    marks = sorted((key, str(value)) for key, value in facts.items() if _MARKS_A_CHANGE.search(key))
    return Entry(path, size, (size, *marks))


class FsspecStore:
    def __init__(self, path: str) -> None:
        """Raises ImportError if fsspec lacks the scheme."""
        scheme = path.partition("://")[0]
        if not set(scheme.split("::")) <= {*fsspec.available_protocols(), *fsspec.registry}:
            raise ImportError("fsspec does not know this scheme")
        self._system = fsspec.core.url_to_fs(path)[0]

    def _inner(self, path: str) -> str:
        return str(fsspec.core.url_to_fs(path)[1])

    def _forget_listings(self) -> None:
        """By default they are kept for good, and some file systems' `invalidate_cache` does nothing."""
        self._system.invalidate_cache()
        self._system.dircache.clear()

    def is_folder(self, path: str) -> bool:
        self._forget_listings()
        try:
            return bool(self._system.info(self._inner(path))["type"] == "directory")
        except FileNotFoundError:  # `isdir` would hide every other error too
            return False

    def stat(self, path: str) -> Entry:
        self._forget_listings()
        return _entry(path, self._system.info(self._inner(path)))

    def walk(self, root: str) -> Iterator[Entry]:
        """Not by `find`, which passes in silence over a folder that it cannot list."""
        self._forget_listings()
        folders = [(root, self._inner(root + "/"))]
        while folders:
            url, inner = folders.pop()
            try:
                listing = self._system.ls(inner, detail=True)
            except FileNotFoundError:  # deleted since its parent was listed
                continue
            for facts in sorted(listing, key=lambda facts: str(facts["name"])):
                if facts["name"].strip("/") == inner.strip("/"):  # a console's mark for the folder itself
                    continue
                child = f"{url}/{posixpath.basename(facts['name'].rstrip('/'))}"
                if facts["type"] == "directory":
                    folders.append((child, facts["name"]))
                elif facts["type"] in ("file", "link"):
                    yield _entry(child, facts)

    def read_head(self, path: str, size: int) -> bytes:
        return bytes(self._system.cat_file(self._inner(path), start=0, end=size))

    def download(self, path: str, copy: BinaryIO) -> None:
        with self._system.open(self._inner(path), "rb") as file:
            shutil.copyfileobj(file, copy, CHUNK_BYTES)

    def write(self, path: str, content: bytes) -> None:
        target = self._inner(path)
        if self._system.async_impl:  # an object store, where an upload appears whole
            self._system.pipe_file(target, content)
            return
        partial = self._inner(partial_beside(path))
        self._system.makedirs(posixpath.dirname(target), exist_ok=True)
        try:
            self._system.pipe_file(partial, content)
            self._system.mv(partial, target)
        except BaseException:
            with contextlib.suppress(Exception):
                self._system.rm(partial)
            raise
