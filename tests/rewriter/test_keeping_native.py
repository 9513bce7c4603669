"""Ops that are moved into functions, on made-up models."""

import pytest

pytest.importorskip("tensorflow", reason="needs the `converter` extra")

import tensorflow as tf

from tests.rewriter.harness import Trial, normal, spec

pytestmark = [pytest.mark.converter, pytest.mark.usefixtures("without_grappler")]


def test_kept_ops_share_a_call_unless_a_path_leaves_them_and_comes_back():
    def model(x):
        with tf.name_scope("kept"):
            first = tf.sin(tf.cos(x))
        between = tf.tanh(first)
        with tf.name_scope("kept/"):
            return tf.exp(between) + first, tf.math.top_k(first, 2).indices

    trial = Trial.of(model, spec(None, 3), named=["kept"])
    assert trial.op_types["PartitionedCall"] == 2 and trial.rules["kept_native"] == 5
    trial.assert_equal_on(normal(2, 3))


@pytest.mark.parametrize("name", ["loop", "loop/Sin", "loop/body/_1/loop/Sin"])
def test_a_loop_or_an_op_in_it_can_be_kept(name):
    def model(x, steps):
        return tf.while_loop(
            lambda at, _: at < steps, lambda at, y: (at + 1, tf.sin(y) * 2), (0, x), name="loop"
        )[1]

    trial = Trial.of(model, spec(3), spec(dtype="int32"), named=[name])
    assert trial.rules["kept_native"] >= 1
    trial.assert_equal_on(normal(3), 3)
