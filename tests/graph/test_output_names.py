"""Outputs go by the signature's names."""

import pytest

from tests import edits
from tests import made_up_graphs as made_up
from tests.corpus import ROOT, converted, corpus
from tftrt_board.catalog import load_run
from tftrt_board.graph.flatten import flatten
from tftrt_board.model.settings import Change
from tftrt_board.model.stored import Signature, StoredModel
from tftrt_board.readers.models import read_model
from tftrt_board.views.graph.hierarchy import VIEWS
from tftrt_board.views.graph.levels import levels_view
from tftrt_board.views.panels.details import details_view


def computed_by(graph):
    """For each name, the type of the last op before it that is not plumbing."""
    found = {}
    for op_id, name in graph.output_names.items():
        op = graph.ops[op_id]
        while op.is_plumbing:
            op = graph.ops[op.inputs[0].op]
        found[name] = op.type
    return found


@pytest.mark.parametrize("path", ["loops/nested/original", "loops/nested/converted"])
def test_each_name_is_on_the_tensor_that_it_stands_for(path):
    analysis = load_run(corpus(path))
    for each in (analysis, analysis.what_if(Change(minimum_segment_size=1))):
        assert computed_by(each.graph) == {"zeta": "Softmax", "alpha": "ArgMax", "mid": "Sum"}


def test_a_wrapper_that_changes_the_order_is_followed():
    """A real conversion, with two results of its signature's wrapper swapped."""
    model = read_model(corpus("loops/nested/converted"))
    graph = edits.editable(model)
    call = next(node for node in graph.node if node.name == "PartitionedCall")
    wrapper = next(f for f in graph.library.function if f.signature.name == call.attr["f"].func.name)
    first, _, last = (result.name for result in wrapper.signature.output_arg)
    wrapper.ret[first], wrapper.ret[last] = wrapper.ret[last], wrapper.ret[first]
    assert computed_by(flatten(edits.stored(graph, model.signatures)).graph) == {
        "alpha": "Softmax",
        "zeta": "ArgMax",
        "mid": "Sum",
    }


def test_a_graph_without_its_signatures_is_given_no_names():
    assert flatten(StoredModel(read_model(converted("tf2.13-lstm")).graph_def)).graph.output_names == {}


def test_tf1_signatures():
    """Made up."""
    graph = made_up.graph_def([("x", "Placeholder", []), ("a", "Softmax", ["x"]), ("b", "ArgMax", ["a"])])
    signatures = {
        "classify": Signature({"x": "x:0"}, {"scores": "a:0", "classes": "b:0"}),
        "predict": Signature({"x": "x:0"}, {"probabilities": "a:0"}),
    }
    model = edits.stored(graph, signatures)
    assert flatten(model).graph.output_names == {"a": "probabilities, scores", "b": "classes"}
    assert flatten(model, "predict").graph.output_names == {"a": "probabilities"}


@pytest.mark.parametrize("view", VIEWS)
def test_boxes_and_details_of_a_recorded_run(view):
    analysis = load_run(ROOT / "demo_logs" / "detector")
    boxes = levels_view(analysis, view, ["root"])["root"]["boxes"]
    outputs = {box["id"]: box["label"] for box in boxes if box["kind"] == "output"}
    assert outputs == {"op:Identity": "output_0", "op:Identity_1": "output_1"}
    assert details_view(analysis, view, "op:Identity_1")["title"] == "output_1"
    assert [link["label"] for link in details_view(analysis, view, "root")["outputs"]] == [
        "output_0",
        "output_1",
    ]
