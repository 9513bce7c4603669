"""How cost follows what has changed, in a team's logdir. Times are CPU seconds unless they say otherwise."""

import gc
import os
import shutil
import statistics
import time
from pathlib import Path
from typing import Any, Callable, Iterator, List

from benchmarks.speed import inputs
from benchmarks.speed.cpu import command_cpu_seconds
from tftrt_board.catalog import Catalog
from tftrt_board.views.routes.api import best_route, runs_route
from tftrt_board.views.routes.query import Query
from tftrt_board.views.routes.request import Request

_DEMO = Path(__file__).resolve().parents[2] / "demo_logs"
_SMALL_CASE = "tf2.13-float64-no-engines"
_IDLE_WARNING = "2024-01-01 10:00:00.1: W py_utils.cc:38] TF-TRT Warning: Could not find TensorRT\n"
_STEP = "1875/1875 [==============================] - 4s 2ms/step - loss: 0.2954 - accuracy: 0.9143\n"
_ROWS_ON_SCREEN = 25


def _cpu(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _median_cpu(work: Callable[[], object], before: Callable[[], object] = lambda: None) -> float:
    def once() -> float:
        before()
        return _cpu(work)

    return statistics.median(once() for _ in range(3))


def _known(logdir: Path) -> Catalog:
    catalog = Catalog({"": logdir})
    catalog.listing()
    return catalog


def _copies(case: Path, count: int, work: Path) -> Path:
    def write(logdir: Path) -> None:
        for index in range(count):
            shutil.copytree(case, logdir / f"run{index:04}", copy_function=shutil.copyfile)

    return inputs.made(work / f"{case.name}-x{count}", write)


def _growing_log(work: Path) -> str:
    logdir = work / "growing"
    shutil.copytree(_DEMO / "resnet50", logdir / "resnet50", dirs_exist_ok=True)
    log = logdir / "slurm-1.out"
    log.write_text(_IDLE_WARNING + _STEP * (44_000_000 // len(_STEP)))

    def grow() -> None:
        with open(log, "a") as stream:
            stream.write(_STEP * 100)

    return f"a reload while a 44 MB training log grows: {_median_cpu(_known(logdir).listing, grow):.3f} s"


def _write_unrelated(logdir: Path) -> None:
    kinds = {"txt": b"a cat\n", "json": b'{"label": 3}', "png": b"\x89PNG" + bytes(99)}
    shutil.copytree(_DEMO / "resnet50", logdir / "resnet50")
    for index in range(50_000):
        suffix, content = list(kinds.items())[index % len(kinds)]
        folder = logdir / f"data/{index // 100:03}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{index}.{suffix}").write_bytes(content)


def _plain_walk(logdir: Path) -> None:
    for folder, _, names in os.walk(logdir):
        for name in names:
            os.stat(os.path.join(folder, name))


def _unrelated_files(work: Path) -> str:
    logdir = inputs.made(work / "unrelated", _write_unrelated)
    catalog = Catalog({"": logdir})
    first, reload = _cpu(catalog.listing), _median_cpu(catalog.listing)
    walk = _median_cpu(lambda: _plain_walk(logdir))
    return (
        f"50,000 unrelated files: {first:.1f} s at first, then {reload:.2f} s, which is {reload / walk:.1f} "
        "times a plain walk"
    )


def _report_growth(case: Path, kind: str, work: Path) -> str:
    logdirs = [_copies(case, count, work) for count in (200, 2000)]
    few, many = (command_cpu_seconds("report", logdir, "--json", tries=1) for logdir in logdirs)
    return f"report on {kind}: 200 runs {few:.1f} s, 2,000 runs {many:.1f} s; {many / few:.1f} times as long"


def _one_change(case: Path, work: Path) -> str:
    logdir = _copies(case, 1000, work)
    catalog = _known(logdir)
    change = (logdir / "run0500/converted/saved_model.pb").touch

    def best() -> object:
        return best_route(Request(catalog, Query()))

    best()
    listed, ranked = _median_cpu(catalog.listing, change), _median_cpu(best, change)
    return f"one file changes among 1,000 runs: listed in {listed:.2f} s, listed and ranked in {ranked:.2f} s"


def _rows_on_screen(work: Path, place: str, shown: slice) -> str:
    logdir = inputs.made(work / "recorded", lambda path: inputs.write_recorded_runs(_DEMO, path))
    gc.collect()  # the earlier parts' catalogs
    catalog, start, cpu_start = Catalog({"": logdir}), time.perf_counter(), time.process_time()
    rows: List[Any] = []
    while not rows or not all(row["counts"] for row in rows):
        in_view = Query([("in_view", row["name"]) for row in rows])
        runs = runs_route(Request(catalog, in_view), [])["runs"]
        rows = runs[shown] if len(runs) == inputs.RECORDED_RUNS else []
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    catalog.listing()
    return (
        f"figures for the {place} {_ROWS_ON_SCREEN} of 200 runs, in view: {cpu:.2f} s ({seconds:.2f} s by "
        f"the clock); for all: {time.process_time() - cpu_start:.1f} s"
    )


def _training_only(corpus: Path, work: Path) -> str:
    logdir = _copies(corpus / "tf2.13-mobilenet/original", 100, work)
    deciding = _median_cpu(lambda: Catalog({"": logdir}).has_tftrt(None))
    return (
        f"100 unconverted models with profiles: {deciding:.2f} s to stay inactive, "
        f"{_cpu(lambda: _known(logdir)):.1f} s to list them"
    )


def measure(corpus: Path, work: Path) -> Iterator[str]:
    yield _growing_log(work)
    yield _unrelated_files(work)
    yield _report_growth(_DEMO / "float64-regressor", "recorded runs", work)
    yield _report_growth(corpus / _SMALL_CASE, "folders with a model, its original and its log", work)
    yield _one_change(corpus / _SMALL_CASE, work)
    yield _rows_on_screen(work, "first", slice(_ROWS_ON_SCREEN))
    yield _rows_on_screen(work, "last", slice(-_ROWS_ON_SCREEN, None))
    yield _training_only(corpus, work)
