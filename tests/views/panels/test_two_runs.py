from tests.analyses import cached_run
from tests.command import run
from tests.corpus import ROOT, corpus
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


def test_the_other_order_tells_it_too():
    headline = comparison_view(cached_run(FIXED), cached_run(BEFORE))["headline"]
    assert headline == "In fixed, 24 native ops were replaced by 336 in TensorRT."


def test_any_comparison_lists_the_ops_of_one_run():
    runs = (cached_run(corpus(f"tf2.13-lstm/{name}")) for name in ("original", "converted"))
    comparison = comparison_view(*runs)
    for side, title, remark in zip("ab", ("original", "converted"), comparison["remarks"]):
        listed = [op["name"] for op in comparison["unmatched"] if op["only_in"] == side]
        assert listed == comparison[f"only_in_{side}"] != []
        assert remark.startswith(f"Only {title} has {len(listed)} ops: ")
    assert len(comparison["remarks"]) == 2
