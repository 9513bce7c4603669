"""What each library must do. Paths are whole URLs."""

from __future__ import annotations

import uuid
from typing import BinaryIO, Hashable, Iterator, NamedTuple, Protocol

PARTIAL_SUFFIX = ".tftrt-partial"
CHUNK_BYTES = 16 << 20


class Entry(NamedTuple):
    path: str
    size: int
    stamp: Hashable  # changes when the content does


class Store(Protocol):
    def is_folder(self, path: str) -> bool: ...

    def stat(self, path: str) -> Entry: ...

    def walk(self, root: str) -> Iterator[Entry]: ...

    def read_head(self, path: str, size: int) -> bytes: ...

    def download(self, path: str, copy: BinaryIO) -> None: ...

    def write(self, path: str, content: bytes) -> None: ...


def partial_beside(path: str) -> str:
    """A name that no reader looks at."""
    return f"{path.rpartition('/')[0]}/{uuid.uuid4().hex}{PARTIAL_SUFFIX}"
