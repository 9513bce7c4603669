"""See what TF-TRT did to a model, in TensorBoard. `log_graph` and `record` are the public names."""

import importlib
from typing import TYPE_CHECKING, Any

from tftrt_board.recording.verbosity import request_reasons

if TYPE_CHECKING:
    from tftrt_board.recording.log_graph import log_graph
    from tftrt_board.recording.record import record

__all__ = ["log_graph", "record"]


request_reasons()  # it makes only TF-TRT's segmenter say more, so it does no harm in TensorBoard's process


def __getattr__(name: str) -> Any:
    # Imported on first use: TensorBoard imports this package at start-up, and stops if that fails.
    if name in __all__:
        return getattr(importlib.import_module(f"tftrt_board.recording.{name}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
