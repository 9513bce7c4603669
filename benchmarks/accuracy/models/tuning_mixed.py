"""Small models of mixed kinds. These tuning models are also converted under several other settings."""

import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

from .parts import conv_block, feed_forward, served, traced, weights


def swin():
    def attend_in_windows(x):
        windows = tf.reshape(
            tf.transpose(tf.reshape(x, [-1, 2, 4, 2, 4, 16]), [0, 1, 3, 2, 4, 5]), [-1, 16, 16]
        )
        qkv = tf.transpose(tf.reshape(layers.Dense(48)(windows), [-1, 16, 3, 2, 8]), [2, 0, 3, 1, 4])
        scores = tf.nn.softmax(tf.matmul(qkv[0] * 0.35, qkv[1], transpose_b=True) + weights(1, 2, 16, 16))
        mixed = tf.reshape(tf.transpose(tf.matmul(scores, qkv[2]), [0, 2, 1, 3]), [-1, 2, 2, 4, 4, 16])
        return layers.Dense(16)(tf.reshape(tf.transpose(mixed, [0, 1, 3, 2, 4, 5]), [-1, 8, 8, 16]))

    image = keras.Input((32, 32, 3), name="image")
    x = layers.Conv2D(16, 4, 4)(image)
    for shift in (0, 2):
        y = layers.LayerNormalization(epsilon=1e-5)(x)
        x = x + tf.roll(attend_in_windows(tf.roll(y, [-shift] * 2, [1, 2])), [shift] * 2, [1, 2])
        x = x + feed_forward(layers.LayerNormalization(epsilon=1e-5)(x), 32)
    x = tf.concat([x[:, 0::2, 0::2], x[:, 1::2, 0::2], x[:, 0::2, 1::2], x[:, 1::2, 1::2]], -1)
    return served(keras.Model(image, layers.Dense(10)(layers.GlobalAveragePooling2D()(x))))


def deeplab():
    image = keras.Input((None, None, 3), name="image")
    low = conv_block(image, 8, strides=2)
    x = conv_block(low, 16, strides=2)
    context = conv_block(layers.GlobalAveragePooling2D(keepdims=True)(x), 8, 1)
    branches = [
        layers.SeparableConv2D(8, 3, padding="same", dilation_rate=r, activation="relu")(x) for r in (1, 2, 4)
    ]
    x = conv_block(layers.Concatenate()([tf.image.resize(context, tf.shape(x)[1:3]), *branches]), 16, 1)
    x = conv_block(layers.Concatenate()([tf.image.resize(x, tf.shape(low)[1:3]), low]), 16)
    logits = tf.image.resize(layers.Conv2D(5, 1)(x), tf.shape(image)[1:3])
    return served(keras.Model(image, tf.argmax(logits, -1)))


def conformer():
    features = keras.Input((None, 20), batch_size=1, name="features")
    x = layers.Conv1D(16, 3, 2, activation="relu")(features)
    for _ in range(2):
        x = x + 0.5 * feed_forward(layers.LayerNormalization()(x), 32, "swish")
        y = layers.LayerNormalization()(x)
        x = x + layers.MultiHeadAttention(2, 8)(y, y)
        y = layers.Conv1D(32, 1)(x)
        y = layers.DepthwiseConv1D(5, padding="same")(y[..., :16] * tf.sigmoid(y[..., 16:]))
        x = x + layers.Conv1D(16, 1)(tf.nn.silu(layers.BatchNormalization()(y)))
    return served(keras.Model(features, layers.Dense(30, activation="softmax")(x)))


def pointnet():
    def shared(x, width):
        return layers.ReLU()(layers.BatchNormalization()(layers.Conv1D(width, 1)(x)))

    points = keras.Input((64, 3), name="points")
    summary = layers.Dense(16, activation="relu")(layers.GlobalMaxPooling1D()(shared(points, 16)))
    aligned = layers.Dot((2, 1))([points, layers.Reshape((3, 3))(layers.Dense(9)(summary))])
    distances = tf.reduce_sum(tf.square(aligned[:, :, None] - aligned[:, None]), -1)
    nearest = tf.gather(aligned, tf.math.top_k(-distances, 4).indices, batch_dims=1)
    local = shared(tf.concat([aligned, tf.reduce_mean(nearest, 2)], -1), 16)
    whole = layers.RepeatVector(64)(layers.GlobalMaxPooling1D()(shared(local, 32)))
    return served(
        keras.Model(points, layers.Conv1D(4, 1, activation="softmax")(tf.concat([local, whole], -1)))
    )


def diffusion():
    image, step = keras.Input((16, 16, 4), name="image"), keras.Input((), dtype="int32", name="step")
    angles = tf.cast(step, tf.float32)[:, None] * weights(8)
    time = layers.Dense(16, activation="swish")(tf.concat([tf.sin(angles), tf.cos(angles)], -1))

    def block(x):
        y = layers.Conv2D(16, 3, padding="same")(tf.nn.silu(layers.GroupNormalization(4)(x)))
        return x + layers.Conv2D(16, 3, padding="same")(tf.nn.silu(y + layers.Reshape((1, 1, 16))(time)))

    skip = block(layers.Conv2D(16, 3, padding="same")(image))
    x = block(layers.AveragePooling2D()(skip))
    q, k, v = (layers.Dense(16)(x) for _ in range(3))
    scores = tf.reshape(tf.einsum("bhwc,bHWc->bhwHW", q, k) * 0.25, [-1, 8, 8, 64])
    x = x + tf.einsum("bhwHW,bHWc->bhwc", tf.reshape(tf.nn.softmax(scores), [-1, 8, 8, 8, 8]), v)
    x = block(layers.UpSampling2D()(x) + skip)
    return served(keras.Model([image, step], layers.Conv2D(4, 1)(x)))


def text_recognizer():
    line = keras.Input((16, 64, 1), batch_size=4, name="line")
    x = line
    for filters in (8, 16):
        x = layers.MaxPooling2D()(conv_block(x, filters))
    x = layers.Dense(16, activation="relu")(layers.Reshape((16, 64))(layers.Permute((2, 1, 3))(x)))
    x = layers.Bidirectional(layers.LSTM(8, return_sequences=True))(x)
    x = layers.Dense(20, activation="softmax")(x + layers.Attention()([x, x]))
    return served(keras.Model(line, [x, tf.reduce_prod(tf.reduce_max(x, -1), -1)]))


def mixture_of_experts():
    def dense(x, width):
        return tf.nn.bias_add(tf.matmul(x, weights(x.shape[-1], width)), weights(width))

    def serve(features):
        x = tf.nn.selu(dense(tf.where(tf.math.is_nan(features), 0.0, features), 16))
        for _ in range(2):
            gates, chosen = tf.math.top_k(dense(x, 4), 2)
            mix = tf.reduce_sum(tf.one_hot(chosen, 4) * tf.expand_dims(tf.nn.softmax(gates), -1), 1)
            experts = tf.stack([dense(tf.nn.relu(dense(x, 32)), 16) for _ in range(4)], 1)
            x += tf.reduce_sum(experts * tf.expand_dims(mix, -1), 1)
            x *= tf.math.rsqrt(tf.reduce_mean(tf.square(x), -1, keepdims=True) + 1e-6)
        mean, spread = tf.split(dense(x, 4), 2, 1)
        return {"mean": mean, "spread": tf.math.softplus(spread) + 0.01, "rank": tf.argsort(mean, 1)}

    return traced(serve, tf.TensorSpec([None, 12], tf.float32, "features"))


def keypoints():
    image = keras.Input((64, 64, 3), name="image")
    x = layers.ReLU(6)(conv_block(tf.nn.space_to_depth(image / 127.5 - 1, 2), 16, activation="linear"))
    for _ in range(2):
        coarse = conv_block(layers.MaxPooling2D()(x), 16)
        x = conv_block(
            layers.Concatenate()([x, layers.UpSampling2D()(coarse)]), 16, activation="hard_sigmoid"
        )
    heat = layers.Conv2D(3, 1, activation="sigmoid")(layers.Cropping2D(2)(x))
    peaks = heat * tf.cast(tf.equal(heat, layers.MaxPooling2D(3, 1, "same")(heat)), tf.float32)
    scores, where = tf.math.top_k(layers.Flatten()(peaks), 5)
    cell = where // 3
    positions = tf.cast(tf.stack([cell // 28, cell % 28], -1), tf.float32) * 2 + 4
    return served(keras.Model(image, [scores, positions]))


MODELS = [swin, deeplab, conformer, pointnet, diffusion, text_recognizer, mixture_of_experts, keypoints]
