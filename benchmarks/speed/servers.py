"""Starts each viewer on loopback, and a browser that can reach nothing else."""

import contextlib
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from typing import Any, Iterator, Sequence

from playwright.sync_api import sync_playwright

from tests.browser.driver import CHROMIUM_FLAGS, chromium_path

_START_SECONDS = 120


def get(url: str) -> bytes:
    with urllib.request.urlopen(url, timeout=_START_SECONDS) as response:
        return response.read()


@contextlib.contextmanager
def serving(command: Sequence[Any], ready_path: str = "") -> Iterator[str]:
    """Yields the URL once `ready_path` has something to say."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    arguments = [*map(str, command), "--host", "127.0.0.1", "--port", str(port)]
    process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    url, deadline = f"http://127.0.0.1:{port}/", time.monotonic() + _START_SECONDS
    try:
        while not _answers(url + ready_path):
            if process.poll() is not None or time.monotonic() > deadline:
                raise TimeoutError(f"{arguments[0]} did not start")
            time.sleep(0.2)
        yield url
    finally:
        process.kill()
        process.wait()


def _answers(url: str) -> bool:
    try:
        return get(url) not in (b"", b"{}")
    except OSError:
        return False


def tensorboard(
    logdir: Path, ready_path: str = "data/environment", fast: bool = False, python: Any = sys.executable
) -> Any:
    loader = f"--load_fast={str(fast).lower()}"
    # With -I, a release's Python does not find the working tree's package.
    return serving([python, "-I", "-m", "tensorboard.main", "--logdir", logdir, loader], ready_path)


def peer_python(folder: Path, package: str) -> Path:
    """Each peer has an environment of its own."""
    environment = folder / package
    if not environment.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "--quiet", package], check=True)
    return environment / "bin/python"


@contextlib.contextmanager
def new_page() -> Iterator[Any]:
    # Model Explorer draws with WebGL, which Chromium then does in software.
    flags = [flag for flag in CHROMIUM_FLAGS if flag != "--disable-gpu"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=flags)
        try:
            yield browser.new_context(viewport={"width": 1600, "height": 900}).new_page()
        finally:
            browser.close()
