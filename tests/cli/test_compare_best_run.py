"""Which run `compare` calls best. The conversions are real unless said; every time is made up."""

import pytest

from tests import edits
from tests.command import run, run_json
from tests.corpus import ROOT, converted, corpus
from tests.made_up_graphs import converted_chain, write
from tftrt_board.catalog import Catalog, Options
from tftrt_board.model.run import Measurement, Recording
from tftrt_board.model.settings import Change
from tftrt_board.readers.models import read_model
from tftrt_board.recording.writer import write_recording
from tftrt_board.views.panels.compare.two_runs import comparison_view
from tools.made_up_profile import COMPUTE, GPU, HOST, Event, kernel, xplane

DEMO = ROOT / "demo_logs"
WHOLE, SPLIT = converted("tf2.13-mobilenet"), converted("tf2.13-mobilenet-denylist")


def record(folder, model, milliseconds=(), **facts):
    measurements = [Measurement(label, 900.0, median, 20) for label, median in dict(milliseconds).items()]
    write_recording(folder, Recording(read_model(model), measurements=measurements, **facts))


def verdicts(*paths):
    return [(each["measure"], each["label"], each["best"]) for each in run_json("compare", *paths)["best"]]


def text(*paths):
    return " ".join(run("compare", *paths).out.split())


def test_runs_are_ranked_within_their_model():
    (best,) = run_json("compare", DEMO)["best"]
    assert [row["name"] for row in best["ranking"]] == [
        "bert/fixed",
        "bert/dynamic-uncapped",
        "bert/dynamic",
        "bert/default",
    ]
    assert "fixed is the best of 4 runs of one model, by placement, not by measured speed" in text(DEMO)


def test_two_runs_go_by_the_paths_that_were_given():
    assert verdicts(SPLIT, WHOLE) == verdicts(WHOLE, SPLIT) == [("placement", None, [str(WHOLE)])]
    assert verdicts(WHOLE, converted("tf2.13-lstm")) == []


def test_a_deeper_model_of_one_family_is_another_model():
    assert verdicts(converted("tf2.13-bert"), converted("tf2.13-bert96")) == []


def test_only_real_conversions_are_candidates(tmp_path):
    record(tmp_path / "whole", WHOLE)
    record(tmp_path / "failed", SPLIT, error="made up")
    assert verdicts(tmp_path) == []
    assert verdicts(corpus("tf2.13-mobilenet/original"), WHOLE) == []
    catalog = Catalog({"": DEMO / "bert"})
    predicted = catalog.open("default", Options(change=Change(use_dynamic_shape=True)))
    assert comparison_view(catalog.open("default"), predicted)["best"] == []


@pytest.mark.parametrize(
    "whole, split, expected",
    [
        ({"trt": 3}, {"trt": 2}, [("latency", "trt", ["split"])]),
        ({"trt": 2.03}, {"trt": 2}, [("latency", "trt", ["split", "whole"])]),
        ({"trt": 2.05}, {"trt": 2}, [("latency", "trt", ["split"])]),
        ({"native": 1, "TF-TRT": 3}, {"native": 9, "TF-TRT": 2}, [("latency", "TF-TRT", ["split"])]),
        ({"tf_fp32": 9}, {"tf_fp32": 1}, [("placement", None, ["whole"])]),
        ({"batch 8": 9}, {"batch 1": 1}, [("placement", None, ["whole"])]),
        ({}, {"trt": 1}, [("placement", None, ["whole"])]),
        ({"a": 1, "b": 9}, {"a": 2, "b": 5}, [("latency", "a", ["whole"]), ("latency", "b", ["split"])]),
    ],
)
def test_measured_time_decides_where_it_is_like_with_like(tmp_path, whole, split, expected):
    record(tmp_path / "whole", WHOLE, whole)
    record(tmp_path / "split", SPLIT, split)
    assert verdicts(tmp_path) == expected


def test_runs_with_no_time_are_ranked_by_placement_alone(tmp_path):
    record(tmp_path / "fast", SPLIT, {"trt": 2})
    record(tmp_path / "slow", SPLIT, {"trt": 3}, preview=True)
    record(tmp_path / "untimed", WHOLE)
    assert verdicts(tmp_path) == [("latency", "trt", ["fast"]), ("placement", None, ["untimed"])]
    said = text(tmp_path)
    assert "2.00 ms for fast and 3.00 ms for slow" in said and "lack of this measurement: untimed" in said
    assert "No GPU was visible for slow" in said


def test_profiles_compare_by_the_time_of_one_call(tmp_path):
    for name, calls, us in (("long", 5, 10), ("short", 1, 20)):
        write(tmp_path / name / "made-up.pb", converted_chain(3))
        kernels = [kernel("k", "TRTEngineOp_0:TRTEngineOp", 100 * call, us) for call in range(calls)]
        launches = [Event("TRTEngineOp_0:TRTEngineOp", 100 * call, 1) for call in range(calls)]
        planes = {GPU: {COMPUTE: kernels}, HOST: {"tf_Compute/1": launches}}
        (tmp_path / name / "host.xplane.pb").write_bytes(xplane(planes))
    assert verdicts(tmp_path) == [("profile", "GPU time", ["long/made-up.pb"])]


def test_a_tie_is_called_one_and_a_difference_in_precision_is_named(tmp_path):
    for precision in ("FP16", "FP32"):
        meta = edits.meta_graph("tf2.13-mobilenet")
        for engine in edits.engines(meta.graph_def):
            engine.attr["precision_mode"].s = precision.encode()
        edits.save_model(tmp_path / precision, meta)
    said = text(tmp_path)
    assert "FP16 and FP32 are tied, by placement" in said and "differ in precision (FP16 and FP32)" in said


def test_a_best_run_that_cannot_work_is_said_to():
    said = text(converted("tf1.15-resnet50-int8-uncalibrated"), converted("tf1.15-resnet50"))
    assert "int8-uncalibrated/trt_graph.pb has an error to fix first" in said
