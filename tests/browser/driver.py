"""Starting TensorBoard, and finding things in the tab."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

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
    return os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")


@contextlib.contextmanager
def tensorboard(*flags):
    """Yields the URL of a new server."""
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
