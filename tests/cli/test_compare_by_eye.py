"""Comparisons of made-up graphs that are small enough to check by eye."""

from tests.command import run_json
from tests.made_up_graphs import add_engine, graph_def, write

INPUT = ("x", "Placeholder", [])


def native(folder):
    nodes = [
        INPUT,
        ("a", "Relu", ["x"]),
        ("b", "Erf", ["a"]),
        ("folded", "Neg", ["b"]),
        ("gone", "Abs", ["b"]),
    ]
    return write(folder / "native.pb", graph_def(nodes))


def with_an_engine(folder):
    graph = graph_def(
        [INPUT, ("b", "Erf", ["TRTEngineOp_0"]), ("folded", "Const", []), ("extra", "Tanh", ["b"])]
    )
    add_engine(graph, "TRTEngineOp_0", "x", [("a", "Relu", ["input"])])
    return write(folder / "converted.pb", graph)


def test_ops_that_only_one_side_has_are_named_and_the_rest_counted(tmp_path):
    result = run_json("compare", native(tmp_path), with_an_engine(tmp_path))
    assert (sorted(result["only_in_a"]), result["only_in_b"]) == (["folded", "gone"], ["extra"])
    assert (result["shared_ops"], result["to_tensorrt"], result["to_native"]) == (2, ["a"], [])


def test_an_engine_is_new_one_way_and_dropped_the_other(tmp_path):
    a, b = native(tmp_path), with_an_engine(tmp_path)
    assert run_json("compare", a, b)["engines"] == [{"kind": "new", "before": [], "after": ["TRTEngineOp_0"]}]
    assert [each["kind"] for each in run_json("compare", b, a)["engines"]] == ["dropped"]


def test_each_fate_of_an_original_op(tmp_path):
    ops = run_json("compare", native(tmp_path), with_an_engine(tmp_path))["original"]
    fates = {op["name"]: op["fate"] for op in ops}
    assert fates == {"a": "engine", "b": "native", "folded": "folded", "gone": "gone", "extra": "added"}
