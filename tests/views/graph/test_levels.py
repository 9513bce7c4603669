"""What holds for every view: on real conversions, and on seeded made-up graphs."""

import random

import pytest

from tests import made_up_graphs as made_up
from tests.analyses import cached_run
from tests.corpus import ALL_CASES, converted, expected
from tests.views.graph.invariants import (
    check_partition,
    check_views,
    every_level,
)
from tftrt_board.advice.analysis import Analysis
from tftrt_board.catalog import load_run
from tftrt_board.graph.flow import in_flow_order
from tftrt_board.model.graph import Engine, Graph, Op, Tensor
from tftrt_board.model.run import Run
from tftrt_board.model.stored import StoredModel
from tftrt_board.views.graph.hierarchy import VIEWS
from tftrt_board.views.graph.levels import contents_view, levels_view, tensors_view


@pytest.mark.parametrize("case", ALL_CASES)
def test_views_of_real_conversions(case):
    analysis = cached_run(converted(case))
    check_views(analysis)
    first_picture = [
        box for level in levels_view(analysis, "segments", ["root"]).values() for box in level["boxes"]
    ]
    assert any(box["kind"] == "engine" for box in first_picture) == bool(expected(case)["engines"])


def random_run(seed):
    """Consecutive ops make an engine, so that no path leaves one and comes back."""
    rng = random.Random(seed)
    ops, engine = {}, None
    for number in range(rng.choice([1, 5, 60, 400, 900])):
        if rng.random() < rng.choice([0.01, 0.5]):
            engine = rng.choice([None, f"TRTEngineOp_{number}"])
        name = "/".join([*rng.choices("abc", k=rng.randrange(4)), f"n{number}"])
        op_type = rng.choice(["Const", "NoOp", "Identity", "Add", "Mul", "Relu"]) if ops else "Placeholder"
        near = list(ops)[-rng.choice([2, 10, 1000]) :]
        count = {"Const": 0, "NoOp": 0, "Placeholder": 0, "Identity": 1}.get(op_type, rng.randrange(3))
        inputs = [Tensor(rng.choice(near), 0) for _ in range(count)]
        controls = [rng.choice(near)] if near and rng.random() < 0.1 else []
        ops[name] = Op(name, name, op_type, inputs, controls, engine=engine if ops else None)
    engines = {op.engine: Engine(op.engine) for op in ops.values() if op.engine}
    graph = in_flow_order(Graph(ops, engines, list(ops)[:1], rng.sample(list(ops), min(3, len(ops)))))
    return Analysis(Run("random", graph, StoredModel(None)))


@pytest.mark.parametrize("seed", range(40))
def test_views_of_random_graphs(seed):
    check_views(random_run(seed))


@pytest.mark.slow
def test_a_chain_50000_ops_deep(tmp_path):
    analysis = load_run(made_up.write(tmp_path / "chain.pb", made_up.chain(50_000)))
    for view in VIEWS:
        check_partition(analysis, view, every_level(analysis, view))


def test_a_name_with_thousands_of_scopes(tmp_path):
    deep = "s/" * 5000
    nodes = [("x", "Placeholder", []), (deep + "a", "Relu", ["x"]), (deep + "b", "Relu", [deep + "a"])]
    check_views(load_run(made_up.write(tmp_path / "deep.pb", made_up.graph_def(nodes))))


def root_boxes(case, view="segments"):
    return levels_view(cached_run(converted(case)), view, ["root"])["root"]["boxes"]


def test_bert_alternates_between_blocks_and_engines():
    kinds = [box["kind"] for box in root_boxes("tf2.13-bert")]
    assert kinds == ["input", *["native", "engine"] * 20, "native", "output"]


def test_engines_with_the_same_ops_stack():
    levels = every_level(cached_run(converted("tf1.15-ssd")), "segments")
    boxes = [*levels["root"]["boxes"], *levels["loop:Postprocessor/map/while"]["boxes"]]
    assert sorted(box["engines"] for box in boxes if box["kind"] == "engine") == [1, 1, 1, 180]


def test_layers_are_the_authors_scopes_with_their_shares():
    levels = levels_view(cached_run(converted("tf2.13-bert")), "layers", ["root"])
    assert levels["root"]["open_at_first"] == ["scope:bert"]
    layer = levels_view(cached_run(converted("tf2.13-bert")), "layers", ["prefix:bert/layer_0"])
    ffn = next(box for box in layer["prefix:bert/layer_0"]["boxes"] if box["label"] == "layer_0_ffn")
    assert (ffn["placement"], ffn["ops_in_engines"]) == ("mixed", 6)


def test_edges_carry_tensors_and_say_where_they_cross():
    analysis = cached_run(converted("tf2.13-bert"))
    edges = levels_view(analysis, "segments", ["root"])["root"]["edges"]
    assert tensors_view(analysis, "segments", ["root"])["root"][0] == ["int64[?,128]"]
    for edge in edges:
        assert edge["crossing"] == (edge["from"].startswith("engine:") or edge["to"].startswith("engine:"))


def test_open_all_opens_every_engine():
    analysis = cached_run(converted("tf2.13-bert96"))
    contents = contents_view(analysis, "segments")
    assert {f"engine:{name}" for name in analysis.graph.engines} <= set(contents["open_all"])
    assert not contents["open_all_is_partial"]
