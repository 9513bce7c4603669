"""Writes files and folders whole or not at all. Each is made under another name, and then moved."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import tempfile
import uuid
from pathlib import Path
from typing import Callable, Iterator, List, Optional

from tftrt_board.model.errors import InputError, error_text
from tftrt_board.readers import remote
from tftrt_board.readers.stores.store import PARTIAL_SUFFIX

_STDOUT, _STDERR = 1, 2


class NotWritten(InputError):
    def __init__(self, path: object, reason: str) -> None:
        super().__init__(f"{path}: cannot be written: {reason}")
        self.reason = reason


def write_file(path: str, content: bytes) -> None:
    with Batch() as batch:
        batch.add(path, content)


def is_stdout(path: str) -> bool:
    return _standard_stream(path) == _STDOUT


class Batch:
    """Files that are put in place only once the `with` block has ended without an error."""

    def __init__(self) -> None:
        self._cleanup = contextlib.ExitStack()
        self._deliveries: List[tuple[str, Callable[[], object]]] = []

    def __enter__(self) -> Batch:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        with self._cleanup:
            if error_type is None:
                for path, deliver in self._deliveries:
                    with _writing(path):
                        deliver()

    def add(self, path: str, content: bytes) -> None:
        with _writing(path):
            self._deliveries.append((path, self._prepare(path, content)))

    def _prepare(self, path: str, content: bytes) -> Callable[[], object]:
        if remote.is_remote(path):
            return lambda: remote.write(path, content)
        if os.path.isdir(path) or path.endswith(os.sep):
            raise NotWritten(path, "it names a folder")
        if _standard_stream(path) or (os.path.exists(path) and not os.path.isfile(path)):
            return lambda: _stream(path, content)
        target = Path(os.path.realpath(path))  # a link stays, and what it points to is replaced
        self._cleanup.enter_context(_parents_of(target))
        partial = target.with_name(uuid.uuid4().hex + PARTIAL_SUFFIX)  # a name that no reader looks at
        with partial.open("xb") as file:
            self._cleanup.callback(partial.unlink, missing_ok=True)
            if os.path.lexists(target):
                _take_over_permissions(target, partial)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # some file systems say only now that they are full
        return lambda: partial.replace(target)


@contextlib.contextmanager
def _writing(path: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NotWritten(path, error_text(error)) from error


def _standard_stream(path: str) -> Optional[int]:
    for descriptor in (_STDOUT, _STDERR):
        with contextlib.suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


def _stream(path: str, content: bytes) -> None:
    """Writes straight into a pipe, a device or a standard stream, none of which can be replaced.

    A standard stream's descriptor is reused, since opening /dev/stdout anew would undo a `>>`.
    """
    descriptor = _standard_stream(path)
    target = os.dup(descriptor) if descriptor else path
    with contextlib.suppress(BrokenPipeError), open(target, "wb") as stream:
        stream.write(content)


def _take_over_permissions(old: Path, new: Path) -> None:
    os.close(os.open(old, os.O_WRONLY))  # a rename alone would replace a file that is read-only
    if sys.platform != "win32":
        status = old.stat()
        with contextlib.suppress(OSError):  # only root can give a file away, but a member can keep its group
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    with contextlib.suppress(OSError):  # not every file system has modes
        shutil.copymode(old, new)


@contextlib.contextmanager
def _parents_of(path: Path) -> Iterator[None]:
    """Makes the folders that are missing, and at the end removes those that are still empty."""
    missing = [folder for folder in path.parents if not folder.exists()]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        for folder in missing:
            with contextlib.suppress(OSError):
                folder.rmdir()


@contextlib.contextmanager
def workspace(output: Path) -> Iterator[Path]:
    """A scratch folder on the output's file system, so that what is made in it can be moved there at once."""
    output = Path(os.path.realpath(output))
    # An existing folder can be a mount point, or the working directory, so it is filled and not replaced.
    parent = output if output.exists() else output.parent
    with contextlib.ExitStack() as cleanup:
        try:
            cleanup.enter_context(_parents_of(output))
            scratch = tempfile.TemporaryDirectory(PARTIAL_SUFFIX, ".", parent)
        except OSError as error:
            raise InputError(f"cannot write to {parent}: {error_text(error)}") from error
        yield Path(cleanup.enter_context(scratch))


def move_folder(made: Path, output: Path) -> None:
    """Puts a folder from the output's workspace in place. It replaces nothing."""
    output = Path(os.path.realpath(output))
    with _writing(output):
        if output.exists():
            _move_contents(made, output)
        else:
            made.rename(output)


def _move_contents(made: Path, output: Path) -> None:
    # A watcher takes a SavedModel for complete once its graph is there.
    names = sorted(os.listdir(made), key=lambda name: name.startswith("saved_model."))
    if any(os.path.lexists(output / name) for name in names):
        raise InputError(f"{output} has been filled in the meantime, and would be overwritten")
    with contextlib.ExitStack() as undo:
        for name in names:
            (made / name).rename(output / name)
            undo.callback((output / name).rename, made / name)
        undo.pop_all()
