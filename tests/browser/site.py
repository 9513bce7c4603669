"""Building the static page, and serving it as a plain host would."""

import contextlib
import functools
import http.server
import os
import subprocess
import sys
import threading

from tests.corpus_archive import ROOT


def build_site(folder):
    variables = {**os.environ, "PYTHON": sys.executable}
    return subprocess.run(
        [ROOT / "tools/build_site.sh", folder], env=variables, capture_output=True, text=True
    )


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
