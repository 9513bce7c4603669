"""A real TensorBoard, and a Chromium that can reach nothing else."""

import shutil

import pytest

from tests import made_up_graphs as made_up
from tests.browser.driver import CHROMIUM_FLAGS, Tab, chromium_path, tensorboard
from tests.corpus import ROOT, converted, corpus
from tftrt_board.model.run import Measurement, Recording
from tftrt_board.readers.models import read_model
from tftrt_board.recording.writer import write_recording

# Made up to TensorFlow's wording: running an engine needs a GPU.
FALLBACK = (
    "2023-08-01 10:00:00.000000: W tensorflow/compiler/tf2tensorrt/kernels/trt_engine_op.cc:936] "
    "TF-TRT Warning: Engine retrieval for input shapes: [[8,128,256]] failed. "
    "Running native segment for TRTEngineOp_000_000\n"
)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=chromium_path(), args=CHROMIUM_FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1500, "height": 900})
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    errors = []
    context.on("weberror", lambda error: errors.append(error.error.stack or error.error.message))
    yield context.new_page()
    context.close()
    assert [error for error in errors if "tftrt" in error or "file:" in error] == []


@pytest.fixture(scope="session")
def logdir(tmp_path_factory):
    root = tmp_path_factory.mktemp("logdir")
    for name, case in {
        "bert": "tf2.13-bert",
        "dynamic": "tf2.13-bert-dynamic",
        "resnet": "tf1.15-resnet50",
        "retinanet": "tf2.13-retinanet",
        "float64": "tf2.13-float64-no-engines",
    }.items():
        shutil.copytree(corpus(case), root / name)
    for name in ("bert", "retinanet"):  # these show a conversion that has no original
        shutil.rmtree(root / name / "original")
    with open(root / "bert" / "convert.log", "a") as log:
        log.write(FALLBACK)
    (root / "broken").mkdir()
    (root / "broken" / "saved_model.pb").write_bytes(
        (root / "bert/converted/saved_model.pb").read_bytes()[:9999]
    )
    shutil.copy(corpus("tf2.13-lstm/convert.log"), root / "alone.log")
    shutil.copytree(ROOT / "demo_logs" / "illustration", root / "illustration")
    made_up.write(root / "hostile.pb", made_up.hostile())
    made_up.write(root / "opaque.pb", made_up.opaque_engine())
    made_up.write(root / "signatures.meta", made_up.two_signatures())
    write_recording(root / "failed", Recording(log_text="Killed", error="The converter ran out of memory."))
    measured = [Measurement("native", 900.0, 8.0, 50), Measurement("converted", 4000.0, 2.0, 50)]
    mobilenet = read_model(converted("tf2.13-mobilenet"))
    write_recording(
        root / "measured", Recording(mobilenet, measurements=measured, preview=True, note="Made-up times")
    )
    return root


@pytest.fixture(scope="session")
def server(logdir):
    with tensorboard("--logdir", logdir) as url:
        yield url


@pytest.fixture
def open_tab(page, server):
    """Opens the tab's own frame, which loads much sooner than TensorBoard's page around it."""
    return lambda run, **address: Tab.alone(page, server, run=run, **address)
