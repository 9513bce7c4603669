from collections import Counter

from tests import edits
from tests.command import report, run, run_json
from tests.corpus import converted, corpus, public

CLEAN, SPLIT = converted("tf2.13-mobilenet"), converted("tf2.13-mobilenet-denylist")


def native(case):
    return {op["name"] for op in report(converted(case))["native"]}


def test_moved_ops_are_matched_by_name():
    result = run_json("compare", corpus("tf2.13-bert"), corpus("tf2.13-bert-dynamic"))
    assert set(result["to_tensorrt"]) == native("tf2.13-bert") - native("tf2.13-bert-dynamic")
    assert result["to_native"] == []
    assert sum(layer["to_tensorrt"] for layer in result["by_layer"]) == 612
    assert Counter(move["code"] for move in result["moves"]).most_common(1)[0][0] == "needs_dynamic_shape"
    strips = [sum(ops for ops, _ in each["strip"]) for each in result["runs"]]
    assert strips == [832, 832]


def test_engines_split_one_way_and_merge_the_other():
    there, back = run_json("compare", CLEAN, SPLIT), run_json("compare", SPLIT, CLEAN)
    assert set(there["to_native"]) == set(back["to_tensorrt"]) == native("tf2.13-mobilenet-denylist")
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
