"""Keeps a command from writing onto a file that it reads, by whatever name."""

from __future__ import annotations

import os
from typing import Hashable, Iterable, Iterator, Optional, Sequence

from tftrt_board.catalog import Catalog
from tftrt_board.model.errors import InputError
from tftrt_board.readers import assets, files, remote, sniff
from tftrt_board.readers.files import File


def require_not_read(outputs: Iterable[str], inputs: Sequence[str]) -> None:
    """`inputs` are files or folders. In a folder, only evidence counts, which an earlier export is not."""
    existing = {identity: path for path in outputs if (identity := _identity(path))}
    if not existing:
        return
    for root in map(os.path.expanduser, inputs):
        for file in _files_of(root):
            output = existing.get(_identity(file.path))
            if output and (file.path == root or _is_part_of_saved_model(file) or _is_evidence(file)):
                alias = "" if output == file.path else f" (as {file.path})"
                raise InputError(f"{output} is one of the files that are read{alias}; name another output")


def _identity(path: str) -> Optional[Hashable]:
    """Equal for all the names of one file."""
    path = path[len("file://") :] if path.startswith("file://") else path
    if remote.is_remote(path):
        return path
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _files_of(root: str) -> Iterator[File]:
    yield from (entry for entry in files.walk(root) if isinstance(entry, File))
    yield from assets.companions_of(root)


def _is_part_of_saved_model(file: File) -> bool:
    owner, folder = os.path.split(os.path.dirname(file.path))
    if folder not in assets.FOLDERS:
        return sniff.is_by_product(file)
    graphs = (entry for name in assets.SAVED_MODEL_NAMES for entry in files.walk(files.join(owner, name)))
    return any(isinstance(entry, File) for entry in graphs)


def _is_evidence(file: File) -> bool:
    """A damaged file is too: it may be the only copy."""
    listing = Catalog({"": file.path}).listing()
    return bool(listing.runs or listing.notices or any(listing.sources.values()))
