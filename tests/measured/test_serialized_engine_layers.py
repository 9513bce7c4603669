"""The layers of built engines in runs. The conversion is real, and its serialized engines are made up."""

import pytest
from google.protobuf import text_format
from tensorboard.compat.proto import graph_pb2

from tests import edits
from tests.command import report, run, run_json
from tests.corpus import converted, public
from tests.made_up_layer_exports import layer_info
from tests.made_up_serialized_engines import CASE, ENGINE, FUSED, LAYERS, SCOPE, tagged_engine, write_asset
from tftrt_board.catalog import Catalog
from tftrt_board.model.run import Recording
from tftrt_board.readers import serialized_engines
from tftrt_board.readers.models import read_model
from tftrt_board.recording.writer import write_recording
from tftrt_board.views.routes.api import ROUTES
from tftrt_board.views.routes.query import Query
from tftrt_board.views.routes.request import Request

OTHER = "TRTEngineOp_000_000"
LARGE = bytes(100_000)  # a small engine is kept with the graph, or read with the start of its file


@pytest.fixture
def model(tmp_path):
    folder = edits.copy(converted(CASE), tmp_path / "model")
    write_asset(folder, ENGINE, tagged_engine(LAYERS, weights=LARGE))
    return folder


def counts(reported):
    return [(each["engine"], each["layer_count"], each["from_plan"]) for each in reported["engine_layers"]]


def ask(catalog, route, **query):
    return ROUTES[route](Request(catalog, Query(query)))


def test_an_asset_tells_what_was_fused_and_where_reformats_are(model):
    (engine,) = report(model)["engine_layers"]
    ops = [f"{SCOPE}Conv1/Conv2D", f"{SCOPE}Conv1_relu/Relu6"]
    assert (engine["fused_count"], engine["reformat_count"], engine["total_ms"]) == (1, 1, None)
    reformat, fused, _ = engine["layers"]
    assert (fused["ops"], fused["fused"], fused["type"]) == (ops, True, "Convolution")
    assert reformat["reformat"] == {"side": "before", "layer": FUSED, "ops": ops}


@pytest.mark.parametrize("flags", [[], ["--markdown"], ["--json"]])
def test_every_report_marks_the_source(model, flags):
    assert "undocumented" in run("report", model, *flags).out


def test_each_cached_engine_is_listed_with_its_shape(model):
    write_asset(model, ENGINE, tagged_engine(LAYERS), tagged_engine(LAYERS[1:]))
    found = [(each["built_for"], each["layer_count"]) for each in report(model)["engine_layers"]]
    assert found == [("[1,3]", 3), ("[2,3]", 2)]


def test_an_export_takes_precedence_for_its_engine_alone(model):
    write_asset(model, OTHER, tagged_engine(["a"]))
    (model.parent / "layers.json").write_text(layer_info([FUSED], ["TensorRTInputPH_0"]))
    assert counts(report(model.parent)) == [(ENGINE, 1, False), (OTHER, 1, True)]


def test_a_damaged_asset_gives_no_layers_and_spares_the_others(model):
    asset = write_asset(model, OTHER, tagged_engine(["conv"], "8.6"))
    asset.write_bytes(asset.read_bytes().replace(b"conv", b"cony"))
    assert counts(report(model)) == [(ENGINE, 3, True)]
    assert f"The layers of {OTHER} could not be read" in run("report", model).out


def test_a_what_if_has_no_layers(model):
    assert run_json("what-if", model, "--dynamic-shape")["runs"][0]["engine_layers"] == []


@pytest.mark.parametrize("weights", [b"", LARGE], ids=["small", "large"])
@pytest.mark.parametrize("container", ["binary", "text", "events"])
def test_a_serialized_engine_in_the_graph(tmp_path, container, weights):
    graph = graph_pb2.GraphDef()
    for name, layers in (("TRTEngineOp_0", ["a"]), ("scope/TRTEngineOp_0", ["a", "b"])):
        graph.node.add(name=name, op="TRTEngineOp").attr["serialized_segment"].s = tagged_engine(
            layers, weights=weights
        )
    content = {
        "binary": graph.SerializeToString(),
        "text": text_format.MessageToString(graph).encode(),
        "events": edits.event(file_version="brain.Event:2")
        + edits.event(graph_def=graph.SerializeToString()),
    }
    (tmp_path / "file").write_bytes(content[container])
    assert sorted(counts(report(tmp_path))) == [("TRTEngineOp_0", 1, True), ("scope/TRTEngineOp_0", 2, True)]


def test_real_static_engines():
    reported = report(public("trt-graph/serving-half-plus-two-2019"))
    assert counts(reported) == [("TRTEngineOp_0", 8, True), ("TRTEngineOp_1", 4, True)]


def test_listing_and_the_first_picture_read_no_serialized_engine(model, monkeypatch):
    (model.parent / "bare.plan").write_bytes(tagged_engine(["a"], weights=LARGE))
    sizes, read = [], serialized_engines._layer_names
    monkeypatch.setattr(
        serialized_engines, "_layer_names", lambda stream, span: sizes.append(span.size) or read(stream, span)
    )
    catalog = Catalog({"": model.parent})
    assert [each.name for each in catalog.listing().runs] == ["model", "bare.plan"]
    ask(catalog, "level", run="model")
    assert ask(catalog, "summary", run="model")["has_engine_layers"] and not sizes
    for route in ("layers", "findings", "layers_dot"):
        ask(catalog, route, run="model")
    assert len(sizes) == 1


def test_a_serialized_engine_by_itself_is_a_run(tmp_path):
    (tmp_path / "model.plan").write_bytes(tagged_engine(["conv + relu", "pool"], "8.6"))
    assert counts(report(tmp_path / "model.plan")) == counts(report(tmp_path)) == [(None, 2, True)]
    (tmp_path / "layers.json").write_text(layer_info(["conv + relu", "pool"]))
    assert counts(report(tmp_path)) == [(None, 2, False)]


def test_a_large_serialized_engine_that_cannot_be_read_says_so_on_every_route(tmp_path):
    (tmp_path / "x.plan").write_bytes(tagged_engine(LAYERS, weights=LARGE, count=9))
    assert report(tmp_path)["engine_layers"] == []
    assert "could not be read" in run("report", tmp_path).out
    assert run("export", tmp_path, "-o", tmp_path / "x.html").status == 0


@pytest.mark.parametrize(
    "engine, claim",
    [
        (tagged_engine(["conv + relu", "pool"]), "They cannot tell precisions or Tensor Core use."),
        (tagged_engine(LAYERS, weights=LARGE, count=9), "No layer could be read, so nothing was checked."),
    ],
    ids=["names", "unreadable"],
)
def test_a_lack_of_findings_claims_only_what_was_checked(tmp_path, engine, claim):
    (tmp_path / "x.plan").write_bytes(engine)
    printed = " ".join(run("report", tmp_path).out.split())
    assert claim in printed and "stray FP32" not in printed


def test_a_cut_serialized_engine_is_no_run(tmp_path):
    (tmp_path / "x.plan").write_bytes(tagged_engine(LAYERS, weights=LARGE)[:-9])
    reported = run_json("report", tmp_path)
    assert reported["runs"] == [] and "trtexec" in reported["notices"][0]["message"]


def test_extracted_serialized_engines_do_not_repeat_their_model(model):
    assert run("extract", model, "-o", model.parent / "engines").status == 0
    assert counts(report(model.parent)) == [(ENGINE, 3, True)]


def test_extracted_serialized_engines_give_a_recorded_run_its_layers(model, tmp_path):
    write_recording(tmp_path / "logs" / "run", Recording(read_model(model)))
    assert counts(report(tmp_path / "logs")) == []
    run("extract", model, "-o", tmp_path / "logs" / "run" / "engines")
    assert counts(report(tmp_path / "logs")) == [(ENGINE, 3, True)]


def test_findings_claim_only_what_names_tell(model):
    write_asset(model, ENGINE, tagged_engine([LAYERS[0]] * 3 + LAYERS[1:]))
    (finding,) = [each for each in report(model)["findings"] if each["evidence"] == "layers"]
    assert (finding["code"], finding["severity"]) == ("heavy_reformatting", "info")
    assert "undocumented" in finding["message"] and "Q/DQ" not in finding["remedy"]
