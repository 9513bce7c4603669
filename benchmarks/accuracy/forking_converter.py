"""Run many conversions, one at a time, for the price of importing TensorFlow once.

Usage: forking_converter.py JOBS, where JOBS is a JSON list. Each conversion has a process of its own, which
is forked before TensorFlow has run anything, so none can affect the next.
"""

import json
import multiprocessing
import os
import runpy
import sys
from pathlib import Path

import tensorflow  # noqa: F401

CONVERSION = Path(__file__).parents[2] / "tftrt_board" / "recording" / "standalone" / "conversion.py"


def convert(job):
    with open(job["log"], "w") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    os.environ.update(job["variables"])
    runpy.run_path(str(CONVERSION))["main"](job)


for each in json.loads(sys.argv[1]):
    process = multiprocessing.get_context("fork").Process(target=convert, args=(each,))
    process.start()
    process.join()
