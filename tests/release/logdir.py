"""The files that each release is asked about."""

import contextlib
import shutil
from pathlib import Path

import tftrt_board
from tests.corpus import ROOT, corpus
from tftrt_board.model.run import Recording
from tftrt_board.model.settings import Settings
from tftrt_board.readers.models import read_model
from tftrt_board.recording.writer import write_recording

_DEMO_RUNS = (
    *("bert/default", "bert/dynamic", "bert/fixed"),
    *("detector", "float64-regressor", "illustration", "resnet50"),
)
_CASES = (
    *("tf1.15-resnet50", "tf2.13-lstm", "tf2.13-float64-no-engines", "tf2.13-mobilenet-denylist"),
    *("format-1", "profiles", "models/resnext"),
)
# These are made up, since building or running an engine needs a GPU. The lines have TensorFlow's wording.
# The asset has only as much of TensorRT 8.0's layout as surrounds the names of three layers.
_ENGINE_ASSET = Path(__file__).parent / "made_up/trt-serialized-engine.TRTEngineOp_000_001"
_FALLBACK = (
    "Engine retrieval for input shapes: [[8,128,256]] failed. "
    "Running native segment for TRTEngineOp_000_000\n"
)
_FAILED_SEGMENT = (
    "TensorRT node TRTEngineOp_0 added for segment 0 consisting of 556 nodes failed: made up. "
    "Fallback to TF...\n"
)


def make_logdir(root):
    for name in _DEMO_RUNS:
        shutil.copytree(ROOT / "demo_logs" / name, root / name)
    for name in _CASES:
        shutil.copytree(corpus(name), root / name)
    _add_what_needs_a_gpu(root / "tf2.13-mobilenet-denylist")
    _add_files_without_a_model(root)
    _add_recordings(root)
    return root


def _add_what_needs_a_gpu(case):
    with open(case / "convert.log", "a") as log:
        log.write(_FALLBACK)
    shutil.copy(_ENGINE_ASSET, _folder(case / "converted/assets"))


def _add_files_without_a_model(root):
    log = corpus("tf2.13-retinanet/convert.log").read_text() + _FALLBACK
    (_folder(root / "log-alone") / "convert.log").write_text(log)
    for export in (root / "illustration").glob("*_000_000.*.json"):
        shutil.copy(export, _folder(root / "layers-alone/deep/down"))
    model = corpus("tf2.13-lstm/converted/saved_model.pb").read_bytes()
    (_folder(root / "damaged") / "saved_model.pb").write_bytes(model[:9999])


def _add_recordings(root):
    with contextlib.suppress(MemoryError), tftrt_board.record(root / "failed"):
        raise MemoryError("made up")
    with tftrt_board.record(root / "measured") as recorded:
        recorded.add(corpus("tf2.13-mobilenet/converted"))
        recorded.measure("converted", lambda: None, calls=2)  # format-1 has this label, so the two are ranked
    frozen = corpus("tf1.15-resnet50/frozen_graph.pb")
    tftrt_board.log_graph(root / "failed-segment", frozen, log=_FAILED_SEGMENT)
    # No op has this type, so the plan has no reason to change the denylist.
    denied = Settings(op_denylist=("Erf",))
    write_recording(root / "denied", Recording(read_model(corpus("tf2.13-lstm/converted")), settings=denied))


def _folder(path):
    path.mkdir(parents=True, exist_ok=True)
    return path
