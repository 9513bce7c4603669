from tests import made_up_graphs as made_up
from tests.command import cached_report, report, run, run_json
from tests.corpus import converted, corpus

BERT = corpus("tf2.13-bert")


def test_the_text_opens_with_the_verdict_and_quotes_the_log():
    result = run("report", BERT, "--details")
    assert result.status == 0
    assert result.out.splitlines()[1].strip() == "11% of ops run in TensorRT · 20 engines · FP16 · TF 2.13"
    assert "convert.log:23: Not a TF-TRT candidate, (Op type: Reshape)" in result.out


def test_the_json_has_the_public_keys_with_or_without_a_model():
    model, log = cached_report(BERT), cached_report(BERT / "convert.log")
    assert model.keys() == log.keys()
    assert model.keys() >= {
        "name",
        "engine_count",
        "nodes_before",
        "nodes_after",
        "nodes_in_engines",
        "timing",
    }
    assert model["native"][0]["reason"].keys() >= {"code", "evidence", "converter_message"}
    assert model["findings"][0].keys() >= {"code", "severity", "message", "remedy"}
    assert (model["nodes_before"], model["engine_layers"], model["timing"]) == (2034, [], None)
    assert cached_report(converted("tf2.13-bert"))["nodes_before"] is None


def test_unknown_dimensions_wait_for_an_input_shape():
    model = converted("tf2.13-retinanet")
    assert "give --input-shape images=" in run("report", model).out
    small, large = (
        report(model, "--input-shape", shape)["flops"] for shape in ("1x128x128x3", "images=2,128,128,3")
    )
    assert (small["unknown_ops"], large["total"]) == (0, 2 * small["total"])
    for shape, cause in (("x=1,2,2,3", "inputs: images"), ("1,128,128,4", "does not fit")):
        result = run("report", model, "--input-shape", shape)
        assert (result.status, cause in result.err) == (2, True)


def test_names_stay_text_in_the_terminal_and_in_markdown(tmp_path):
    graph = made_up.hostile()
    graph.node[1].op = graph.node[2].op = "\x1b[2J<img src=x>[a](b) @team `"
    path = made_up.write(tmp_path / "a|b.pb", graph)
    assert "\x1b" not in run("report", path).out
    markdown = run("report", path, "--markdown").out
    assert markdown.startswith("## a\\|b.pb\n")
    assert r"\<img src=x\>\[a\](b)" in markdown
    assert "@team" not in markdown


def test_a_what_if_is_marked_and_matches_the_converter():
    (predicted,) = run_json("what-if", corpus("tf2.13-retinanet"), "--minimum-segment-size", 10)["runs"]
    real = cached_report(corpus("tf2.13-retinanet-min10"))
    assert (predicted["predicted"], real["predicted"]) == (True, False)
    assert {op["name"] for op in predicted["native"]} == {op["name"] for op in real["native"]}
    assert "predicted" in run("what-if", BERT, "--dynamic-shape").out.splitlines()[1]
