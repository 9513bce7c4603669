"""Where a profile's time went, in terms of the run's graph."""

from tftrt_board.measured.timing.split import Timing, measure

__all__ = ["Timing", "measure"]
