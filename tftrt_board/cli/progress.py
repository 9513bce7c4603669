"""What a long command is doing, on standard error."""

from __future__ import annotations

import contextlib
import threading
import time
from typing import Iterator

from tftrt_board.cli.streams import to_stderr

_QUIET_SECONDS = 20


@contextlib.contextmanager
def long_step(message: str) -> Iterator[None]:
    """Prints `message`, and then the time so far at intervals, until the block ends."""
    started, ended = time.monotonic(), threading.Event()

    def reassure() -> None:
        while not ended.wait(_QUIET_SECONDS):
            to_stderr(f"  {time.monotonic() - started:.0f} s so far")

    to_stderr(f"{message}...")
    threading.Thread(target=reassure, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
