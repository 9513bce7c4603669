"""Pieces that the benchmark's models share."""

import tensorflow as tf
from tensorflow.keras import layers


def served(model, *specs):
    """An owner of the weights, and the serving function."""
    specs = specs or [tf.TensorSpec(i.shape, i.dtype, i.name) for i in model.inputs]
    call = tf.function(lambda *inputs: model(inputs if len(inputs) > 1 else inputs[0], training=False))
    return owned(call.get_concrete_function(*specs))


def owned(serve):
    """The same for a function that is traced already. Weights are random: Grappler deletes a zero bias."""
    for weight in serve.variables:
        weight.assign(tf.cast(tf.random.uniform(weight.shape, 0.05, 0.5), weight.dtype))
    # Saving the Keras model itself would trace each layer again, which is slow.
    owner = tf.Module()
    owner.weights = list(serve.variables)
    return owner, serve


def traced(function, *specs):
    """The same for a plain function, whose weights are constants."""
    return tf.Module(), tf.function(function).get_concrete_function(*specs)


def weights(*shape, dtype=tf.float32):
    with tf.init_scope():
        return tf.cast(tf.random.uniform(shape, 0.05, 0.5), dtype)


def conv_block(x, filters, size=3, strides=1, activation="relu"):
    x = layers.Conv2D(filters, size, strides, padding="same", use_bias=False)(x)
    return layers.Activation(activation)(layers.BatchNormalization()(x))


def feed_forward(x, width, activation="gelu"):
    return layers.Dense(x.shape[-1])(layers.Dense(width, activation=activation)(x))


def first_layers(model, count):
    """The start of a stock model, which has all its kinds of blocks and converts much sooner."""
    return tf.keras.Model(model.inputs, model.layers[count].output)


def project(x, width):
    return tf.matmul(x, weights(x.shape[-1], width))


def root_mean_square_norm(x):
    return x * tf.math.rsqrt(tf.reduce_mean(x * x, -1, keepdims=True) + 1e-6) * weights(x.shape[-1])
