"""The CPU time of the command, which other work on the machine disturbs less than it does the clock."""

import resource
import statistics
import subprocess
import sys


def _spent_by_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def command_cpu_seconds(*arguments: object, tries: int = 3) -> float:
    """The median, with Python's start."""
    command = [sys.executable, "-m", "tftrt_board.cli.main", *map(str, arguments)]

    def once() -> float:
        before = _spent_by_children()
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        return _spent_by_children() - before

    return statistics.median(once() for _ in range(tries))
