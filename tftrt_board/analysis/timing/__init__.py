"""Where a profile's time went, in terms of the run's graph."""

from tftrt_board.analysis.timing.findings import timing_findings
from tftrt_board.analysis.timing.split import Timing, measure

__all__ = ["Timing", "measure", "timing_findings"]
