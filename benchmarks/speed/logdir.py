"""A crowded logdir, and many clients at once."""

import json
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator, Tuple

from benchmarks.speed import inputs
from benchmarks.speed.servers import get, tensorboard
from tftrt_board.catalog import Catalog
from tftrt_board.catalog.catalog import CACHED_NODES

_DEMO = Path(__file__).resolve().parents[2] / "demo_logs"


def _listing_seconds(logdir: Path) -> Tuple[float, float, float]:
    """Until every run is listed, until each has its counts, and for a reload."""
    with tensorboard(logdir, fast=True) as url:
        start, listed = time.perf_counter(), None
        while True:
            listing = json.loads(get(url + "data/plugin/tftrt/runs"))
            if listed is None and len(listing["runs"]) == 200:
                listed = time.perf_counter()
            if not listing["pending"]:
                break
        complete = time.perf_counter()
        get(url + "data/plugin/tftrt/runs")
        return listed - start, complete - start, time.perf_counter() - complete


def _cached_nodes(logdir: Path) -> int:
    catalog = Catalog({"": logdir})
    for run in catalog.listing().runs:
        catalog.open(run.name)
    return catalog._cache.weight


def _clients(model: Path) -> Tuple[float, int]:
    with tensorboard(model.parent) as url, ThreadPoolExecutor(20) as pool:
        start = time.perf_counter()
        answers = set(pool.map(get, [f"{url}data/plugin/tftrt/summary?run={model.name}"] * 20))
        return time.perf_counter() - start, len(answers)


def measure(corpus: Path, work: Path) -> Iterator[str]:
    logdir = inputs.made(work / "crowded", lambda path: inputs.write_crowded_logdir(_DEMO, path))
    listed, complete, reload = map(statistics.median, zip(*(_listing_seconds(logdir) for _ in range(3))))
    yield (
        f"200 runs beside 2 GB: listed in {listed:.2f} s, all counted in {complete:.2f} s, reloaded "
        f"in {reload:.2f} s"
    )
    yield (
        f"with every run opened, the cache holds {_cached_nodes(logdir):,} of at most {CACHED_NODES:,} nodes"
    )
    model = inputs.ten_ssds(corpus, work)
    seconds, answers = map(statistics.median, zip(*(_clients(model) for _ in range(3))))
    yield f"20 clients on SSD x 10, cold: {seconds:.2f} s, {answers} distinct answer"
