"""Where the tests find real conversions.

Ours are in tests/cases, most of them in one archive. Other people's files are in `shared/public` beside the
checkout; tests of those are skipped without it.
"""

import functools
import json

import pytest

from tests.corpus_archive import ROOT, unpacked

CASES = ROOT / "tests" / "cases"
PUBLIC = ROOT.parent / "shared" / "public"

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


_unpacked = functools.lru_cache(maxsize=None)(unpacked)


def corpus(path):
    """A file or folder of the corpus, such as "tf2.13-bert/convert.log" or "faults/empty-batch"."""
    if (CASES / path).exists():
        return CASES / path
    return (_unpacked() / path).resolve(strict=True)


def public(path):
    if not PUBLIC.exists():
        pytest.skip("needs other people's files, in ../shared/public")
    return PUBLIC / path


def converted(case):
    return corpus(f"{case}/trt_graph.pb" if case.startswith("tf1") else f"{case}/converted")


def expected(case):
    return json.loads(corpus(f"{case}/expected.json").read_text())
