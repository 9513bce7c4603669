"""Building the static page, and serving it as a plain host would."""

import contextlib
import fcntl
import functools
import http.server
import os
import subprocess
import sys
import threading

from tests.browser.driver import Tab
from tests.corpus_archive import ROOT


def build_site(folder, checkout=ROOT):
    variables = {**os.environ, "PYTHON": sys.executable}
    return subprocess.run(
        [checkout / "tools/build_site.sh", folder], env=variables, capture_output=True, text=True
    )


def built_once(tmp_path_factory):
    """The folder with the working tree's page. The first of xdist's processes to ask builds it for all."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    site = shared / "static-page"
    with open(shared / "static-page.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (site / "index.html").exists():
            result = build_site(site)
            assert result.returncode == 0, result.stderr
    return site


class _PlainHost(http.server.SimpleHTTPRequestHandler):
    """It knows only the oldest of types, and notes what it is asked."""

    def guess_type(self, path):
        known = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".txt": "text/plain"}
        return known.get(os.path.splitext(path)[1], "application/octet-stream")

    def log_request(self, *_):
        self.server.requests.append((self.command, self.path))

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def static_host(folder):
    """Yields the server, which has a `url` and a list of its `requests`."""
    handler = functools.partial(_PlainHost, directory=str(folder))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}/", []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


class SitePage(Tab):
    def __init__(self, page, url):
        page.goto(url)
        super().__init__(page, page)
        self.activity = page.locator(".activity")
        self.runs = page.locator("[data-run]")

    def choose_files(self, *paths):
        self.page.locator("#file-input").set_input_files(paths)

    def choose_folder(self, path):
        self.page.locator("#folder-input").set_input_files(path)

    def drag(self, *paths):
        """As from the desktop, which Playwright's own dragging cannot do."""
        session = self.page.context.new_cdp_session(self.page)
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": step, "x": 700, "y": 500, "data": data})
