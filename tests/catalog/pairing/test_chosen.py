"""A file that the viewer chooses takes one place, and is doubted if it does not fit."""

import shutil

import pytest

from tests.corpus import ROOT, corpus
from tftrt_board.catalog import Catalog, Options
from tftrt_board.model.run import Role

# Made up to TensorFlow's wording: running an engine needs a GPU.
SERVING_LOG = (
    "2023-08-01 10:00:00.000000: W tensorflow/compiler/tf2tensorrt/kernels/trt_engine_op.cc:936] "
    "TF-TRT Warning: Engine retrieval for input shapes: [[8,128,256]] failed. "
    "Running native segment for TRTEngineOp_000_000\n"
)
EXPORT = "illustration/made-up.TRTEngineOp_000_00{}.layers.json"


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    root = tmp_path_factory.mktemp("logdir")
    for name in ("illustration", "bert/default"):
        shutil.copytree(ROOT / "demo_logs" / name, root / name)
    shutil.copytree(corpus("tf2.13-bert"), root / "files")
    shutil.copytree(corpus("tf2.13-lstm"), root / "lstm")
    (root / "files" / "serving.log").write_text(SERVING_LOG)
    return Catalog({"": root})


def pairings(catalog, run, role, source):
    found = catalog.open(run, Options(pairings={role: source})).run.pairings
    return {pairing.source: pairing.doubt for pairing in found}


@pytest.mark.parametrize(
    "run, role, source",
    [
        ("files/converted", Role.LOG, "files/convert.log"),
        ("files/converted", Role.LOG, "files/serving.log"),
        ("files/converted", Role.ORIGINAL, "files/original"),
        ("illustration", Role.ENGINE_LAYERS, EXPORT.format(3)),
        ("illustration", Role.PROFILE, "illustration/made-up.xplane.pb"),
    ],
)
def test_choosing_a_file_that_is_paired_changes_nothing(catalog, run, role, source):
    automatic = {pairing.source: None for pairing in catalog.open(run).run.pairings}
    assert source in automatic and len(automatic) >= 3
    assert pairings(catalog, run, role, source) == automatic


def test_a_log_of_serving_adds_to_the_recorded_log(catalog):
    run = catalog.open("bert/default", Options(pairings={Role.LOG: "files/serving.log"})).run
    assert run.log.rejected and len(run.log.runtime) == 1


def test_another_conversions_log_replaces_only_the_conversions(catalog):
    found = pairings(catalog, "files/converted", Role.LOG, "lstm/convert.log")
    assert found.keys() == {"files/original", "lstm/convert.log", "files/serving.log"}


@pytest.mark.parametrize(
    "role, source, doubt",
    [
        (Role.ORIGINAL, "lstm/original", "of the conversion's"),
        (Role.LOG, "lstm/convert.log", "not this model's"),
        (Role.PROFILE, "illustration/made-up.xplane.pb", "not this model's"),
        (Role.ENGINE_LAYERS, EXPORT.format(0), "match none"),
    ],
)
def test_another_models_file_is_doubted(catalog, role, source, doubt):
    assert doubt in pairings(catalog, "bert/default", role, source)[source]
