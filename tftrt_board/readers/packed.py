"""Gzipped files, which are read, and archives, which are only recognised."""

from __future__ import annotations

import contextlib
import gzip
import zlib
from typing import IO, BinaryIO, Iterator, NamedTuple, Optional, cast

from tftrt_board.model.errors import InputError

_GZIP_ERRORS = (EOFError, zlib.error, gzip.BadGzipFile)
_HEAD_BYTES = 64 << 10
_STEP = 1 << 16
_TAR_MARK, _TAR_MARK_OFFSET = b"ustar", 257
_ARCHIVES = {
    b"PK\x03\x04": "a zip archive",
    b"PK\x05\x06": "a zip archive",
    b"7z\xbc\xaf\x27\x1c": "a 7z archive",
    b"Rar!\x1a\x07": "a RAR archive",
    b"\xfd7zXZ\0": "packed with xz",
    b"\x28\xb5\x2f\xfd": "packed with zstd",
    **{b"BZh%d1AY&SY" % level: "packed with bzip2" for level in range(1, 10)},
}


class Extent(NamedTuple):
    size: int
    is_damaged: bool = False  # after that many bytes


def is_gzip(head: bytes) -> bool:
    return head.startswith(b"\x1f\x8b")


def unpacked_head(head: bytes) -> bytes:
    """The start of what a file holds, gzipped or not. Empty if it does not unpack."""
    if not is_gzip(head):
        return head
    try:
        return zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(head, _HEAD_BYTES)
    except zlib.error:
        return b""


@contextlib.contextmanager
def unpacking(stream: IO[bytes]) -> Iterator[BinaryIO]:
    stream.seek(0)
    try:
        with gzip.GzipFile(fileobj=stream, mode="rb") as unpacked:
            yield cast(BinaryIO, unpacked)
    except _GZIP_ERRORS as error:
        raise InputError(f"the gzip data is cut short or damaged: {error}") from error


def unpacked_extent(stream: BinaryIO, limit: int) -> Extent:
    """Measures the unpacked data without keeping it, and stops just past `limit`."""
    stream.seek(0)
    size = 0
    try:
        with gzip.GzipFile(fileobj=stream, mode="rb") as unpacked:
            while size <= limit and (piece := unpacked.read1(_STEP)):
                size += len(piece)
    except _GZIP_ERRORS:
        return Extent(size, is_damaged=True)
    return Extent(size)


def archive_kind(head: bytes) -> Optional[str]:
    """Such as "a zip archive", for a sentence. None if the file is no archive."""
    if unpacked_head(head).startswith(_TAR_MARK, _TAR_MARK_OFFSET):
        return "a tar archive"
    return next((kind for mark, kind in _ARCHIVES.items() if head.startswith(mark)), None)
