"""What a conversion's log tells with no model beside it."""

import re

import pytest

from tests.advice.findings.log_reports import by_code, fault, of_lines, write_log
from tests.command import report, run
from tests.corpus import corpus, expected, public
from tests.made_up_logs import WARNING

DETAIL = re.compile(r"Not a TF-TRT|\[Count|^\[Op type|Nodes in segment|dropping")


def log_of(case):
    return corpus(f"{case}/convert.log")


def problems(reported):
    return [each["code"] for each in reported["findings"] if each["severity"] != "info"]


@pytest.mark.parametrize(
    "case, codes",
    [
        ("tf1.15-resnet50", "version_mismatch"),
        ("tf1.15-resnet50-no-gpu", "no_layout_pass version_mismatch fragmented"),
        ("tf1.15-ssd", "control_flow version_mismatch blocking_ops engines_in_loop low_coverage"),
        ("tf2.5-retinanet", "implicit_batch control_flow"),
        ("tf2.13-bert", "implicit_batch engine_cap fragmented low_coverage"),
        ("tf2.13-bert-dynamic", "engine_cap blocking_ops fragmented"),
        ("tf2.13-float64-no-engines", "no_engines blocking_ops"),
        ("tf2.13-lstm", "control_flow implicit_batch low_coverage"),
        ("tf2.13-mobilenet", ""),
        ("tf2.13-mobilenet-denylist", "blocking_ops fragmented"),
        ("tf2.13-retinanet-dynamic", "control_flow engines_in_loop"),
        ("tf2.13-style-capped", "blocking_ops engine_cap fragmented"),
    ],
)
def test_the_problems_that_a_real_log_shows(tmp_path, case, codes):
    reported = report(log_of(case))
    assert problems(reported) == codes.split()
    assert reported["engine_count"] == len(expected(case)["engines"])
    terse = of_lines(
        tmp_path, *(line for line in log_of(case).read_text().split("\n") if not DETAIL.search(line))
    )
    assert set(codes.split()) - {"engines_in_loop", "blocking_ops"} <= by_code(terse).keys()
    assert ("implicit_batch" in by_code(terse)) == ("implicit_batch" in codes)


def test_the_verdict_gives_the_share_that_the_log_states():
    assert (
        "The log puts 5% of the nodes in TensorRT · 1 engine made" in run("report", log_of("tf2.13-lstm")).out
    )


def test_the_remedies_of_one_log_agree():
    found = by_code(report(log_of("tf2.13-bert")))
    assert "use_dynamic_shape=True" in found["implicit_batch"]["remedy"]
    assert "Range" in found["implicit_batch"]["remedy"]
    assert found["engine_cap"]["remedy"].startswith("Change the batch mode first")
    assert not any("minimum_segment_size" in each["remedy"] for each in found.values())


@pytest.mark.parametrize("word, variable", [("Black", "TF_TRT_OP_BLACKLIST"), ("Deny", "TF_TRT_OP_DENYLIST")])
def test_a_denylist_is_named_as_its_release_spells_it(tmp_path, word, variable):
    reported = of_lines(tmp_path, f"{word}listed as TF-TRT candidate, (Op type: Pad), (Op name: pad)")
    assert f"Take Pad off the denylist, {variable}" in by_code(reported)["blocking_ops"]["remedy"]


def test_many_tiny_engines():
    found = by_code(fault("many-tiny-engines"))
    assert "30 engines" in found["fragmented"]["title"]
    assert "120 of 900 nodes" in found["low_coverage"]["message"]


def test_the_output_of_summary_alone(tmp_path):
    text = log_of("tf2.13-bert").read_text()
    reported = of_lines(tmp_path, text[text.index("TRTEngineOP Name") :])
    assert (reported["engine_count"], reported["nodes_in_engines"]) == (20, 152)
    assert problems(reported) == ["fragmented", "low_coverage"]


@pytest.mark.parametrize("after, title", [(800, "TensorRT has at most 11% of the nodes"), (10, None)])
def test_node_counts_alone_give_only_an_upper_bound(tmp_path, after, title):
    lines = ["num_nodes(native_tf): 900", f"num_nodes(tftrt_total): {after}", "num_nodes(trt_only): 2"]
    assert by_code(of_lines(tmp_path, *lines)).get("low_coverage", {}).get("title") == title


def test_a_log_that_shows_a_gpu_or_the_layout_pass_does_not_blame_their_lack(tmp_path):
    assert list(by_code(fault("layout-ran"))) == ["blocking_ops"]
    gpu, refusal, traces = corpus("faults/layout-ran/run.log").read_text().splitlines()
    created = "Created TensorFlow device (/job:localhost/replica:0/task:0/device:GPU:0 with 900 MB memory)"
    for line in (gpu, traces, created, "layout: Graph size after: 90 nodes (4), 99 edges (4), time = 1ms."):
        assert "no_layout_pass" not in by_code(of_lines(tmp_path, line, refusal))
    assert list(by_code(of_lines(tmp_path, refusal))) == ["no_layout_pass"]


def test_a_count_of_zero_alone_has_no_known_cause(tmp_path):
    (finding,) = fault("zero-count-only")["findings"]
    assert "cause is unknown" in finding["message"] and "built without TensorRT" in finding["message"]
    loaded = of_lines(tmp_path, "Running against TensorRT version 5.0.2", "num_nodes(trt_only): 0")
    assert "built without" not in by_code(loaded)["no_engines"]["message"]


def test_a_cut_log_does_not_count_what_is_left(tmp_path):
    reported = of_lines(
        tmp_path,
        "Number of TensorRT candidate segments: 10",
        "Cannot replace segment 0 consisting of 3 nodes by TRTEngineOp_0 (keeping original segment).",
    )
    assert (reported["engine_count"], list(by_code(reported))) == (None, ["conversion_failed", "fragmented"])
    assert by_code(reported)["fragmented"]["title"] == "The model is cut into at least 9 segments"
    assert "1 of 10 segments" in reported["unknowns"][0]


def test_a_report_that_lost_its_heading(tmp_path):
    text = log_of("tf2.13-lstm").read_text()
    reported = of_lines(tmp_path, text[text.index("\t- Enter -> ") :])
    assert problems(reported) == problems(report(log_of("tf2.13-lstm")))


def test_the_oldest_conversion_lines():
    reported = fault("contrib-finished-engine")
    assert [(each["name"], each["nodes"]) for each in reported["engines"]] == [("head/my_trt_op0", 5)]
    assert (reported["engine_count"], reported["tensorflow"]["version"]) == (1, "1.8")


@pytest.mark.parametrize(
    "engine, span",
    [
        ("my_trt_op3", "1.7 to 1.9"),
        ("my_trt_op_3", "1.10 to 1.12"),
        ("TRTEngineOp_3", "1.13 to 2.2"),
        ("TRTEngineOp_0_3", "2.3 to 2.8"),
        ("TRTEngineOp_000_003", "2.9 to 2.17"),
    ],
)
def test_an_engines_name_tells_the_release(tmp_path, engine, span):
    log = write_log(tmp_path, f"{WARNING}Failed to execute engine, retrying with native segment for {engine}")
    assert f"TF {span} (estimated)" in run("report", log).out


def test_old_names_under_contrib():
    assert fault("old-names-version")["tensorflow"] == {"version": "1.12", "estimated": True}


def test_a_log_that_cannot_show_a_problem_says_so():
    out = " ".join(run("report", corpus("faults/running-against")).out.split())
    for part in ("TensorRT 4.0.1 loaded", "too little to tell", "Put the converted model beside it"):
        assert part in out
    assert "a process of its own" in out


def test_a_progress_bar_changes_nothing(tmp_path):
    text = corpus("faults/progress-bar/convert.log").read_bytes().decode()
    plain, reported = of_lines(tmp_path, text.replace("\b", "")), fault("progress-bar")
    assert reported["engine_count"] == plain["engine_count"] == 2
    assert reported["op_report"] == plain["op_report"] != []


def test_a_notebooks_log_of_unbuilt_engines():
    out = run("report", public("tftrt-log/ngc-trt7-not-built")).out
    assert out.count("[not_prebuilt") == 2


def test_the_report_lists_the_engines_of_a_log():
    lines = run("report", corpus("faults/contrib-finished-engine")).out.splitlines()
    assert lines[-1].split() == ["head/my_trt_op0", "5"]


@pytest.mark.parametrize("name", ["zero-count-only", "linked-zero"])
def test_with_no_engine_nothing_is_left_to_serve_or_time(name):
    assert fault(name)["unknowns"] == []


def test_a_quote_names_its_op_where_the_log_does():
    quotes = by_code(report(corpus("tf2.13-lstm/convert.log")))["control_flow"]["quotes"]
    assert all("(Op type: " in quote["text"] for quote in quotes)
