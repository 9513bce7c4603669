"""`--signature`, on made-up TF1 models and frozen graphs."""

from tensorboard.compat.proto import meta_graph_pb2

from tests import edits
from tests.command import report, run
from tests.made_up_graphs import converted_chain, dense_net, graph_def, write


def tf1_model(folder, graph, **outputs):
    meta = meta_graph_pb2.MetaGraphDef(graph_def=graph)
    for key, output in outputs.items():
        meta.signature_def[key].inputs["x"].name = "x:0"
        meta.signature_def[key].outputs["y"].name = f"{output}:0"
    return edits.save_model(folder, meta)


def test_a_tf1_signature_selects_its_part_of_the_graph(tmp_path):
    outputs = {"serving_default": "dense_0/join", "deep": "y"}
    model = tf1_model(tmp_path / "after", dense_net(stage="traced"), **outputs)
    tf1_model(tmp_path / "before", dense_net(), **outputs)

    def counts(*flags):
        found = report(tmp_path, *flags)
        return found["ops_native"], found["nodes_before"], found["nodes_after"]

    assert counts() == counts("--signature", "deep") == (9, 17, 14)
    assert counts("--signature", "serving_default") == (3, 6, 5)
    refused = run("report", model, "--signature", "typo")
    assert refused.status == 2 and "only deep, serving_default" in refused.err


def test_a_tf1_signature_that_reaches_no_engine_is_still_part_of_a_conversion(tmp_path):
    graph = converted_chain(3)
    graph.MergeFrom(graph_def([("side", "Tanh", ["x"])]))
    tf1_model(tmp_path, graph, main="TRTEngineOp_0", side="side")
    assert report(tmp_path, "--signature", "main")["engine_count"] == 1
    text = run("report", tmp_path, "--signature", "side").out
    assert "0 engines" in text and "no sign of a conversion" not in text


def test_a_graph_with_no_signature_refuses_any_key(tmp_path):
    refused = run("report", write(tmp_path / "graph.pb", dense_net()), "--signature", "serving_default")
    assert refused.status == 2 and "has no signatures" in refused.err
