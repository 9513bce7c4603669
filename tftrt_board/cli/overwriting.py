"""Keeps a command from writing onto a file that it reads, by whatever name."""

from __future__ import annotations

import os
import stat
from typing import Hashable, Iterable, Optional

from tftrt_board.model.errors import InputError
from tftrt_board.readers import remote


def require_not_read(outputs: Iterable[str], read_paths: Iterable[str]) -> None:
    existing = {identity: path for path in outputs if (identity := _identity(path))}
    if not existing:
        return
    for path in map(os.path.expanduser, read_paths):
        if output := existing.get(_identity(path)):
            alias = "" if output == path else f" (as {path})"
            raise InputError(f"{output} is one of the files that are read{alias}; name another output")


def _identity(path: str) -> Optional[Hashable]:
    """A key that is equal for all the names of one file. None for a local path that is no regular file."""
    path = path[len("file://") :] if path.startswith("file://") else path
    if remote.is_remote(path):
        return path
    try:
        status = os.stat(path)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
