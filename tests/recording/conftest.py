import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tests.corpus import ROOT, converted


@pytest.fixture
def made_up_tensorflow(monkeypatch):
    """Makes child processes see made_up/tensorflow.py: by default, 2.13 with TensorRT and a GPU."""

    def install(**facts):
        working = {
            "version": "2.13.1",
            "linked": [8, 4, 3],
            "loaded": [8, 5, 3],
            "gpus": ["/physical_device:GPU:0"],
            "converted": str(converted("tf2.13-mobilenet-denylist")),
        }
        monkeypatch.setenv("MADE_UP_TENSORFLOW", json.dumps({**working, **facts}))
        monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "made_up"), prepend=os.pathsep)

    return install


@pytest.fixture
def script(tmp_path):
    """Runs Python code in a process of its own, as a user's script would run."""

    def run(code, **variables):
        environ = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
        environ["PYTHONPATH"] = os.pathsep.join(filter(None, [environ.get("PYTHONPATH"), str(ROOT)]))
        return subprocess.run(
            [sys.executable, "-c", textwrap.dedent(code)],
            cwd=tmp_path,
            env={**environ, **variables},
            capture_output=True,
            text=True,
            timeout=600,
        )

    return run
