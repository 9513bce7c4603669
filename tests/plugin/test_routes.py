"""The routes, through the plugin's WSGI applications."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests import made_up_graphs as made_up
from tests.corpus import corpus, expected
from tests.plugin_client import get, listing, load, wait_for_warm_up
from tftrt_board.catalog import Catalog
from tftrt_board.plugin.plugin import logdir_roots
from tftrt_board.views.graph.box import ROOT
from tftrt_board.views.routes.api import ROUTES

BERT = "bert/converted"


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    logdir = tmp_path_factory.mktemp("logdir")
    shutil.copytree(corpus("tf2.13-bert"), logdir / "bert")
    shutil.copytree(corpus("tf1.15-resnet50"), logdir / "resnet")
    made_up.write(logdir / "opaque.pb", made_up.opaque_engine())
    made_up.write(logdir / "long.pb", made_up.chain(3000))
    plugin = load(logdir)
    listing(plugin)
    return plugin


def test_runs_come_with_their_counts(plugin):
    runs = {run["name"]: run for run in listing(plugin)["runs"]}
    assert set(runs) == {BERT, "resnet/trt_graph.pb", "opaque.pb", "long.pb"}
    assert runs[BERT]["counts"]["engine_count"] == 20
    assert plugin.is_active()


def test_an_empty_logdir_is_not_active(tmp_path):
    plugin = load(tmp_path)
    assert listing(plugin)["runs"] == []
    assert not plugin.is_active()


def test_the_summary_has_a_reduction_that_adds_up(plugin):
    summary = get(plugin, "summary", run="resnet/trt_graph.pb").json
    *steps, after = [step["nodes"] for step in summary["reduction"]]
    assert (steps[0], sum(steps), after) == (878, 5, 5)
    assert summary["headline"] == ">99% of ops run in TensorRT"
    assert {pairing["role"] for pairing in summary["pairings"]} == {"original", "log"}


def test_a_pairing_can_be_undone(plugin):
    summary = get(plugin, "summary", run="resnet/trt_graph.pb", original="").json
    assert "before" not in [step["key"] for step in summary["reduction"]]


def test_an_engines_details(plugin):
    details = get(plugin, "details", run=BERT, id="engine:TRTEngineOp_000_000").json
    assert dict(details["facts"])["Batch mode"] == "implicit batch"
    assert dict(details["op_types"]) == {"Mul": 3, "BiasAdd": 1, "Erf": 1, "AddV2": 1}
    assert [link["spec"] for link in details["inputs"]] == ["float32[?,128,256]"]
    assert dict(details["attrs"])["precision_mode"] == "FP16"


def test_a_native_ops_details_quote_the_log(plugin):
    name = "StatefulPartitionedCall/bert/layer_0_attention/key/einsum/Einsum"
    reason = get(plugin, "details", run=BERT, id=f"op:{name}").json["reason"]
    assert (reason["code"], reason["evidence"]) == ("needs_dynamic_shape", "log")
    assert name in corpus("tf2.13-bert/convert.log").read_text().splitlines()[reason["quote"]["line"] - 1]


def test_an_engine_with_unknown_contents_claims_no_share(plugin):
    summary = get(plugin, "summary", run="opaque.pb").json
    assert (summary["headline"], summary["strip"]) == ("1 engine", [])
    (engine,) = [box for box in get(plugin, "level", run="opaque.pb").json["root"]["boxes"] if box["engines"]]
    assert (engine["kind"], engine["placement"], engine["children"]) == ("engine", "tensorrt", 0)
    assert "does not hold" in get(plugin, "details", run="opaque.pb", id=engine["id"]).json["note"]
    assert get(plugin, "engines", run="opaque.pb").json["engines"][0]["ops"] is None


def test_the_whole_graph_counts_an_engine_of_unknown_contents(plugin):
    details = get(plugin, "details", run="opaque.pb", id=ROOT).json
    assert dict(details["facts"])["Engines"] == "1"


def test_tables_and_overlays_cover_every_op(plugin):
    assert len(get(plugin, "engines", run=BERT).json["engines"]) == len(expected("tf2.13-bert")["engines"])
    native = get(plugin, "native", run=BERT).json["ops"]
    assert len(native) == 744
    overlay = get(plugin, "overlay", run=BERT, name="reason").json
    assert overlay["ops"] == {row["id"]: row["code"] for row in native}
    model = get(plugin, "scopes", run=BERT).json["scopes"][0]
    assert model["flops"] == get(plugin, "work", run=BERT).json["flops"] > 0


def test_a_findings_change_gives_the_predicted_run(plugin):
    change = get(plugin, "findings", run=BERT).json["findings"][0]["change"]
    summary = get(plugin, "summary", run=BERT, **change).json
    assert summary["predicted"]
    assert summary["counts"]["ops_in_engines"] > 600


@pytest.mark.parametrize(
    "text, total",
    [("TRT", 20), ("erf", 12), ("^Softmax$", 12), (r"layer_1[01]_ffn/Gelu/Erf", 2), ("Einsum(", 0), ("é", 0)],
)
def test_search(plugin, text, total):
    result = get(plugin, "search", run=BERT, q=text).json
    assert (result["total"], len(result["hits"])) == (total, total)


def test_search_totals_more_than_it_lists(plugin):
    result = get(plugin, "search", run="long.pb", q="relu").json
    assert (result["total"], len(result["hits"])) == (3000, 2000)


@pytest.mark.parametrize(
    "pattern", [r"(.*)*(.*)*(.*)*!", r"(\w+)+\W\W$", "((a{1000}){1000}){1000}", r"(.)\1"]
)
def test_a_pattern_that_would_backtrack_for_ever_is_answered(plugin, pattern):
    assert get(plugin, "search", run=BERT, q=pattern).json["total"] == 0


@pytest.mark.parametrize(
    "route, query, cause",
    [
        ("summary", {}, "'run'"),
        ("summary", {"run": "../bert"}, "no run named"),
        ("summary", {"run": BERT, "log": "../elsewhere.log"}, "no log named"),
        ("summary", {"run": BERT, "max_engines": "many"}, "whole number"),
        ("summary", {"run": BERT, "minimum_segment_size": "-5"}, "1 or more"),
        ("summary", {"run": BERT, "dynamic_shape": "maybe"}, "true or false"),
        ("best", {"chosen": '{"a": {"log": 1}}'}, "as text"),
        ("export", {"run": BERT, "include": "absent"}, "no run named 'absent'"),
        ("work", {"run": BERT, "shapes": '{"token_ids": [0]}'}, "positive"),
        ("work", {"run": BERT, "shapes": "[1]"}, "positive"),
        ("level", {"run": BERT, "view": "other"}, "no view"),
        ("details", {"run": BERT, "id": "op:absent"}, "has no"),
        ("overlay", {"run": BERT, "name": "other"}, "no overlay"),
    ],
)
def test_a_bad_request_is_told_its_cause(plugin, route, query, cause):
    response = get(plugin, route, **query)
    assert response.status_code == 400
    assert cause in response.json["error"]


@pytest.mark.parametrize(
    "query, engines", [({"dynamic_shape": "True", "max_engines": "-1"}, 25), ({"max_engines": "007"}, 7)]
)
def test_other_spellings_of_a_setting(plugin, query, engines):
    assert get(plugin, "summary", run=BERT, **query).json["counts"]["engine_count"] == engines


def test_a_request_about_another_revision_is_refused(plugin):
    revision = next(run["revision"] for run in listing(plugin)["runs"] if run["name"] == BERT)
    assert get(plugin, "engines", run=BERT, revision=revision).status_code == 200
    assert get(plugin, "engines", run=BERT, revision="older").status_code == 409
    assert get(plugin, "engines", run="gone", revision=revision).status_code == 409


def test_a_model_beside_the_logdir_cannot_be_asked_for(tmp_path):
    outside = made_up.write(tmp_path / "outside.pb", made_up.chain(3))
    made_up.write(tmp_path / "logdir" / "inside.pb", made_up.chain(3))
    plugin = load(tmp_path / "logdir")
    inside = listing(plugin)["first"]
    for name in (str(outside), "../outside.pb"):
        assert get(plugin, "summary", run=name).status_code == 400
        assert get(plugin, "summary", run=inside, original=name).status_code == 400
    assert not any("*" in route for route in plugin.get_plugin_apps())


def test_many_clients_get_one_answer(tmp_path):
    shutil.copytree(corpus("tf2.13-retinanet"), tmp_path / "model")
    plugin = load(tmp_path)
    name = listing(plugin)["first"]
    with ThreadPoolExecutor(20) as pool:
        answers = set(pool.map(lambda _: get(plugin, "native", run=name).data, range(20)))
    assert len(answers) == 1
    assert b"needs_dynamic_shape" in answers.pop()


def test_a_fault_stays_inside_the_plugin(plugin, monkeypatch, own_faults):
    def fail(*_):
        raise RuntimeError("made up")

    wait_for_warm_up()
    monkeypatch.setitem(ROUTES, "summary", fail)
    monkeypatch.setattr(Catalog, "has_tftrt", fail)
    response = get(plugin, "summary", run=BERT)
    assert response.status_code == 500
    assert "a fault in tftrt_board, not in your files (RuntimeError: made up)" in response.json["error"]
    assert plugin.is_active() is False
    assert len(own_faults) == 2
    own_faults.clear()


@pytest.mark.parametrize(
    "spec, roots",
    [
        ("a:/x,b:y/z", {"a": "/x", "b": "y/z"}),
        ("a:s3://bucket/x,/y", {"a": "s3://bucket/x", "y": "/y"}),
        ("gs://bucket/x", {"": "gs://bucket/x"}),
        ("/x/a:b", {"": "/x/a:b"}),
    ],
)
def test_logdir_spec(spec, roots):
    assert logdir_roots("", spec) == roots
