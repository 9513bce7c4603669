"""`export -o FILE.dot`, as Graphviz reads it."""

import pytest

from tests import edits
from tests import made_up_graphs as made_up
from tests.command import run
from tests.corpus import ROOT, converted, corpus, public
from tests.graphviz import Drawing
from tests.made_up_layer_exports import layer, layer_info
from tests.made_up_serialized_engines import CASE, ENGINE, LAYERS, tagged_engine, write_asset

DEMO = ROOT / "demo_logs"
AWKWARD = ['say "a"', "back\\slash\\N\\", "<b>&amp;</b>", "层 ü", "{a|b}", "node", "a -> b;"]


@pytest.fixture
def dot(tmp_path):
    def export(path, *flags):
        result = run("export", path, "-o", tmp_path / "out" / "x.dot", *flags)
        assert result.status == 0, result.err
        return (tmp_path / "out" / "x.dot").read_bytes()

    return export


def test_the_first_picture_has_its_boxes_edges_caption_and_legend(dot):
    drawing = Drawing(dot(DEMO, "--run", "illustration"))
    assert sum(lines[0].startswith("TensorRT") for lines in drawing.nodes) == 5
    assert (len(drawing.nodes), len(drawing.edges), drawing.clusters) == (11, 10, [])
    for words in ("illustration", "97% of ops run in TensorRT", "TensorFlow (native)"):
        assert words in drawing.caption
    assert "Predicted" not in drawing.caption


def test_an_open_engine_is_a_cluster_of_its_ops(dot):
    drawing = Drawing(dot(DEMO / "illustration", "--open", ENGINE))
    assert [lines[0] for lines in drawing.clusters] == ["TensorRT 000_001 · 11 ops"]
    assert drawing.cluster_sizes == [11] and len(drawing.edges) == 20


@pytest.mark.parametrize("view", ["segments", "layers"])
def test_a_model_with_loops_can_be_opened_whole(dot, view):
    drawing = Drawing(dot(corpus("models/early_exit/dynamic"), "--view", view, "--open", "all"))
    assert drawing.clusters and len(drawing.edges) >= len(drawing.nodes) - 1


def test_a_what_if_says_that_it_is_predicted(dot):
    caption = Drawing(dot(DEMO / "bert" / "default", "--dynamic-shape")).caption
    assert "default: predicted with dynamic shapes, not converted Predicted: 84% of ops" in caption


def test_names_stay_text(dot, tmp_path):
    folder = tmp_path / "logs" / '<i>"\\G&'
    folder.mkdir(parents=True)
    names = [*AWKWARD, "two\nlines"]
    layers = [layer(name, reads=[str(at)], writes=[str(at + 1)]) for at, name in enumerate(names)]
    (folder / "x.json").write_text(layer_info(layers))
    for flags in (["--engine-layers"], ["--open", "all"]):
        text = dot(tmp_path / "logs", *flags)
        drawing = Drawing(text)
        assert {lines[-1] for lines in drawing.nodes} >= {*AWKWARD, r"two\nlines"}
        assert len(drawing.edges) == len(names) and folder.name in drawing.caption
        # Netron ends a string at any quote, and passes over what a subgraph holds.
        assert b'\\"' not in text.replace(b"\\\\", b"") and b'" -> "' not in text.partition(b"subgraph")[2]


def test_a_hostile_graph_is_drawn(dot, tmp_path):
    made_up.write(tmp_path / "graph.pb", made_up.hostile())
    assert "<b>Op</b>" in [lines[0] for lines in Drawing(dot(tmp_path / "graph.pb", "--open", "all")).nodes]


def test_a_made_up_serialized_engines_layers_are_marked_and_only_ordered(dot, tmp_path):
    model = edits.copy(converted(CASE), tmp_path / "model")
    write_asset(model, ENGINE, tagged_engine(LAYERS))
    drawing = Drawing(dot(model, "--engine-layers", ENGINE))
    assert drawing.edges[0] == (["Reformat"], ["Convolution", "Conv1/Conv2D", "Conv1_relu/Relu6"])
    assert "undocumented" in drawing.caption and "not the flow of data" in drawing.caption


def test_a_real_export_has_a_node_for_each_layer_and_its_input(dot):
    drawing = Drawing(dot(public("engine-json/trex-tf-resnet-fp16"), "--engine-layers"))
    assert len(drawing.nodes) == 87 and len(drawing.edges) > 87


@pytest.mark.parametrize(
    "path, output, flags, message",
    [
        ("bert", "x.dot", [], "Choose with --run"),
        ("illustration", "x.gv", ["--open", "nothing"], "no box 'nothing'"),
        ("illustration", "x.dot", ["--engine-layers"], ENGINE),
        ("illustration", "x.dot", ["--engine-layers", "--dynamic-shape"], "takes no"),
        ("resnet50", "x.dot", ["--engine-layers"], "no layer export"),
        ("resnet50", "x.html", ["--view", "layers"], "ends in .dot"),
    ],
)
def test_a_wrong_request_says_what_to_give(tmp_path, path, output, flags, message):
    result = run("export", DEMO / path, "-o", tmp_path / output, *flags)
    assert result.status == 2 and message in result.err and not (tmp_path / output).exists()
