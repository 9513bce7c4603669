"""The minimum segment size and the engine cap, at their edges. The graphs are made up."""

import pytest

from tests import edits
from tests.command import run_json
from tests.made_up_graphs import converted_chain, write

TF_1_15, TF_2_13 = 134, 1482  # as a GraphDef's producer
GAP = "Lgamma"  # has no converter, so it parts segments


def what_if(folder, parts, producer, *options):
    graph = converted_chain(*parts)
    graph.node[0].attr["shape"].shape.dim.add(size=8)
    graph.node[0].attr["shape"].shape.dim.add(size=16)
    graph.versions.producer = producer
    if producer == TF_2_13:  # an engine with none of the later attributes is taken for an old one
        for engine in edits.engines(graph):
            engine.attr["_use_implicit_batch"].b = True
    (predicted,) = run_json("what-if", write(folder / "graph.pb", graph), *options)["runs"]
    return predicted


@pytest.mark.parametrize("minimum, code", [(4, "engine_cap"), (5, "segment_too_small")])
def test_a_segment_of_exactly_the_minimum_size_is_not_too_small(tmp_path, minimum, code):
    options = ["--minimum-segment-size", minimum, "--max-engines", 1]
    predicted = what_if(tmp_path, [4, GAP, 6], TF_2_13, *options)
    assert [op["reason"]["code"] for op in predicted["native"] if op["op"] == "Relu"] == [code] * 4


@pytest.mark.parametrize("producer, engines", [(TF_1_15, 26), (TF_2_13, 20)])
def test_only_later_tensorflows_cap_the_engines(tmp_path, producer, engines):
    parts = [3, GAP, *["Relu", GAP] * 25]
    assert what_if(tmp_path, parts, producer, "--minimum-segment-size", 1)["engine_count"] == engines
