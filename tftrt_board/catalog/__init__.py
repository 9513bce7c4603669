"""Which runs a logdir holds: discovery, pairing and the cache."""

from tftrt_board.catalog.catalog import Catalog, load_run
from tftrt_board.catalog.pairing.chosen import Options
from tftrt_board.catalog.runs.listing import Listing, RunEntry

__all__ = ["Catalog", "Listing", "Options", "RunEntry", "load_run"]
