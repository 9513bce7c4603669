"""Seconds from page load to the first drawn graph, for this plugin and for its peers."""

import json
import statistics
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, NamedTuple, Optional
from urllib.parse import quote

from playwright.sync_api import TimeoutError as BrowserTimeout

from benchmarks.speed import inputs
from benchmarks.speed.release import RELEASE, release_python
from benchmarks.speed.servers import new_page, peer_python, serving, tensorboard

TAB = "data/plugin_entry.html?name=tftrt"
ENGINE = "[data-box][data-kind=engine]"
_CASES = ("tf2.13-bert", "tf2.13-resnet152v2", "tf2.5-retinanet", "tf1.15-ssd")
_GIVE_UP_SECONDS, _ONCE_ABOVE_SECONDS = 60, 20
_TRIES_OF_THE_TAB = 7

# Without this, Model Explorer's server would ask a package index for updates.
_EXPLORER = (
    "import collections; from model_explorer import cmdline, server;"
    "server._check_new_version = lambda *_, **__: collections.defaultdict(str); cmdline.main()"
)
_MARK_WEBGL = """
for (const name of ["drawArraysInstanced", "drawElementsInstanced"]) {
  const draw = WebGL2RenderingContext.prototype[name];
  WebGL2RenderingContext.prototype[name] = function (...values) {
    if (values.at(-1) > 0) document.body.dataset.drawn = "";
    return draw.apply(this, values);
  };
}"""


class Viewer(NamedTuple):
    server: Callable[[], Any]
    path: str
    drawn: str  # a selector


def _peers(model: Path, work: Path) -> Dict[str, Viewer]:
    events = inputs.made(
        work / "events" / model.parent.name, lambda path: inputs.write_as_events(model, path)
    )
    netron = peer_python(work, "netron").with_name("netron")
    explorer = [peer_python(work, "ai-edge-model-explorer"), "-c", _EXPLORER, "--no_open_in_browser"]
    adapter = "builtin_tf_direct" if model.name == "saved_model.pb" else "builtin_graphdef"
    opening = quote(json.dumps({"models": [{"url": str(model), "adapterId": adapter}]}))
    return {
        "Netron": Viewer(lambda: serving([netron, model]), "", "body.default #canvas .graph-node"),
        "Model Explorer": Viewer(lambda: serving(explorer), f"?data={opening}", "body[data-drawn]"),
        "Graphs tab": Viewer(
            lambda: tensorboard(events, "data/plugin/graphs/info"), "#graphs", "#root g.node"
        ),
    }


def _seconds(viewer: Viewer) -> Optional[float]:
    with viewer.server() as url, new_page() as page:
        page.context.add_cookies([{"name": "consent", "value": "1", "url": url}])  # or Netron asks for it
        page.add_init_script(_MARK_WEBGL)
        start = time.perf_counter()
        page.goto(url + viewer.path, wait_until="commit")
        drawn = page.locator(viewer.drawn)
        try:
            # Playwright's own waiting backs off to half a second, which is as long as what is measured.
            while time.perf_counter() - start < _GIVE_UP_SECONDS:
                if drawn.count():
                    return time.perf_counter() - start
                time.sleep(0.03)
        except BrowserTimeout:
            pass
    return None


def _median(viewer: Viewer) -> Optional[float]:
    first = _seconds(viewer)
    if first is None or first > _ONCE_ABOVE_SECONDS:
        return first
    return statistics.median([first, *(_seconds(viewer) or _GIVE_UP_SECONDS for _ in range(2))])


def _tabs(model: Path, work: Path) -> Dict[str, Optional[float]]:
    """Ours and the release's take turns, since the machine's speed drifts by more than they differ."""
    viewers = [
        Viewer(partial(tensorboard, model.parent, python=python), TAB, ENGINE)
        for python in (sys.executable, release_python(work))
    ]
    tries = [[_seconds(viewer) or _GIVE_UP_SECONDS for viewer in viewers] for _ in range(_TRIES_OF_THE_TAB)]
    return dict(zip(("TF-TRT tab", RELEASE), map(statistics.median, zip(*tries))))


def measure(corpus: Path, work: Path) -> Iterator[str]:
    for case in _CASES:
        model = inputs.with_weights(corpus / case, work)
        times = _tabs(model, work)
        times.update((name, _median(viewer)) for name, viewer in _peers(model, work).items())
        ours, _, *peers = (seconds or _GIVE_UP_SECONDS for seconds in times.values())
        each = ", ".join(
            f"{name} {f'{seconds:.2f} s' if seconds else 'nothing'}" for name, seconds in times.items()
        )
        yield (
            f"{case} ({model.stat().st_size / 1e6:.0f} MB): {each}; {min(peers) / ours:.1f} times the "
            "best peer's speed"
        )
