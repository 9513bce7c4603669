"""Runs scripts with the real converter, and no GPU.

To try another TensorFlow, set TFTRT_TEST_PYTHON to its interpreter.
"""

import os
import re
import subprocess
import sys

from tests.corpus import ROOT
from tftrt_board.recording.environment import Environment

PYTHON = os.environ.get("TFTRT_TEST_PYTHON", sys.executable)


def python(*arguments):
    libraries = [os.environ.get("LD_LIBRARY_PATH", ""), *Environment(PYTHON).added_folders]
    environ = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    environ.update(LD_LIBRARY_PATH=":".join(filter(None, libraries)), CUDA_VISIBLE_DEVICES="")
    return subprocess.run([PYTHON, *map(str, arguments)], env=environ, capture_output=True, text=True)


def saved_by(script, folder):
    """Runs a script that saves models in `folder`, and gives that folder."""
    result = python(script, folder)
    assert result.returncode == 0, result.stderr
    return folder


def execute(script, source, dest, *batches):
    """Runs a plan's script to its last line, and gives what it printed."""
    path = dest.with_name(f"{dest.name}.py")
    path.write_text(script)
    result = python(ROOT / "tests/advice/plan/without_gpu.py", path, source, dest, *batches)
    assert result.returncode == 0, result.stderr[-3000:]
    assert re.search(r"original: [\d.]+ ms a call\n  converted: [\d.]+ ms a call\n$", result.stdout)
    assert "the largest difference is 0," in result.stdout and "DIFFERENT" not in result.stdout
    return result.stdout
