"""Which runs a logdir holds: discovery, pairing and the cache."""

from tftrt_board.catalog.catalog import Catalog, Listing, RunEntry, load_run
from tftrt_board.catalog.chosen import Options

__all__ = ["Catalog", "Listing", "Options", "RunEntry", "load_run"]
