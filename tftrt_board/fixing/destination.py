"""The output folder, which appears whole or not at all."""

from __future__ import annotations

import contextlib
import shutil
import tempfile
from pathlib import Path
from typing import Iterator, Optional, Union

from tftrt_board.model.errors import InputError
from tftrt_board.recording import folders

MODEL, SCRIPT = "model", "convert.py"
_EXTRA_ASSETS = "assets.extra"  # such as TensorFlow Serving's warm-up requests


def require_outside(folder: Optional[str], flag: str, model: str) -> None:
    if folder is not None and _lies_in(folder, model):
        raise InputError(f"{flag} must lie outside {model}, which is never written to")


@contextlib.contextmanager
def workspace(output: Path) -> Iterator[Path]:
    """On the output's file system, so that what is made in it can be moved there at once."""
    # An existing folder can be a mount point, or the working directory, so it is filled and not replaced.
    parent = output if output.exists() else output.absolute().parent
    folders.make_writable(str(parent))
    with tempfile.TemporaryDirectory(prefix=".tftrt-board-", dir=parent) as folder:
        yield Path(folder).absolute()


def copy_model(source: str, copy: Path) -> None:
    shutil.copytree(source, copy)
    shutil.copymode(copy.parent, copy)  # a read-only folder cannot be moved


def copy_extra_assets(source: str, model: Path) -> None:
    if Path(source, _EXTRA_ASSETS).is_dir():
        shutil.copytree(Path(source, _EXTRA_ASSETS), model / _EXTRA_ASSETS)


def deliver(model: Path, script: str, scratch: Path, output: Path) -> None:
    whole = scratch / "output"
    whole.mkdir()
    model.rename(whole / MODEL)
    (whole / SCRIPT).write_text(script, encoding="utf-8")
    if not output.exists():
        whole.rename(output)
    elif any((output / name).exists() for name in (MODEL, SCRIPT)):
        raise InputError(f"{output} has been filled in the meantime, and would be overwritten")
    else:
        for name in (SCRIPT, MODEL):
            (whole / name).rename(output / name)


def require_writable_logdir(logdir: Optional[str], output: Path) -> None:
    """One inside the output is made only once that is there."""
    if logdir and not _lies_in(logdir, output):
        folders.make_writable(logdir)


def _lies_in(path: str, folder: Union[str, Path]) -> bool:
    resolved = Path(path).resolve()
    return Path(folder).resolve() in (resolved, *resolved.parents)
