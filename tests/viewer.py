"""Runs `tftrt-board view` in a process of its own, as a terminal does."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from urllib.parse import urlencode, urlsplit
from urllib.request import ProxyHandler, build_opener

from tests.command import Result
from tests.corpus import ROOT

_OF_A_DESKTOP = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")


class Viewer:
    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().strip()
        assert self.address, process.stderr.read()
        self.port = urlsplit(self.address).port

    def get(self, path):
        with build_opener(ProxyHandler({})).open(self.address.partition("#")[0] + path) as response:
            return json.load(response)

    def ask(self, route, **query):
        return self.get(f"data/plugin/tftrt/{route}?{urlencode(query)}")

    def listing(self):
        while (listing := self.ask("runs"))["pending"]:
            pass
        return listing

    def stop(self, signal_number=signal.SIGINT):
        self.process.send_signal(signal_number)
        self.process.wait(60)
        return Result(self.process.returncode, self.process.stdout.read(), self.process.stderr.read())


@contextlib.contextmanager
def viewing(*arguments, opens_browser=False, **variables):
    flags = [] if opens_browser else ["--no-browser"]
    inherited = {name: value for name, value in os.environ.items() if name not in _OF_A_DESKTOP}
    with subprocess.Popen(
        [sys.executable, "-m", "tftrt_board.cli.main", "view", *map(str, arguments), *flags],
        cwd=ROOT,
        env={**inherited, **{name: str(value) for name, value in variables.items()}},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        try:
            yield Viewer(process)
        finally:
            process.kill()
