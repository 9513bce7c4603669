"""Model files in every container and era. The edits and the oldest engines are made up."""

import io

import pytest
from google.protobuf import text_format
from tensorboard.compat.proto import graph_pb2

from tests import edits
from tests.command import cached_report, numbers, report, run_json
from tests.corpus import converted
from tests.made_up_graphs import graph_def, opaque_engine, write
from tftrt_board.catalog import load_run
from tftrt_board.readers import models, wire

MOBILENET = "tf2.13-mobilenet-denylist"


class CountingStream(io.BytesIO):
    bytes_read = 0

    def read(self, size=-1):
        data = super().read(size)
        self.bytes_read += len(data)
        return data


def test_weights_are_stepped_over(tmp_path):
    data = edits.refill(edits.frozen()).SerializeToString()
    stream = CountingStream(data)
    model = models.read_bare_graph(stream, wire.whole(stream))
    assert len(data) > 90e6
    assert stream.bytes_read < 1e6
    assert len(model.graph_def.serialized) < 1e6
    (tmp_path / "full.pb").write_bytes(data)
    full, empty = report(tmp_path), cached_report(converted("tf1.15-resnet50"))
    assert numbers(full) == numbers(empty)
    assert full["flops"] == empty["flops"]


@pytest.mark.parametrize("encoding, newline", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_text_saved_model_reads_as_the_binary_one(tmp_path, encoding, newline):
    meta = edits.meta_graph(MOBILENET)
    edits.refill(meta.graph_def)
    text = (
        f"# a comment\nsaved_model_schema_version: 1\nmeta_graphs {{\n{text_format.MessageToString(meta)}}}\n"
    )
    (tmp_path / "saved_model.pbtxt").write_bytes(text.replace("\n", newline).encode(encoding))
    assert numbers(report(tmp_path)) == numbers(cached_report(converted(MOBILENET)))


@pytest.mark.parametrize("name", ["graph.pbtxt", "GRAPH.PB", "no_extension"])
def test_a_text_graph_is_known_by_its_content(tmp_path, name):
    (tmp_path / name).write_text(text_format.MessageToString(edits.frozen()))
    assert numbers(report(tmp_path)) == numbers(cached_report(converted("tf1.15-resnet50")))


def test_a_meta_file_and_its_bare_graph_read_as_the_saved_model(tmp_path):
    meta, saved = edits.meta_graph(MOBILENET), cached_report(converted(MOBILENET))
    for path in (write(tmp_path / "model.meta", meta), write(tmp_path / "graph.pb", meta.graph_def)):
        run = report(path)
        assert (run["nodes_after"], run["native"]) == (saved["nodes_after"], saved["native"])


def test_the_converted_signature_is_shown_whatever_its_key(tmp_path):
    meta = edits.meta_graph(MOBILENET)
    meta.signature_def["fast"].CopyFrom(meta.signature_def["serving_default"])
    plain = meta.graph_def.library.function.add(signature={"name": "plain", "output_arg": [{"name": "out"}]})
    plain.node_def.add(name="pi", op="RandomUniform")
    plain.ret["out"] = "pi:output:0"
    meta.graph_def.node.add(name="call", op="PartitionedCall").attr["f"].func.name = "plain"
    for output in meta.signature_def["serving_default"].outputs.values():
        output.name = "call:0"
    edits.save_model(tmp_path, meta)
    run = load_run(tmp_path).run
    assert (run.signature, run.signatures, len(run.graph.engines)) == ("fast", ["fast", "serving_default"], 5)
    assert report(tmp_path, "--signature", "serving_default")["engine_count"] == 0
    assert (
        "fast, serving_default"
        in run_json("report", tmp_path, "--signature", "slow")["notices"][0]["message"]
    )


def test_an_engine_of_tf_1_7_is_said_to_be_unknown(tmp_path):
    run = report(write(tmp_path / "old.pb", opaque_engine()))
    (engine,) = run["engines"]
    assert (engine["contents_known"], engine["nodes"], run["coverage"]) == (False, None, None)
    assert run["tensorflow"] == {"version": "1.8", "estimated": True}


def test_an_engine_of_tf_1_14_without_a_function_is_read_from_its_attribute(tmp_path):
    segment = graph_def(
        [
            ("TensorRTInputPH_0", "Placeholder", []),
            ("w", "Const", []),
            ("dense/MatMul", "MatMul", ["TensorRTInputPH_0", "w"]),
            ("TensorRTOutputPH_0", "Identity", ["dense/MatMul"]),
        ]
    )
    weights = segment.node[1].attr["value"].tensor
    weights.MergeFrom(
        type(weights)(dtype=1, tensor_shape={"dim": [{"size": 9999}]}, tensor_content=bytes(39996))
    )
    graph = graph_def(
        [("x", "Placeholder", []), ("TRTEngineOp_0", "TRTEngineOp", ["x"]), ("y", "Erfc", ["TRTEngineOp_0"])]
    )
    graph.node[1].attr["static_engine"].b = False
    graph.node[1].attr["serialized_segment"].s = segment.SerializeToString()
    analysis = load_run(write(tmp_path / "graph.pb", graph))
    assert analysis.graph.engines["TRTEngineOp_0"].members == ["w", "dense/MatMul", "TensorRTOutputPH_0"]
    assert analysis.graph.ops["dense/MatMul"].inputs[0].op == "x"
    assert len(analysis.run.model.graph_def.serialized) < 1000


def test_removed_native_segments_are_no_error_but_a_missing_function_is(tmp_path):
    graph = edits.frozen()
    graph.ClearField("library")
    assert (
        "contents is missing" in run_json("report", write(tmp_path / "a.pb", graph))["notices"][0]["message"]
    )
    del edits.engines(graph)[0].attr["segment_func"]
    assert report(write(tmp_path / "b.pb", graph))["engines"][0]["contents_known"] is False


@pytest.mark.parametrize("size", [100, 1_000_000])
def test_a_static_serialized_engine_keeps_its_size_and_can_be_taken_out(tmp_path, size):
    graph, serialized = edits.frozen(), bytes(range(100)) * (size // 100)
    engine = edits.engines(graph)[0]
    engine.attr["static_engine"].b, engine.attr["serialized_segment"].s = True, serialized
    path = write(tmp_path / "static.pb", graph)
    assert load_run(path).graph.engines[engine.name].built[0].serialized_bytes == size
    assert list(models.read_serialized_engines(path)) == [(engine.name, serialized)]


def test_fields_may_come_in_any_order(tmp_path):
    graph = edits.frozen()
    parts = (
        graph_pb2.GraphDef(library=graph.library, versions=graph.versions),
        graph_pb2.GraphDef(node=graph.node),
    )
    (tmp_path / "graph.pb").write_bytes(b"".join(part.SerializeToString() for part in parts))
    assert numbers(report(tmp_path)) == numbers(cached_report(converted("tf1.15-resnet50")))


def test_of_several_meta_graphs_the_converted_one_is_read(tmp_path):
    metas = [edits.meta_graph(case) for case in ("tf2.13-float64-no-engines", MOBILENET)]
    (tmp_path / "saved_model.pb").write_bytes(
        b"".join(wire.encode_sized(2, m.SerializeToString()) for m in metas)
    )
    assert report(tmp_path)["engine_count"] == 5


def test_assets_are_found_beside_a_named_graph_file_and_a_bad_one_is_only_a_notice(tmp_path):
    meta, asset = edits.meta_graph("tf2.13-mobilenet"), "trt-serialized-engine.TRTEngineOp_000_000"
    meta.asset_file_def.add(filename=asset)
    graph_file = edits.save_model(tmp_path, meta) / "saved_model.pb"

    def built_and_notices():
        result = run_json("report", graph_file)
        return result["runs"][0]["engines"][0]["built_for"], " ".join(
            each["message"] for each in result["notices"]
        )

    assert built_and_notices() == (None, f"its engine asset {asset} is missing; copy the whole folder")
    edits.write_asset(tmp_path, "TRTEngineOp_000_000", (8, 3))
    assert built_and_notices() == ([[[8, 3]]], "")
    (tmp_path / "assets" / asset).write_text("version https://git-lfs.github.com/spec/v1")
    built, notice = built_and_notices()
    assert (built, "Git LFS" in notice) == (None, True)
