"""Runs one scan of the files at a time, for all who ask."""

from __future__ import annotations

import threading
from typing import Callable, List, Optional

from tftrt_board.model.errors import Notice, own_fault

Start = Callable[[Callable[[], None]], None]


def in_a_thread(work: Callable[[], None]) -> None:
    threading.Thread(target=work, name="tftrt-scan", daemon=True).start()


class Scanner:
    def __init__(self, scan: Callable[[], None], start: Start) -> None:
        self._scan = scan
        self._start = start
        self._progress = threading.Condition()
        self._is_scanning = self._is_for_listing = self._scans_again = False
        self.notices: List[Notice] = []

    def request(self, is_for_listing: bool) -> None:
        """Starts a scan, unless one is running.

        A listing shares another listing's scan, or polling would never end. Any other scan may have begun
        before the changes that a reload looks for, so a listing has it repeated.
        """
        with self._progress:
            if self._is_scanning:
                if is_for_listing and not self._is_for_listing:
                    self._is_for_listing = self._scans_again = True
                return
            self._is_scanning, self._is_for_listing = True, is_for_listing
        self._start(self._run)

    def _run(self) -> None:
        is_due = True
        while is_due:
            try:
                self._scan()
            except Exception as error:
                self.notices = [Notice("The logdir", f"was not read in full, because of {own_fault(error)}")]
            else:
                self.notices = []
            with self._progress:
                is_due = self._is_scanning = self._scans_again
                self._scans_again = False
                self._progress.notify_all()

    def announce(self) -> None:
        """Wakes the threads in `wait`, so that they test their `until` again."""
        with self._progress:
            self._progress.notify_all()

    def wait(self, timeout: Optional[float], until: Callable[[], bool] = lambda: False) -> bool:
        """Waits for the scan's end, `until()` or the timeout. Returns whether the scan is still running."""
        with self._progress:
            self._progress.wait_for(lambda: not self._is_scanning or until(), timeout)
            return self._is_scanning
