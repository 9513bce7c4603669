"""Runs TF-TRT's real build phase against a stand-in for TensorRT. README.md says what that shows."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.dry_build.verdicts import Verdict

# Files in a model's folder.
SAMPLES = "samples.npz"  # two arrays for each input, named 0/INPUT and 1/INPUT
CONVERTED = "converted.pb"


def dry_build(model, *flags, python=sys.executable, **variables):
    """A verdict for each of the model's engines, or one for the whole model."""
    command = [python, "-m", "tests.dry_build", "--json", *flags, str(Path(model).resolve())]
    result = subprocess.run(
        command,
        cwd=Path(__file__).parents[2],
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
    )
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert rows, result.stderr[-3000:]
    return [Verdict(row["word"], row["detail"], row["engine"]) for row in rows]
