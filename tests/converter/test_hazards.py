"""Hazards are found with no TensorFlow, in real conversions of made-up models and in made-up graphs."""

from collections import defaultdict
from dataclasses import replace

import pytest

from tests.analyses import altered, cached_run, recorded
from tests.corpus import ALL_CASES, ROOT, converted, corpus
from tests.graph_builder import Builder
from tftrt_board.model.graph import BuiltEngine
from tftrt_board.model.run import Version
from tftrt_board.rewriter.hazards import HAZARDS

ENGINE = "TRTEngineOp_000_000"


def names(analysis):
    return {each.hazard.name for each in analysis.hazards}


def test_each_example_has_the_hazard_that_it_is_named_after_and_no_other():
    analysis = cached_run(corpus("hazards/examples"))

    def example(op):
        return next((part for part in op.name.split("/") if "." in part), "").partition(".")[0]

    found = defaultdict(set)
    for each in analysis.hazards:
        found[example(each.op)].add(each.hazard.name)
    examples = {example(op) for op in analysis.graph.ops.values()} & HAZARDS.keys()
    assert found == {name: {name} for name in examples} and len(examples) > 30


def transposed(made, x, size, width):
    inputs = made.ints(size), made.weights(3, 3, width, 4), x
    return made.add("Conv2DBackpropInput", *inputs, engine=ENGINE, strides=[1, 2, 2, 1], padding="SAME")


def after_a_convolution(made):
    inputs = made.input(-1, 5, 5, 4), made.weights(1, 1, 4, 4)
    y = made.add("Conv2D", *inputs, engine=ENGINE, strides=[1] * 4, padding="SAME")
    return y, made.add("Greater", y, made.weights(), engine=ENGINE)


def turned_choice(made):
    y, condition = after_a_convolution(made)
    return made.add("SelectV2", condition, y, made.weights(), engine=ENGINE)


def choice_of_few_rows(made):
    x = made.input(2, 3, 3, 4)
    return made.add("Select", made.input(2, dtype="bool"), x, x, engine=ENGINE)


def slice_of_the_batch(made):
    bounds = made.ints([0, 1, 0]), made.ints([0, 2, 0]), made.ints([1, 1, 1])
    masks = {"ellipsis_mask": 1, "shrink_axis_mask": 2, "begin_mask": 4, "end_mask": 4}
    return made.add("StridedSlice", made.input(2, 3), *bounds, engine=ENGINE, **masks)


MADE_UP = {
    "choice_of_few_rows": choice_of_few_rows,
    "turned_choice": turned_choice,
    "turned_booleans": lambda made: after_a_convolution(made)[1],
    "transposed_in_groups": lambda made: transposed(made, made.input(2, 5, 5, 4), [2, 10, 10, 4], 2),
    "transposed_open_size": lambda made: transposed(made, made.input(2, -1, 5, 4), [10, 10], 4),
    "reshape_to_zero": lambda made: made.add("Reshape", made.input(-1, 3), made.ints([3, 0]), engine=ENGINE),
    "too_many_elements": lambda made: made.add(
        "Tile", made.input(2**16, 1), made.ints([1, 2**15]), engine=ENGINE
    ),
    "constant_output": lambda made: made.add("Identity", made.weights(3, engine=ENGINE), engine=ENGINE),
    "int8_tensor": lambda made: made.add(
        "Pad", made.input(2, 3, dtype="int8"), made.ints([1] * 4, (2, 2)), engine=ENGINE
    ),
    "slice_of_the_batch": slice_of_the_batch,
    "broadcast_over_the_batch": lambda made: made.add(
        "Mul", made.input(4, 3), made.input(1, 3), engine=ENGINE
    ),
}


@pytest.mark.parametrize("hazard", MADE_UP)
def test_a_made_up_graph_has_its_hazard(hazard):
    made = Builder()
    made.add("Erfc", MADE_UP[hazard](made))
    made.engines[ENGINE].use_dynamic_shape = "batch" not in hazard
    assert names(made.analysis()) == {hazard}


def test_every_hazard_is_tested_and_in_the_manual():
    assert names(cached_run(corpus("hazards/examples"))) | MADE_UP.keys() == HAZARDS.keys()
    manual = (ROOT / "docs/reference/hazards.md").read_text()
    assert [name for name in HAZARDS if f"`{name}`" not in manual] == []


def test_a_hazard_holds_only_from_its_release_on():
    analysis = cached_run(corpus("hazards/examples"))
    lost = names(analysis) - names(altered(analysis, tensorflow=Version(2, 11, estimated=False)))
    assert lost == {
        "backwards_out_of_bounds",
        "backwards_wrong_length",
        "missing_nms_plugin",
        "negative_begin",
    }


@pytest.mark.parametrize("has_plugin, doubts", [(None, [True]), (False, [False]), (True, [])])
def test_combined_nms_depends_on_the_registry(has_plugin, doubts):
    analysis = recorded("yolo", "dynamic")
    asked = altered(analysis, recording=replace(analysis.run.recording, has_nms_plugin=has_plugin))
    assert [
        bool(each.depends_on) for each in asked.hazards if each.hazard.name == "missing_nms_plugin"
    ] == doubts


def test_an_engine_that_was_built_is_not_said_to_fail():
    made = Builder()
    made.add("Selu", made.add("TopKV2", made.input(-1, 5000), made.ints(4000), engine=ENGINE), engine=ENGINE)
    assert names(made.analysis()) == {"long_top_k", "selu_scaled_twice"}
    made.engines[ENGINE].built = (BuiltEngine(((1, 5000),), 100),)
    assert names(made.analysis()) == {"selu_scaled_twice"}


def test_a_damaged_op_gives_no_alarm():
    made = Builder()
    for op_type in ("Conv2D", "StridedSlice", "SelectV2", "Mul", "Reshape", "Cast", "MaxPool", "Identity"):
        made.add(op_type, made.input(-1, 3), engine=ENGINE)
        made.add(op_type, engine=ENGINE)
    made.engines[ENGINE].use_dynamic_shape = True
    assert made.analysis().hazards == []


@pytest.mark.parametrize("case", ALL_CASES)
def test_the_corpus_gives_no_alarm(case):
    findings = cached_run(converted(case)).findings
    assert not {"build_fails", "wrong_result"} & {each.code for each in findings}
