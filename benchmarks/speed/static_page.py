"""The static page: its download, its start, and the time from a drop to the first picture."""

import gzip
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Iterator, NamedTuple

from benchmarks.speed import inputs
from benchmarks.speed.first_picture import ENGINE
from benchmarks.speed.servers import new_page, peer_python, serving
from tests.browser.site import build_site, static_host

_CASES = ("tf2.13-mobilenet", "tf2.13-bert", "tf2.13-retinanet", "tf1.15-ssd", "tf2.13-resnet152v2")
_TRIES, _PEER_TRIES = 5, 3
_PATIENCE_MS = 300_000

# It reads every file, and answers what the first picture needs. Its imports are not timed.
_NATIVE = """
import gc, sys, time
from tftrt_board.catalog import Catalog
from tftrt_board.views.routes.answers import answerers
from tftrt_board.views.panels.listing import listing_view
from tftrt_board.views.routes.query import Query
gc.set_threshold(100_000)
start = time.perf_counter()
catalog = Catalog({"": sys.argv[1]})
query = Query({"run": listing_view(catalog.listing())["first"]})
assert all(answerers(catalog, [])[route](query).status == 200 for route in ("level", "summary"))
print(time.perf_counter() - start)
"""

# The page times itself, so that Playwright's own work is left out.
_STOPWATCH = """
let start;
addEventListener("change", () => (start ??= performance.now()), true);
new MutationObserver(() => {
  for (const [moment, selector] of Object.entries(%r))
    if (document.querySelector(selector)) document.body.dataset[moment] ??= performance.now() - start;
}).observe(document, { subtree: true, childList: true, attributeFilter: ["class"] });
"""
_OUR_MOMENTS = {"drawn": ENGINE, "read": f"body:has(.verdict):not(:has(nav .loading)) {ENGINE}"}


class _Visit(NamedTuple):
    started: float  # seconds from page load, with the runtime on the same machine
    drawn: float  # seconds from the drop
    read: float  # the same, until every file has been read too
    megabytes: float


def _folder_with_weights(case: Path, work: Path) -> Path:
    def make(folder: Path) -> None:
        shutil.copytree(case, folder)
        shutil.copyfile(inputs.with_weights(case, work), inputs.model_file(folder))

    return inputs.made(work / "dropped" / case.name, make)


def _seconds_until(moment: str, page: Any) -> float:
    marked = page.locator(f"body[data-{moment}]")
    return float(marked.get_attribute(f"data-{moment}", timeout=_PATIENCE_MS)) / 1000


def _peak_megabytes(page: Any) -> int:
    """Of the browser's largest process."""
    browser = page.context.browser.new_browser_cdp_session()
    processes = browser.send("SystemInfo.getProcessInfo")["processInfo"]
    statuses = "".join(Path(f"/proc/{each['id']}/status").read_text() for each in processes)
    return max(map(int, re.findall(r"VmHWM:\s*(\d+)", statuses))) * 1024 // 10**6


def _in_the_page(url: str, folder: Path) -> _Visit:
    with new_page() as page:
        page.add_init_script(_STOPWATCH % _OUR_MOMENTS)
        start = time.perf_counter()
        page.goto(url)
        while page.locator(".activity").count():
            time.sleep(0.1)
        started = time.perf_counter() - start
        page.locator("#folder-input").set_input_files(folder)
        return _Visit(
            started, _seconds_until("drawn", page), _seconds_until("read", page), _peak_megabytes(page)
        )


def _natively(folder: Path) -> float:
    return float(subprocess.check_output([sys.executable, "-c", _NATIVE, folder]))


def _in_netron(url: str, model: Path) -> float:
    with new_page() as page:
        page.context.add_cookies([{"name": "consent", "value": "1", "url": url}])  # or Netron asks for it
        page.add_init_script(_STOPWATCH % {"drawn": "body.default #canvas .graph-node"})
        page.goto(url)
        page.locator("body.welcome:not(.spinner)").wait_for()
        page.locator("#open-file-dialog").set_input_files(model)
        return _seconds_until("drawn", page)


def measure(corpus: Path, work: Path) -> Iterator[str]:
    site = work / "site"
    build_site(site).check_returncode()
    gzipped = sum(len(gzip.compress(path.read_bytes())) for path in site.rglob("*") if path.is_file())
    yield f"the whole site: {gzipped / 1e6:.1f} MB gzipped"
    with static_host(site) as host, serving([peer_python(work, "netron").with_name("netron")]) as netron:
        for case in _CASES:
            folder = _folder_with_weights(corpus / case, work)
            model = inputs.model_file(folder)
            tries = [(_in_the_page(host.url, folder), _natively(folder)) for _ in range(_TRIES)]
            visits, native_times = zip(*tries)
            visit, native = _Visit(*map(statistics.median, zip(*visits))), statistics.median(native_times)
            peer = statistics.median(_in_netron(netron, model) for _ in range(_PEER_TRIES))
            yield (
                f"{case} ({model.stat().st_size / 1e6:.0f} MB): native {native:.2f} s; "
                f"drawn {visit.drawn:.2f} s ({visit.drawn / native:.1f} times); "
                f"all read {visit.read:.2f} s ({visit.read / native:.1f} times); Netron {peer:.2f} s; "
                f"start {visit.started:.1f} s, peak {visit.megabytes} MB"
            )
        large = inputs.ten_ssds(corpus, work)
        visit = _in_the_page(host.url, large.parent)
        size = large.stat().st_size / 1e6
        yield f"SSD x 10 ({size:.0f} MB): drawn {visit.drawn:.1f} s, peak {visit.megabytes} MB"
