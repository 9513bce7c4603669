"""A loop is one box, in both views and in both of its forms."""

import random

import pytest

from tests import made_up_graphs as made_up
from tests.analyses import altered, cached_run
from tests.corpus import ROOT, converted, corpus, public
from tests.graph_builder import Builder
from tests.views.graph.invariants import check_views, every_level
from tftrt_board.catalog import load_run
from tftrt_board.model.graph import LOWERED
from tftrt_board.model.settings import Change
from tftrt_board.views.graph.hierarchy import VIEWS
from tftrt_board.views.graph.levels import contents_view, levels_view
from tftrt_board.views.panels.details import details_view

NESTED = ["loops/nested/original", "loops/nested/converted"]
WITH_LOOPS = [
    *NESTED,
    "loops/engine_inside/converted",
    "models/early_exit/dynamic",
    "models/preprocessing/implicit",
    "tf1.15-ssd/frozen_graph.pb",
    "tf2.13-lstm/converted",
    "tf2.13-lstm/original",
    "tf2.13-retinanet/original",
    "tf2.5-retinanet/original",
]
each_view = pytest.mark.parametrize("view", VIEWS)


def loops_of(levels):
    """By the last part of each one's name."""
    boxes = (box for level in levels.values() for box in level["boxes"] if box["kind"] == "loop")
    return {box["name"].rpartition("/")[2]: box for box in boxes}


def types_in(analysis, view, box):
    nodes = contents_view(analysis, view)["nodes"][box["start"] : box["end"]]
    return {analysis.graph.ops[op_id].type for op_id, _, _ in nodes}


@pytest.mark.parametrize("path", WITH_LOOPS)
def test_counts_add_up_and_edges_run_forward(path):
    analysis = cached_run(corpus(path))
    check_views(analysis)
    check_views(analysis.what_if(Change(minimum_segment_size=1, use_dynamic_shape=True)))


def test_the_demo_detector():
    check_views(cached_run(ROOT / "demo_logs" / "detector"))


def test_a_published_training_graph():
    check_views(load_run(public("unconverted/ssd-mobilenet-v1-metagraph")))


@each_view
def test_each_direction_of_an_lstm_is_a_loop_that_opens_to_its_body(view):
    levels = every_level(cached_run(converted("tf2.13-lstm")), view)
    loops = [box for level in levels.values() for box in level["boxes"] if box["kind"] == "loop"]
    assert sorted((box["name"], box["label"], box["ops"]) for box in loops) == [
        ("sentiment/bidirectional/backward_lstm/while", "Loop · 50 iterations", 61),
        ("sentiment/bidirectional/forward_lstm/while", "Loop · 50 iterations", 61),
    ]
    *body, control = levels[loops[0]["id"]]["boxes"]
    assert [box["kind"] for box in body] == ["op"] * 19
    assert control["label"] == "Loop control · 42 ops"


def test_edges_are_drawn_through_the_machinery():
    analysis = cached_run(converted("tf2.13-lstm"))
    levels = every_level(analysis, "segments")
    loop = next(box for box in levels["root"]["boxes"] if "forward" in box["name"])["id"]
    edges = {(edge["from"], edge["to"]) for edge in levels[loop]["edges"]}
    (reads_input,) = (target for _, target in edges if target.endswith("TensorListGetItem"))
    assert ("native:0", reads_input) in edges
    assert (loop.replace("loop:", "control:"), "native:0.1") in edges


@each_view
def test_a_loop_shows_the_engines_inside_it(view):
    levels = every_level(cached_run(converted("tf1.15-ssd")), view)
    loops = [box for level in levels.values() for box in level["boxes"] if box["kind"] == "loop"]
    assert {box["name"]: (box["label"], box["engines"], box["placement"]) for box in loops} == {
        "Preprocessor/map/while": ("Loop", 0, "native"),
        "Postprocessor/map/while": ("Loop · 180 engines", 180, "mixed"),
    }


@each_view
@pytest.mark.parametrize("path", NESTED)
def test_trip_counts_are_given_only_where_they_are_sure(path, view):
    analysis = cached_run(corpus(path))
    loops = loops_of(every_level(analysis, view))
    facts = {name: dict(details_view(analysis, view, box["id"])["facts"]) for name, box in loops.items()}
    unknown = "not known from the graph"
    assert {name: each["Iterations"] for name, each in facts.items()} == {
        "outer": "5",
        "inner": "3",
        "beside": "4",
        "from_outer": unknown,
        "doubling": unknown,
        "early": unknown,
    }
    assert facts["outer"]["Loops inside"] == "2"


def test_a_given_batch_size_is_the_trip_count_of_a_map():
    analysis = altered(cached_run(converted("tf1.15-ssd")), input_shapes={"image_tensor": (8, 300, 300, 3)})
    boxes = levels_view(analysis, "segments", ["root"])["root"]["boxes"]
    labels = [box["label"] for box in boxes if box["kind"] == "loop"]
    assert labels == ["Loop · 8 iterations", "Loop · 8 iterations · 180 engines"]


@each_view
@pytest.mark.parametrize("path", NESTED)
def test_loops_nest(path, view):
    loops = loops_of(every_level(cached_run(corpus(path)), view))
    outer = range(loops["outer"]["start"] + 1, loops["outer"]["end"])
    assert {name for name, box in loops.items() if box["end"] in outer} == {"inner", "from_outer"}


def test_a_branch_inside_a_loop_keeps_its_switch_and_merge():
    analysis = cached_run(corpus("loops/nested/converted"))
    levels = every_level(analysis, "segments")
    drawn = [
        box for level in levels.values() for box in level["boxes"] if box["label"] in ("Switch", "Merge")
    ]
    assert {box["label"] for box in drawn} == {"Switch", "Merge"}
    assert all("/outer/cond/" in box["name"].partition("/body/")[2] for box in drawn)
    control = levels[loops_of(levels)["outer"]["id"]]["boxes"][-1]
    machinery = {"Enter", "Merge", "LoopCond", "Switch", "NextIteration", "Exit"}
    assert machinery <= types_in(analysis, "segments", control)


def test_a_loop_is_open_at_first_only_if_it_has_every_engine():
    def open_at_first(path):
        return levels_view(cached_run(corpus(path)), "segments", ["root"])["root"]["open_at_first"]

    assert open_at_first("loops/engine_inside/converted") == ["loop:PartitionedCall/while"]
    assert open_at_first("loops/nested/converted") == []


def frame(scope, source):
    """Made up, as TF1 writes a loop."""
    nodes = [
        ("Enter", [source]),
        ("Merge", [f"{scope}/Enter", f"{scope}/NextIteration"]),
        ("Any", [f"{scope}/Merge"]),
        ("LoopCond", [f"{scope}/Any"]),
        ("Switch", [f"{scope}/Merge", f"{scope}/LoopCond"]),
        ("Relu", [f"{scope}/Switch:1"]),
        ("NextIteration", [f"{scope}/Relu"]),
        ("Exit", [f"{scope}/Switch"]),
    ]
    return [(f"{scope}/{op_type}", op_type, inputs) for op_type, inputs in nodes]


@each_view
def test_a_function_that_is_called_twice_gives_two_loops(tmp_path, view):
    first, second = "PartitionedCall/while", "PartitionedCall_1/while"
    graph = made_up.graph_def([("x", "Placeholder", []), *frame(first, "x"), *frame(second, f"{first}/Exit")])
    for node in graph.node:
        node.attr["frame_name"].s = b"while/while_context"
    analysis = load_run(made_up.write(tmp_path / "twice.pb", graph))
    check_views(analysis)
    boxes = levels_view(analysis, view, ["root"])["root"]["boxes"]
    assert [box["id"] for box in boxes] == ["op:x", f"loop:{first}", f"loop:{second}"]


@pytest.mark.parametrize("seed", range(30))
def test_machinery_that_is_wired_at_random_loses_no_op(seed):
    """Made up, as a damaged file might be."""
    rng, made = random.Random(seed), Builder()
    types = [*sorted(LOWERED), "Enter", "While", "Identity", "Less", "AddV2"]
    names = [made.input(1), made.ints(1)]
    for number in range(120):
        inputs = rng.choices(names[-8:], k=rng.choice([0, 1, 1, 2, 2, 2]))
        engine = f"TRTEngineOp_{number}" if rng.random() < 0.1 else None
        names.append(made.add(rng.choice(types), *inputs, engine=engine))
    analysis = made.analysis()
    ops = analysis.counts.ops_in_engines + analysis.counts.ops_native
    for view in VIEWS:
        assert sum(box["ops"] for box in every_level(analysis, view)["root"]["boxes"]) == ops
        assert sorted(node[0] for node in contents_view(analysis, view)["nodes"]) == sorted(names)


def test_a_block_names_only_the_types_that_fit_on_it():
    root = levels_view(cached_run(corpus("tf1.15-ssd/trt_graph.pb")), "segments", ["root"])["root"]
    assert "TensorArraySizeV3, Range, …" in [box["detail"] for box in root["boxes"]]
