"""Starting TensorBoard, and finding things in the tab."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from urllib.parse import quote

from werkzeug.serving import make_server

from tftrt_board.catalog import Catalog
from tftrt_board.plugin.alone import tensorboard_app

# The shell comes first: it has no windows to draw, so a test takes half the time.
CHROMIUM_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser")
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def chromium_path():
    """None is Playwright's own."""
    installed = filter(None, map(shutil.which, CHROMIUM_NAMES))
    return os.environ.get("CHROMIUM") or next(installed, None)


@contextlib.contextmanager
def tensorboard(*flags):
    """Yields the URL of a new TensorBoard."""
    command = [
        sys.executable,
        "-m",
        "tensorboard.main",
        "--host",
        "127.0.0.1",
        "--port",
        "0",
        *map(str, flags),
    ]
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "log"), "w") as log:
        process = subprocess.Popen(command, stderr=log)
        try:
            while not (found := re.search(r" at (http://\S+)", Path(log.name).read_text())):
                assert process.poll() is None, Path(log.name).read_text()
                time.sleep(0.1)
            yield found[1]
        finally:
            process.terminate()
            process.wait()


@contextlib.contextmanager
def tab_server(logdir):
    """Yields the URL of a server in this process, which has only our tab. It starts at once."""
    app = tensorboard_app(Catalog({"": str(logdir)}), str(logdir))
    with make_server("127.0.0.1", 0, app, threaded=True) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


class Tab:
    def __init__(self, page, root):
        self.page = page
        self.root = root
        self.details = root.get_by_label("Details")
        self.verdict = root.locator(".verdict")
        self.engines = root.locator("[data-box][data-kind=engine]")
        self.boxes = root.locator("[data-box]")
        self.selected = root.locator("[data-selected]")
        self.rows = root.locator("tbody tr.leads")

    @classmethod
    def alone(cls, page, url, **address):
        keys = "".join(f"&p.tftrt.{key}={quote(value, safe='')}" for key, value in address.items())
        page.goto(f"{url}data/plugin_entry.html?name=tftrt#tftrt{keys}")
        return cls(page, page)

    @classmethod
    def inside(cls, page, url):
        page.goto(url if "#" in url else f"{url}#tftrt")
        return cls(page, page.frame_locator("iframe[src*=tftrt]"))

    def box(self, box_id):
        return self.root.locator(f'[data-box="{box_id}"]')

    def button(self, name):
        return self.root.get_by_role("button", name=name)

    def choose_run(self, name):
        self.root.get_by_label("Runs", exact=True).get_by_title(name, exact=True).click()

    def panel(self, name):
        self.root.get_by_role("tab", name=name, exact=True).click()

    def search(self, text):
        self.root.get_by_label("Search", exact=True).fill(text)

    def download(self, control):
        with self.page.expect_download() as download:
            control.click()
        return Path(download.value.path()).read_bytes()

    def export(self, item):
        self.root.get_by_role("button", name="Export", exact=True).click()
        return self.download(self.root.get_by_role("menuitem", name=item))
