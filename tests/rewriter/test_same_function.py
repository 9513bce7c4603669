"""Inputs on which the obvious rewrite gives another answer than the model. Grappler is on, as in serving."""

import numpy as np
import pytest

pytest.importorskip("tensorflow", reason="needs the `converter` extra")

import tensorflow as tf

from tests.rewriter.harness import Trial, normal, spec

pytestmark = pytest.mark.converter


def test_a_running_sum_keeps_an_infinity_in_its_place():
    trial = Trial.of(lambda p: tf.exp(tf.cumsum(tf.math.log(1 - p), 1)), spec(None, 4))
    assert "running_sum" in trial.rules
    np.testing.assert_allclose(trial.outputs([[0.1, 0.2, 0.5, 1]])[0], [[0.9, 0.72, 0.36, 0]], rtol=1e-6)


@pytest.mark.parametrize("options", [{"method": "area"}, {"antialias": True}])
def test_one_nan_pixel_stays_where_a_resize_puts_it(options):
    trial = Trial.of(lambda x: tf.image.resize(x, [4, 4], **options), spec(1, 24, 24, 1))
    image = normal(1, 24, 24, 1)
    image[0, 0, 0] = np.nan
    assert "resize" in trial.rules and np.isnan(trial.outputs(image)[0]).sum() == 1


def test_a_nan_stays_in_its_group():
    trial = Trial.of(lambda x: tf.nn.conv2d(x, normal(1, 1, 4, 128), 1, "SAME"), spec(1, 2, 2, 128))
    image = normal(1, 2, 2, 128)
    image[0, 0, 0, 0] = np.nan
    assert trial.op_types["Conv2D"] == 0 and np.isnan(trial.outputs(image)[0]).sum() == 4


def test_a_broadcast_keeps_the_sign_of_zero():
    trial = Trial.of(lambda x, like: tf.broadcast_to(x, tf.shape(like)), spec(1), spec(None, 2))
    assert "broadcast" in trial.rules and np.signbit(trial.outputs([-0.0], normal(3, 2))[0]).all()


@pytest.mark.parametrize("function", [tf.add, tf.multiply])
@pytest.mark.usefixtures("without_grappler")  # which turns the original's product into plain zeros
def test_arithmetic_with_a_tensor_of_zeros_keeps_nan_and_the_sign_of_zero(function):
    x = np.float32([[-2, 3, -0.0, np.inf, np.nan]])
    (y,) = Trial.of(lambda x: function(x, tf.zeros([1, 5])), spec(1, 5)).outputs(x)
    expected = function(x, tf.zeros([1, 5])).numpy()
    np.testing.assert_array_equal(y, expected)
    assert list(np.signbit(y)[0, :3]) == list(np.signbit(expected)[0, :3])


@pytest.mark.parametrize(
    "function, like, refused",
    [
        (lambda at: tf.gather_nd(normal(3, 4, 4), at), spec(None, 2, dtype="int32"), [[1, 5]]),
        (lambda at: tf.gather_nd(normal(3, 4, 4), at), spec(None, 2, dtype="int32"), [[2, -1]]),
        (lambda ids: tf.gather(normal(3, 4), ids), spec(None, dtype="int64"), [2**32 + 1]),
        (lambda x: tf.split(x, [16, 16], 1), spec(None, None), normal(2, 40)),
        (lambda x: tf.reshape(x, [tf.shape(x)[0], 32]), spec(None, None), normal(2, 64)),
        (lambda x: tf.split(x, [16, 16], 1), spec(2, None), normal(2, 40)),
        (lambda x: tf.add_n([tf.sin(x), normal(2, 3)]), spec(None, 3), normal(1, 3)),
        (lambda x: tf.ensure_shape(x, [2, 6]), spec(None, None), normal(3, 4)),
    ],
)
def test_what_the_model_refuses_is_refused(function, like, refused):
    trial = Trial.of(function, like)
    assert not {"GatherNd", "SplitV", "EnsureShape"} & set(trial.op_types)
    with pytest.raises(tf.errors.InvalidArgumentError):
        trial.outputs(refused)


@pytest.mark.usefixtures("without_grappler")  # which drops this Reshape from the original too
def test_a_reshape_that_pins_the_batch_still_refuses_another():
    trial = Trial.of(lambda x: tf.reshape(x, [tf.shape(x)[1], 3]), spec(None, 3))
    with pytest.raises(tf.errors.InvalidArgumentError):
        trial.outputs(normal(2, 3))


def test_a_transposed_convolution_still_refuses_an_output_size_with_another_batch():
    def transposed(x, like):
        return tf.nn.conv2d_transpose(x, normal(2, 2, 2, 3), [tf.shape(like)[0], 4, 4, 2], 2)

    trial = Trial.of(transposed, spec(None, 2, 2, 3), spec(None))
    x = normal(2, 2, 2, 3)
    assert "transposed_convolution_size" in trial.rules
    np.testing.assert_allclose(trial.outputs(x, normal(2))[0], transposed(x, normal(2)), rtol=1e-5)
    with pytest.raises(tf.errors.InvalidArgumentError):
        trial.outputs(x, normal(3))
