"""Advice about the model itself fits that model. test_real_advice.py shows that it works."""

import pytest

from tests.analyses import cached_run
from tests.command import cached_report
from tests.corpus import converted, corpus
from tests.graph_builder import Builder
from tftrt_board.advice.op_remedies import op_advice
from tftrt_board.advice.reason_wording import reason_wording
from tftrt_board.model.settings import Change


def remedy(path, code):
    return next(each["remedy"] for each in cached_report(corpus(path))["findings"] if each["code"] == code)


@pytest.mark.parametrize(
    "path, has, lacks",
    [
        ("tf2.13-lstm", "unroll=True", "map_fn"),
        ("models/preprocessing/implicit", "tf.map_fn", "unroll=True"),
        ("models/early_exit/implicit", "Python loop", "unroll=True"),
        ("tf2.13-retinanet", "left to TensorFlow", "combined"),
        ("tf1.15-ssd", "left to TensorFlow", "combined"),
        ("models/yolo/implicit", "left to TensorFlow", "converts under the plan"),
    ],
)
def test_loops_and_nms(path, has, lacks):
    text = remedy(path, "control_flow")
    assert has in text and lacks not in text


@pytest.mark.parametrize("case", ["tf2.13-bert", "tf2.13-bert-dynamic-uncapped"])
def test_fixed_shapes_are_not_offered_for_layer_normalization(case):
    text = remedy(case, "fragmented")
    assert "epsilon=1e-5" in text and "changes the outputs" in text and "fixed input" not in text


def advice_for(op_type, *extra_inputs, tensorflow=(2, 13), **attrs):
    """On a made-up graph with one such op."""
    made = Builder()
    image = made.input(-1, 8, 8, 4)
    op_id = made.add(op_type, image, *(each(made) for each in extra_inputs), **attrs)
    made.add("Identity", op_id)
    analysis = made.analysis(tensorflow)
    return op_advice(analysis.graph.ops[op_id], analysis.reasons[op_id], analysis.run)


def test_align_corners_comes_with_its_price():
    assert "changes the outputs" in advice_for("ResizeBilinear", lambda made: made.ints([16, 16]))


def test_a_real_batch_norm_in_training_mode_is_not_taken_for_a_layer_norm():
    statistics = [lambda made: made.weights(4)] * 4
    assert "training=False" in advice_for("FusedBatchNormV3", *statistics, is_training=True)


def test_fixed_shapes_are_offered_where_a_size_is_computed():
    assert "fixed input shapes" in advice_for("Pad", lambda made: made.input(4, 2, dtype="int32"))


@pytest.mark.parametrize("tensorflow, variable", [((2, 3), "BLACKLIST"), ((2, 13), "DENYLIST")])
def test_the_denylist_has_its_releases_name(tensorflow, variable):
    made = Builder()
    made.input(1)
    assert f"TF_TRT_OP_{variable}" in reason_wording("denylisted", made.analysis(tensorflow).run).advice


def test_an_op_that_the_layout_pass_added_is_not_the_users_to_rewrite():
    analysis = cached_run(converted("tf2.5-retinanet"))
    added = [op for op in analysis.graph.ops.values() if op.type == "DataFormatVecPermute"]
    advice = {op_advice(op, analysis.reasons[op.id], analysis.run) for op in added}
    assert len(advice) == 1 and "not in your model" in advice.pop()


def test_a_cap_predicted_for_a_release_without_one_is_still_named():
    predicted = cached_run(corpus("tf1.15-ssd")).what_if(Change(max_engines=2))
    cap = next(finding for finding in predicted.findings if finding.code == "engine_cap")
    assert cap.remedy.startswith("TF_TRT_MAX_ALLOWED_ENGINES=0 lifts the cap.")
