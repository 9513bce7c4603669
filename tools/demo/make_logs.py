"""Remake demo_logs/ with `tftrt-board convert` and `fix`. Needs the `converter` extra.

Usage: python tools/demo/make_logs.py
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import models

DEMO_LOGS = Path(__file__).resolve().parents[2] / "demo_logs"

# Each run's name starts with its model's. All of them are FP16.
RUNS = {
    "resnet50": [],
    "style-transfer": [],
    "bert/default": [],
    "bert/dynamic": ["--dynamic-shape"],
    "bert/dynamic-uncapped": ["--dynamic-shape", "--max-engines", "0"],
    "detector": [],
    "float64-regressor": [],
}


def tftrt_board(scratch: str, *arguments: str) -> None:
    """Give it relative paths, which keep this machine's folders out of the logs."""
    command = [sys.executable, "-m", "tftrt_board.cli.main", *arguments, "--precision-mode", "FP16"]
    subprocess.run(command, cwd=scratch, check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for model in models.MODELS:
            models.save(model, f"{scratch}/{model}")
        for run, flags in RUNS.items():
            tftrt_board(scratch, "convert", run.partition("/")[0], "--logdir", "runs", "--name", run, *flags)
        tftrt_board(scratch, "fix", "bert", "-o", "fixed", "--logdir", "of-fix")
        # Its run from before the rewrite would repeat bert/dynamic-uncapped.
        shutil.move(f"{scratch}/of-fix/bert/fix/after", f"{scratch}/runs/bert/fixed")
        # Only now, so that a failure leaves the old runs in place.
        for model in models.MODELS:
            shutil.rmtree(DEMO_LOGS / model, ignore_errors=True)
            shutil.copytree(Path(scratch, "runs", model), DEMO_LOGS / model)


if __name__ == "__main__":
    main()
