"""The output folder, which appears whole or not at all."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Optional, Union

from tftrt_board.model.errors import InputError
from tftrt_board.readers.remote import is_remote
from tftrt_board.recording import folders, whole

MODEL, SCRIPT = "model", "convert.py"
_EXTRA_ASSETS = "assets.extra"  # such as TensorFlow Serving's warm-up requests


def require_outside(folder: Optional[str], flag: str, model: str) -> None:
    if folder is not None and _lies_in(folder, model):
        raise InputError(f"{flag} must lie outside {model}, which is never written to")


def copy_model(source: str, copy: Path) -> None:
    shutil.copytree(source, copy)
    shutil.copymode(copy.parent, copy)  # a read-only folder cannot be moved


def copy_extra_assets(source: str, model: Path) -> None:
    if Path(source, _EXTRA_ASSETS).is_dir():
        shutil.copytree(Path(source, _EXTRA_ASSETS), model / _EXTRA_ASSETS)


def deliver(model: Path, script: str, scratch: Path, output: Path) -> None:
    made = scratch / "output"
    made.mkdir()
    model.rename(made / MODEL)
    (made / SCRIPT).write_text(script, encoding="utf-8")
    whole.move_folder(made, output)


def require_writable_logdir(logdir: Optional[str], output: Path) -> None:
    """Makes the logdir now, so as to fail early, unless it lies in the output, which must stay empty."""
    if logdir and not _lies_in(logdir, output):
        folders.make_writable(logdir)


def _lies_in(path: str, folder: Union[str, Path]) -> bool:
    resolved = Path(path).resolve()
    return not is_remote(path) and Path(folder).resolve() in (resolved, *resolved.parents)
