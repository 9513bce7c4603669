"""Where the tests find real conversions.

A few small ones are in tests/cases. The rest, and other people's files, are in a `shared` folder
beside the checkout; tests that need those are skipped without it.
"""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
CASES = ROOT / "tests" / "cases"
SHARED = ROOT.parent / "shared"

ALL_CASES = [
    "tf1.15-resnet50",
    "tf1.15-resnet50-int8-uncalibrated",
    "tf1.15-resnet50-no-gpu",
    "tf1.15-ssd",
    "tf2.5-retinanet",
    "tf2.13-bert",
    "tf2.13-bert-dynamic",
    "tf2.13-bert-dynamic-uncapped",
    "tf2.13-bert96",
    "tf2.13-float64-no-engines",
    "tf2.13-lstm",
    "tf2.13-mobilenet",
    "tf2.13-mobilenet-denylist",
    "tf2.13-resnet152v2",
    "tf2.13-retinanet",
    "tf2.13-retinanet-dynamic",
    "tf2.13-retinanet-min10",
    "tf2.13-style-capped",
    "tf2.17-bert",
]


def corpus(path):
    """A file or folder of the corpus, such as "tf2.13-bert/convert.log"."""
    return CASES / path if (CASES / path).exists() else shared(f"corpus/{path}")


def public(path):
    return shared(f"public/{path}")


def shared(path):
    if not (SHARED / path).exists():
        pytest.skip(f"needs ../shared/{path}")
    return SHARED / path


def converted(case):
    return corpus(f"{case}/trt_graph.pb" if case.startswith("tf1") else f"{case}/converted")


def expected(case):
    return json.loads(corpus(f"{case}/expected.json").read_text())
