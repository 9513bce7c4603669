"""The tab is active only with TF-TRT, and a logdir without it raises no false alarm."""

import gzip
import threading

import pytest

from tests import edits
from tests.command import run
from tests.corpus import ROOT, converted, corpus
from tests.made_up_graphs import dense_net
from tests.made_up_logs import NO_TENSORRT
from tests.plugin_client import get, listing, load, wait_for_warm_up
from tftrt_board.catalog import Catalog
from tftrt_board.catalog.contents import loaders

DEMO = ROOT / "demo_logs"
SAVED = corpus("tf2.13-lstm/original/saved_model.pb").read_bytes()
CONVERTED = (converted("tf2.13-lstm") / "saved_model.pb").read_bytes()
HDF5 = b"\x89HDF\r\n\x1a\n" + bytes(99)  # made up, as are the logs of training
SLURM = f"{NO_TENSORRT}\nEpoch 1/2\n"
OLD_SLURM = (
    "W dso_loader.cc:64] Could not load dynamic library 'libnvinfer.so.7'; dlerror: libnvinfer.so.7: cannot "
    "open shared object file\nW py_utils.cc:38] TF-TRT Warning: Cannot dlopen some TensorRT libraries.\n"
    "I gpu_device.cc:1613] Created device /job:localhost/replica:0/task:0/device:GPU:0 with 9 MB memory\n"
)
CRASH = 'Traceback (most recent call last):\n  File "train.py", line 1, in <module>\nValueError: nan\n'
TRACE = b'{"traceEvents": [{"ph": "X", "name": "dense/MatMul:MatMul", "pid": 1, "tid": 1, "dur": 1}]}'


def filled(folder, content):
    """From a file or folder to copy, or from contents by file name. Scalars are always beside it."""
    edits.write_events(folder / "train", edits.scalars(9))
    if not isinstance(content, dict):
        return edits.copy(content, folder / content.name).parent
    for name, data in content.items():
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def in_events(graph):
    return {"events.out.tfevents.2": edits.event(file_version="2") + edits.event(graph_def=graph)}


TRAINING = {
    "the warning at import": {"slurm-1.out": SLURM},
    "the older warning": {"slurm-1.out": OLD_SLURM},
    "the warning and a crash": {"slurm-1.out": SLURM + CRASH},
    "a training graph": in_events(dense_net(stage="trained").SerializeToString()),
    "a session's timings": corpus("profiles/session"),
    "a SavedModel and its profile": corpus("tf2.13-mobilenet/original"),
    "a packed trace": {"host.trace.json.gz": gzip.compress(TRACE)},
    "a frozen graph": corpus("tf1.15-resnet50/frozen_graph.pb"),
    "a graph and its frozen copy": corpus("faults/frozen-copy"),
    "Keras checkpoints": {"1.h5": HDF5},
    "a damaged SavedModel": {"saved_model.pb": SAVED[:30_000]},
}
TFTRT = {
    "a converted SavedModel": converted("tf2.13-lstm"),
    "a converted graph in events": corpus("events/tf1-siblings"),
    "a converted function's trace": corpus("events/tf2-trace-export"),
    "a conversion with no engine": converted("tf2.13-float64-no-engines"),
    "a conversion with no trace": {
        "after": dense_net(stage="folded").SerializeToString(),
        "before": dense_net().SerializeToString(),
    },
    "a recorded run": DEMO / "float64-regressor",
    "a conversion's log": corpus("tf2.13-lstm/convert.log"),
    "a failed conversion's log": corpus("faults/no-tensorrt-traceback/convert.log"),
    "a server's log": corpus("faults/empty-batch/run.log"),
    "a profile with engines": DEMO / "illustration/made-up.xplane.pb",
    "a packed trace with engines": {"t.json.gz": gzip.compress(TRACE.replace(b":MatMul", b":TRTEngineOp"))},
    "a layer export": DEMO / "illustration/made-up.TRTEngineOp_000_000.layers.json",
    "a serialized engine": {"model.engine": b"ptrt" + bytes(99)},
    "a damaged conversion": {"saved_model.pb": CONVERTED[:-100]},
}


@pytest.mark.parametrize("case", [*TRAINING, *TFTRT])
def test_the_tab_is_active_only_with_tftrt(tmp_path, case):
    catalog = Catalog({"": filled(tmp_path, {**TRAINING, **TFTRT}[case])})
    assert catalog.has_tftrt(None) == (case in TFTRT)
    found = catalog.listing()
    assert found.runs or found.notices
    assert catalog.has_tftrt(None) == (case in TFTRT)


def test_training_is_not_parsed_until_the_tab_is_chosen(tmp_path, monkeypatch):
    wait_for_warm_up()  # of earlier tests' plugins
    read = []
    for name in ("flatten", "read_profile"):
        real = getattr(loaders, name)
        monkeypatch.setattr(loaders, name, lambda *args, real=real: read.append(real) or real(*args))
    plugin = load(filled(tmp_path, corpus("tf2.13-mobilenet/original")))
    wait_for_warm_up()
    assert (plugin.is_active(), read) == (False, [])
    assert get(plugin, "summary", run="original").json["has_timing"]


def test_a_conversion_that_is_still_being_read_makes_the_tab_active(tmp_path, monkeypatch):
    is_stuck, may_go_on, real = threading.Event(), threading.Event(), loaders.flatten
    monkeypatch.setattr(loaders, "flatten", lambda model: (is_stuck.set(), may_go_on.wait(), real(model))[-1])
    try:
        for case in ("tf2.13-lstm", "tf2.13-float64-no-engines"):
            is_stuck.clear()
            plugin = load(converted(case))
            is_stuck.wait()
            assert plugin.is_active()
    finally:
        may_go_on.set()
        wait_for_warm_up()


@pytest.mark.parametrize("log", [SLURM, OLD_SLURM, SLURM + CRASH])
def test_the_warning_at_import_is_offered_and_is_no_error(tmp_path, log):
    plugin = load(filled(tmp_path, {"slurm-1.out": log}))
    assert listing(plugin)["first"] == "slurm-1.out"
    (finding,) = get(plugin, "findings", run="slurm-1.out").json["findings"]
    assert (finding["code"], finding["severity"]) == ("tensorrt_missing", "info")


@pytest.mark.parametrize("content", [SAVED[:30_000], SAVED[:9], bytes(999), b"", b"Not found", b"\x08\x01"])
@pytest.mark.parametrize("checkpoints", [0, 30])
def test_a_damaged_saved_model_is_named_first_and_checkpoints_share_a_line(tmp_path, content, checkpoints):
    filled(tmp_path, {"saved_model.pb": content, **{f"{n:02}.h5": HDF5 for n in range(checkpoints)}})
    damaged, *quiet = listing(load(tmp_path))["notices"]
    assert (damaged["path"], damaged["is_problem"]) == ("saved_model.pb", True)
    assert [(each["path"], each["is_problem"]) for each in quiet] == [("00.h5", False)] * bool(checkpoints)
    assert all(each["message"].endswith("29 other files: 01.h5, 02.h5 and 27 more") for each in quiet)
    result = run("report", tmp_path)
    assert (result.status, "saved_model.pb: " in result.err, result.err.count("HDF5")) == (
        2,
        True,
        len(quiet),
    )
