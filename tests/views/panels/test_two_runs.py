from tests.analyses import cached_run
from tests.command import run
from tests.corpus import ROOT
from tftrt_board.views.panels.compare.two_runs import comparison_view

BEFORE, FIXED = (ROOT / "demo_logs/bert" / name for name in ("dynamic-uncapped", "fixed"))


def test_what_fix_replaced_is_shown_layer_by_layer():
    comparison = comparison_view(cached_run(BEFORE), cached_run(FIXED))
    assert comparison["headline"] == "24 native ops were replaced by 336 in TensorRT."
    layers = [
        (row["layer"], row["native_only_in_a"], row["tensorrt_only_in_b"]) for row in comparison["by_layer"]
    ]
    assert layers == [(f"layer_{number}", 2, 28) for number in range(12)]
    assert {op["rule"] for op in comparison["unmatched"] if op["only_in"] == "b"} == {"layer_normalization"}
    assert "24 native ops were replaced by 336 in TensorRT." in run("compare", BEFORE, FIXED).out


def test_any_comparison_lists_the_ops_of_one_run():
    comparison = comparison_view(cached_run(FIXED), cached_run(BEFORE))
    for side in "ab":
        listed = [op["name"] for op in comparison["unmatched"] if op["only_in"] == side]
        assert listed == comparison[f"only_in_{side}"] != []
    assert comparison["remarks"] == [
        "Only fixed has 336 ops: 336 in TensorRT and 0 native.",
        "Only dynamic-uncapped has 408 ops: 384 in TensorRT and 24 native.",
    ]
