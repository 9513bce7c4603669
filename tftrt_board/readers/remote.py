"""Lists, reads and writes files that have a URL. A store's library is imported on first use."""

from __future__ import annotations

import contextlib
import errno
import os
import tempfile
from typing import BinaryIO, Iterator, cast

from tftrt_board.model.errors import error_text
from tftrt_board.readers.stores import Entry, Store, store_for


def is_remote(path: str) -> bool:
    return "://" in path


@contextlib.contextmanager
def _store(path: str) -> Iterator[Store]:
    """Each library raises its own kinds of error. They leave here as OSError."""
    try:
        yield store_for(path)
    except FileNotFoundError as error:  # fsspec's has only the path for a message
        raise FileNotFoundError(errno.ENOENT, error.strerror or os.strerror(errno.ENOENT)) from error
    except OSError:
        raise
    except Exception as error:
        raise OSError(error_text(error)) from error


def is_folder(path: str) -> bool:
    with _store(path) as store:
        return store.is_folder(path)


def stat(path: str) -> Entry:
    with _store(path) as store:
        return store.stat(path)


def walk(root: str) -> Iterator[Entry]:
    """Every file under a folder, as it is now."""
    with _store(root) as store:
        yield from store.walk(root.rstrip("/"))


def open_file(path: str) -> BinaryIO:
    """A seekable stream."""
    with contextlib.ExitStack() as on_failure, _store(path) as store:
        copy = cast(BinaryIO, on_failure.enter_context(tempfile.TemporaryFile()))
        store.download(path, copy)
        copy.seek(0)
        on_failure.pop_all()
        return copy


def read_head(path: str, size: int) -> bytes:
    with _store(path) as store:
        return store.read_head(path, size)


def write(path: str, content: bytes) -> None:
    """The file appears whole or not at all."""
    with _store(path) as store:
        store.write(path, content)
