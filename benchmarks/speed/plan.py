"""The time that a plan takes, beside that of one what-if."""

import statistics
import time
from pathlib import Path
from typing import Callable, Iterator

from tftrt_board.advice.analysis import Analysis
from tftrt_board.catalog import load_run
from tftrt_board.model.settings import Change
from tftrt_board.views.panels.plan import plan_view
from tftrt_board.views.panels.summary import summary_view

_CASES = ("tf2.13-bert96", "tf1.15-ssd")


def _seconds(case: Path, work: Callable[[Analysis], object]) -> float:
    """On a run that has been read, and of which nothing else has been worked out."""

    def once() -> float:
        analysis = Analysis(load_run(case).run)
        start = time.perf_counter()
        work(analysis)
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(5))


def _what_if(analysis: Analysis) -> object:
    return summary_view(analysis.what_if(Change(use_dynamic_shape=True)))


def measure(corpus: Path, work: Path) -> Iterator[str]:
    for name in _CASES:
        what_if, plan = (_seconds(corpus / name, each) for each in (_what_if, plan_view))
        yield f"{name}: one what-if {what_if:.2f} s; the plan {plan:.2f} s; {plan / what_if:.1f} times"
