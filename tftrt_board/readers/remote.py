"""Lists and reads files that have a URL, through TensorBoard's file layer."""

from __future__ import annotations

import contextlib
import tempfile
from typing import Any, BinaryIO, Hashable, Iterator, NamedTuple, cast

from tftrt_board.model.errors import error_text

_CHUNK = 16 << 20


class Entry(NamedTuple):
    path: str
    size: int
    stamp: Hashable  # changes when the content does


def is_remote(path: str) -> bool:
    return "://" in path


def gfile() -> Any:
    from tensorboard.compat import tf  # slow where TensorFlow is installed, so only for remote paths

    return tf.io.gfile


@contextlib.contextmanager
def _layer() -> Iterator[Any]:
    """Each remote file system raises its own kinds of error. They leave here as OSError."""
    try:
        yield gfile()
    except OSError:
        raise
    except Exception as error:
        raise OSError(error_text(error)) from error


def is_folder(path: str) -> bool:
    with _layer() as layer:
        return bool(layer.isdir(path))


def stat(path: str) -> Entry:
    with _layer() as layer:
        size = layer.stat(path).length  # the layer gives no modification time
    return Entry(path, size, size)


def walk(root: str) -> Iterator[Entry]:
    with _layer() as layer:
        listing = list(layer.walk(root))
    for folder, _, names in listing:
        yield from (stat(f"{folder.rstrip('/')}/{name}") for name in sorted(filter(None, names)))


def open_file(path: str) -> BinaryIO:
    """A seekable stream."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it
    with _layer() as layer, layer.GFile(path, "rb") as file:  # it cannot seek
        for chunk in iter(lambda: file.read(_CHUNK), b""):
            copy.write(chunk)
    copy.seek(0)
    return cast(BinaryIO, copy)


def read_head(path: str, size: int) -> bytes:
    with _layer() as layer, layer.GFile(path, "rb") as file:
        return cast(bytes, file.read(size))
