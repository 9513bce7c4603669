"""See what TF-TRT did to a model, in TensorBoard. `log_graph` and `record` are the public names."""

import importlib
import sys
import traceback
from typing import TYPE_CHECKING, Any

from tftrt_board.recording.verbosity import request_reasons

if TYPE_CHECKING:
    from tftrt_board.recording.log_graph import log_graph
    from tftrt_board.recording.record import record

__all__ = ["log_graph", "record"]


def _is_imported_for_the_plugin() -> bool:
    """Python imports a package on the way to a module in it, and only its own frames know which module."""
    callers = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    imports = (frame for frame in callers if frame.f_code.co_name == "_find_and_load")
    return any(str(frame.f_locals.get("name")).startswith(f"{__name__}.plugin") for frame in imports)


if not _is_imported_for_the_plugin():  # TensorBoard's process is not ours to change
    request_reasons()


def __getattr__(name: str) -> Any:
    # Imported on first use: TensorBoard imports this package at start-up, and stops if that fails.
    if name in __all__:
        return getattr(importlib.import_module(f"tftrt_board.recording.{name}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
