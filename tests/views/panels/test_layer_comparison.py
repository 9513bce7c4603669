"""Two runs' layers side by side, with a ratio of times only for like with like.

The times are made up, except the public ones.
"""

import shutil

import pytest

from tests.command import run, run_json
from tests.corpus import ROOT, public
from tests.made_up_layer_exports import engine_run, layer, layer_info, layer_times
from tests.made_up_serialized_engines import tagged_engine
from tftrt_board.catalog import load_run
from tftrt_board.model.run import Run
from tftrt_board.views.panels.engine_layers import (
    layers_comparison,
    layers_comparison_lines,
)

REFORMAT = "Reformatting CopyNode for Input Tensor 0 to a"


def compared(a, b):
    return layers_comparison(engine_run(layer_times(a)), engine_run(layer_times(b)))


def test_other_fusions_and_reformats_are_still_the_same_work():
    result = compared({"a": 2, "b": 2}, {REFORMAT: 1, "a + b": 1})
    assert (result["speedup"], result["no_speedup_reason"]) == (2, None)


def test_a_part_of_an_engine_is_not_a_faster_engine():
    result = compared({"a": 1, "b": 3}, {"a": 1})
    assert result["speedup"] is None and "75% of A's time" in result["no_speedup_reason"]


def test_a_profile_of_only_some_layers_gives_no_ratio():
    info = layer_info(["a", "b"])
    a, b = (engine_run(info, layer_times(times)) for times in ({"a": 1, "b": 1}, {"a": 1}))
    assert layers_comparison(a, b)["speedup"] is None


def test_another_batch_gives_no_ratio():
    info = layer_info([layer("a")])
    larger = layer_info([{**layer("a"), "Inputs": [{"Name": "x", "Dimensions": [4, 8]}]}])
    a, b = (engine_run(text, layer_times({"a": 1})) for text in (info, larger))
    assert "[1,8] in A and [4,8] in B" in layers_comparison(a, b)["no_speedup_reason"]


def test_exports_of_only_some_engines_give_no_ratio(tmp_path):
    whole, part = ROOT / "demo_logs" / "illustration", tmp_path / "part"
    shutil.copytree(whole, part, ignore=shutil.ignore_patterns("*_002.*", "*_000.*"))
    assert run_json("compare", whole, whole)["engine_layers"]["speedup"] == 1
    assert run_json("compare", whole, part)["engine_layers"]["speedup"] is None
    out = run("compare", whole, part).out
    assert "different parts of the model" in out and "× faster" not in out


def test_a_serialized_engine_has_no_time_to_compare(tmp_path):
    (tmp_path / "engine").write_bytes(tagged_engine(["a"]))
    (tmp_path / "times").write_text(layer_times({"a": 1}))
    assert "A has layers with no times" in run("compare", tmp_path / "engine", tmp_path / "times").out


def test_real_builds_of_one_network_get_a_ratio_and_others_none():
    fp32, fp16, other = (
        public(f"engine-json/trex-{name}") for name in ("tf-resnet-fp32", "tf-resnet-fp16", "mobilenet-qat")
    )
    assert "B is 2.90 × faster" in run("compare", fp32, fp16).out
    assert run_json("compare", other, fp16)["engine_layers"]["speedup"] is None


def test_layers_that_were_fused_differently_share_a_row():
    a = engine_run(layer_times({"conv + relu": 4, "pool": 1}))
    b = engine_run(layer_times({"conv": 1, "PWN(relu, add)": 1, "new": 3}))
    rows = layers_comparison(a, b)["rows"]
    assert [(row["sources"], row["a"]["ms"], row["b"]["ms"]) for row in rows] == [
        (["conv", "relu", "add"], 4, 2),
        (["pool"], 1, None),
        (["new"], None, 3),
    ]
    assert layers_comparison(a, Run("no layers")) is None


def test_the_public_resnet_aligns_in_fp32_and_fp16():
    runs = [load_run(public(f"engine-json/trex-tf-resnet-{precision}")).run for precision in ("fp32", "fp16")]
    comparison = layers_comparison(*runs)
    assert all(row["a"]["layers"] and row["b"]["layers"] for row in comparison["rows"])
    for side, count in (("a", 103), ("b", 86)):
        assert sum(len(row[side]["layers"]) for row in comparison["rows"]) == count
        total = sum(row[side]["ms"] for row in comparison["rows"])
        assert total == pytest.approx(comparison[side][0]["total_ms"])
    assert layers_comparison_lines(comparison)[1].endswith("86 layers, 4.27 ms")
