"""Which form a rewrite takes, on made-up models."""

import pytest

pytest.importorskip("tensorflow", reason="needs the `converter` extra")

import tensorflow as tf

from tests.rewriter.harness import Trial, normal, spec

pytestmark = [pytest.mark.converter, pytest.mark.usefixtures("without_grappler")]


def grouped(groups, batch, side, channels):
    kernel = normal(3, 3, channels // groups, channels)
    return Trial.of(lambda x: tf.nn.conv2d(x, kernel, 1, "SAME"), spec(batch, side, side, channels))


def test_many_narrow_groups_become_one_convolution():
    op_types = grouped(26, 1, 14, 208).op_types
    assert (op_types["DepthwiseConv2dNative"], op_types["Conv2D"]) == (1, 0)


def test_a_few_wide_groups_become_one_convolution_each():
    assert grouped(2, 8, 27, 96).op_types["Conv2D"] == 2


def test_the_op_stays_native_where_every_form_costs_more():
    trial = grouped(32, 16, 7, 1024)
    assert trial.rules == {"kept_native": 1} and trial.rewritten.too_costly == ["Conv2D"]


STEPS = 10


@pytest.mark.parametrize(
    "layer, dims, op_type, per_step",
    [
        (lambda: tf.keras.layers.LSTM(4), [3], "MatMul", 1),
        (lambda: tf.keras.layers.GRU(4, go_backwards=True), [3], "MatMul", 1),
        (lambda: tf.keras.layers.RNN(tf.compat.v1.nn.rnn_cell.BasicLSTMCell(4)), [3], "MatMul", 1),
        (lambda: tf.keras.layers.ConvLSTM2D(2, 3, padding="same"), [4, 4, 3], "Conv2D", 4),
    ],
)
def test_an_unrolled_rnn_multiplies_all_steps_inputs_at_once(layer, dims, op_type, per_step):
    rnn = layer()
    rnn(normal(2, STEPS, *dims))
    trial = Trial.of(rnn, spec(None, STEPS, *dims), holds=[rnn])
    # Besides those of the state, there is one for all inputs, one for the first, and one may make the state.
    assert trial.op_types[op_type] <= per_step * (STEPS + 2) + 1
    trial.assert_equal_on(normal(2, STEPS, *dims))


def test_steps_with_weights_of_their_own_are_left_apart():
    def model(x):
        def step(at, y):
            return at + 1, y + tf.matmul(rows.read(at), tf.gather(normal(STEPS, 3, 3), at))

        rows = tf.TensorArray(tf.float32, STEPS).unstack(x)
        return tf.while_loop(lambda at, _: at < STEPS, step, (0, x[0]))[1]

    trial = Trial.of(model, spec(STEPS, None, 3))
    assert "unrolled_loop" in trial.rules and "all_steps_at_once" not in trial.rules
    trial.assert_equal_on(normal(STEPS, 2, 3))
