"""Real conversions give their known right answers."""

from collections import Counter

import pytest

from tests.command import cached_report, numbers, report, run_json
from tests.corpus import ALL_CASES, converted, corpus, expected, public


@pytest.mark.parametrize("case", ALL_CASES)
def test_counts_and_engines(case):
    answer, run = expected(case), cached_report(converted(case))
    for key in ("engine_count", "nodes_in_engines", "ops_in_engines", "ops_native"):
        assert run[key] == answer[key]
    inputs = 0 if case.startswith("tf1") else 1  # the answer counts the function's body alone
    assert run["nodes_after"] == answer["nodes_after"] + inputs
    assert {each["name"]: {"nodes": each["nodes"], "ops": each["ops"]} for each in run["engines"]} == answer[
        "engines"
    ]
    assert Counter(op["op"] for op in run["native"]).items() <= answer["native_ops"].items()


@pytest.mark.parametrize("case", ALL_CASES)
def test_a_folder_pairs_its_log_and_original(case):
    answer = expected(case)
    run = cached_report(corpus(case))
    roles = {pairing["role"] for pairing in run["pairings"]} - {"profile"}
    assert roles == ({"log", "original"} if answer["original"] else {"log"})
    *steps, after = (step["nodes"] for step in run["reduction"])
    assert sum(steps) == after == run["nodes_after"]
    if answer["script_counts"]:
        assert run["nodes_before"] == answer["script_counts"]["native_tf"]
    rejected = answer["rejected"] or {}
    for op in run["native"]:
        assert op["name"] not in rejected or op["reason"]["converter_message"] == rejected[op["name"]]


@pytest.mark.parametrize(
    "writer, case, nodes_before",
    [
        ("tf1-siblings", "tf1.15-resnet50-no-gpu", 878),
        ("tf1-two-graphs-one-run", "tf1.15-resnet50-no-gpu", 878),
        ("tf1-meta-graph-only", "tf1.15-resnet50-no-gpu", None),
        ("tf2-summary-graph", "tf2.13-mobilenet-denylist", None),
        ("tf2-trace-export", "tf2.13-lstm", None),
    ],
)
def test_every_event_writer_gives_what_the_model_does(writer, case, nodes_before):
    logged, saved = cached_report(corpus(f"events/{writer}")), cached_report(converted(case))
    for run in (logged, saved):
        run["engines"] = [(each["name"], each["ops"]) for each in run["engines"]]
    assert numbers(logged) == numbers(saved)
    assert [op["name"] for op in logged["native"]] == [op["name"] for op in saved["native"]]
    assert logged["nodes_before"] == nodes_before


@pytest.mark.parametrize(
    "path, engine_sizes",
    [
        ("trt-graph/serving-half-plus-two-2019", [4, 7]),
        ("trt-graph/tf-testdata-tftrt-2.0", [10]),
        ("zero-engines/serving-half-plus-two-2020", []),
        ("zero-engines/acemyzoe-mnist", []),
        ("unconverted/acemyzoe-mnist-original", []),
        ("unconverted/ssd-mobilenet-v1-metagraph", []),
    ],
)
def test_other_peoples_models_open(path, engine_sizes):
    run = report(public(path))
    assert sorted(engine["nodes"] for engine in run["engines"]) == engine_sizes
    assert ("no_engines" in [finding["code"] for finding in run["findings"]]) == (not engine_sizes)


def test_everything_public_opens_together_without_a_notice():
    result = run_json("report", public(""))
    runs = {run["name"]: run for run in result["runs"]}
    assert result["notices"] == []
    assert runs["unconverted/ssd-mobilenet-v1-metagraph/model.ckpt.meta"]["nodes_after"] == 9562
    assert runs["zero-engines/acemyzoe-mnist"]["nodes_before"] == 20
    assert "zero-engines/serving-half-plus-two-2020" in runs  # a later TensorFlow's, so nobody's original
    assert sum(name.startswith("tftrt-log/ngc-2022-resnet50") for name in runs) == 3
