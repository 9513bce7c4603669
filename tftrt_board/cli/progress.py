"""What a long command is doing, on standard error."""

from __future__ import annotations

import contextlib
import sys
import threading
import time
from typing import Iterator

from tftrt_board.cli.common import printable

_QUIET_SECONDS = 20


def progress(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


@contextlib.contextmanager
def long_step(message: str) -> Iterator[None]:
    """Says what starts, and now and then that it goes on."""
    started, ended = time.monotonic(), threading.Event()

    def reassure() -> None:
        while not ended.wait(_QUIET_SECONDS):
            progress(f"  {time.monotonic() - started:.0f} s so far")

    progress(f"{message}...")
    threading.Thread(target=reassure, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
