"""The schemes that TensorFlow has built in or has been given, such as `gs://` and `hdfs://`."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
from typing import BinaryIO, Iterator

import tensorflow as tf

from tftrt_board.readers.stores.store import CHUNK_BYTES, Entry, partial_beside


def has_scheme(path: str) -> bool:
    list_schemes = getattr(tf.io.gfile, "get_registered_schemes", None)  # before 2.6, all were built in
    return list_schemes is None or path.partition("://")[0] in list_schemes()


class TensorFlowStore:
    def is_folder(self, path: str) -> bool:
        return bool(tf.io.gfile.isdir(path))

    def stat(self, path: str) -> Entry:
        try:
            facts = tf.io.gfile.stat(path)
        except tf.errors.NotFoundError as error:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT)) from error
        return Entry(path, facts.length, (facts.length, facts.mtime_nsec))

    def walk(self, root: str) -> Iterator[Entry]:
        for folder, _, names in tf.io.gfile.walk(root):
            for name in sorted(filter(None, names)):
                with contextlib.suppress(FileNotFoundError):  # deleted since it was listed
                    yield self.stat(f"{folder.rstrip('/')}/{name}")

    def read_head(self, path: str, size: int) -> bytes:
        with tf.io.gfile.GFile(path, "rb") as file:
            return bytes(file.read(size))

    def download(self, path: str, copy: BinaryIO) -> None:
        with tf.io.gfile.GFile(path, "rb") as file:
            shutil.copyfileobj(file, copy, CHUNK_BYTES)

    def write(self, path: str, content: bytes) -> None:
        partial = partial_beside(path)
        tf.io.gfile.makedirs(path.rpartition("/")[0])
        try:
            with tf.io.gfile.GFile(partial, "wb") as file:
                file.write(content)
            tf.io.gfile.rename(partial, path, overwrite=True)
        except BaseException:
            with contextlib.suppress(tf.errors.OpError):
                tf.io.gfile.remove(partial)
            raise
