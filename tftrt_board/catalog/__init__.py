"""Which runs a logdir holds: discovery, pairing and the cache."""

from tftrt_board.catalog.assemble import Options
from tftrt_board.catalog.catalog import Catalog, Listing, RunEntry, load_run

__all__ = ["Catalog", "Listing", "Options", "RunEntry", "load_run"]
