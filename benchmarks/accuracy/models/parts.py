"""Pieces that the benchmark's models share."""

import tensorflow as tf
from tensorflow.keras import layers


def served(model, *specs):
    """A Keras model and its serving function. Weights are random: Grappler deletes a zero bias."""
    for weight in model.weights:
        weight.assign(tf.cast(tf.random.uniform(weight.shape, 0.05, 0.5), weight.dtype))
    specs = specs or [tf.TensorSpec(i.shape, i.dtype, i.name) for i in model.inputs]
    call = tf.function(lambda *inputs: model(inputs if len(inputs) > 1 else inputs[0], training=False))
    return model, call.get_concrete_function(*specs)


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
