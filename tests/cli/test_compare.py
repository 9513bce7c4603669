"""`compare`, on real conversions and on made-up graphs that are small enough to check by eye."""

from collections import Counter

from tests import edits
from tests.command import cached_report, report, run, run_json
from tests.corpus import converted, corpus, public
from tests.made_up_graphs import add_engine, graph_def, write

CLEAN, SPLIT = converted("tf2.13-mobilenet"), converted("tf2.13-mobilenet-denylist")
INPUT = ("x", "Placeholder", [])


def native_ops(case):
    return {op["name"] for op in cached_report(converted(case))["native"]}


def test_moved_ops_are_matched_by_name():
    result = run_json("compare", corpus("tf2.13-bert"), corpus("tf2.13-bert-dynamic"))
    assert set(result["to_tensorrt"]) == native_ops("tf2.13-bert") - native_ops("tf2.13-bert-dynamic")
    assert result["to_native"] == []
    assert sum(layer["to_tensorrt"] for layer in result["by_layer"]) == 612
    assert Counter(move["code"] for move in result["moves"]).most_common(1)[0][0] == "needs_dynamic_shape"
    strips = [sum(ops for ops, _ in each["strip"]) for each in result["runs"]]
    assert strips == [832, 832]


def test_engines_split_one_way_and_merge_the_other():
    there, back = run_json("compare", CLEAN, SPLIT), run_json("compare", SPLIT, CLEAN)
    assert set(there["to_native"]) == set(back["to_tensorrt"]) == native_ops("tf2.13-mobilenet-denylist")
    assert [(each["kind"], len(each["after"])) for each in there["engines"]] == [("split", 5)]
    assert [each["kind"] for each in back["engines"]] == ["merged"]
    assert "4 ops moved out of TensorRT" in run("compare", CLEAN, SPLIT).out


def test_engine_numbers_do_not_matter(tmp_path):
    data = (SPLIT / "saved_model.pb").read_bytes().replace(b"TRTEngineOp_000_", b"TRTEngineOp_007_")
    (tmp_path / "saved_model.pb").write_bytes(data)
    result = run_json("compare", SPLIT, tmp_path)
    assert (result["to_tensorrt"], result["to_native"], result["engines"]) == ([], [], [])


def test_every_original_op_has_a_fate():
    folder = corpus("tf1.15-resnet50")
    alone, given = (
        run_json("compare", folder),
        run_json("compare", folder / "frozen_graph.pb", folder / "trt_graph.pb"),
    )
    fates = Counter(op["fate"] for op in alone["original"])
    assert alone["original"] == given["original"]
    assert fates["engine"] + fates["added"] == 232
    assert sum(fates.values()) - fates["added"] == report(folder / "frozen_graph.pb")["ops_native"]
    assert {op["op"] for op in alone["original"] if op["fate"] == "added"} == {"Transpose"}


def test_a_logdir_gives_a_table_of_the_settings_that_differ(tmp_path):
    for case in ("tf2.13-bert", "tf2.13-bert-dynamic"):
        edits.copy(corpus(case), tmp_path / case)
    header, *rows = run("compare", tmp_path).out.partition("\n\n")[0].splitlines()
    assert header.split() == ["Run", "use_dynamic_shape", "Engines", "Coverage", "Switches", "Findings"]
    assert [row.split()[1:4] for row in rows] == [["False", "20", "11%"], ["True", "20", "84%"]]
    ambiguous = run("compare", tmp_path, CLEAN)
    assert (ambiguous.status, "several runs" in ambiguous.err) == (2, True)


def test_different_models_are_said_to_be():
    assert "different models" in run("compare", CLEAN, converted("tf2.13-lstm")).out


def test_two_layer_exports_compare():
    paths = [public(f"engine-json/trex-tf-resnet-{precision}") for precision in ("fp32", "fp16")]
    assert "Engine layers" in run("compare", *paths).out


def unconverted(folder):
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
    result = run_json("compare", unconverted(tmp_path), with_an_engine(tmp_path))
    assert (sorted(result["only_in_a"]), result["only_in_b"]) == (["folded", "gone"], ["extra"])
    assert (result["shared_ops"], result["to_tensorrt"], result["to_native"]) == (2, ["a"], [])


def test_an_engine_is_new_one_way_and_dropped_the_other(tmp_path):
    a, b = unconverted(tmp_path), with_an_engine(tmp_path)
    assert run_json("compare", a, b)["engines"] == [{"kind": "new", "before": [], "after": ["TRTEngineOp_0"]}]
    assert [each["kind"] for each in run_json("compare", b, a)["engines"]] == ["dropped"]


def test_each_fate_of_an_original_op(tmp_path):
    ops = run_json("compare", unconverted(tmp_path), with_an_engine(tmp_path))["original"]
    fates = {op["name"]: op["fate"] for op in ops}
    assert fates == {"a": "engine", "b": "native", "folded": "folded", "gone": "gone", "extra": "added"}
