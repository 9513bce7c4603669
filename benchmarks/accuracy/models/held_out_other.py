"""Models of text, sound, tables and series that no rule was adjusted on.

Move one to a tuning file before fixing what it shows.
"""

import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

from .parts import feed_forward, project, root_mean_square_norm, served, traced, weights


def relative_encoder():
    def serve(ids, mask):
        positions = tf.range(tf.shape(ids)[1])
        distances = tf.clip_by_value(positions[None, :] - positions[:, None], -4, 4) + 4
        bias = tf.transpose(tf.gather(weights(9, 2), distances), [2, 0, 1])[None]
        bias += (1 - tf.cast(mask, tf.float32))[:, None, None, :] * -1e9
        x = tf.gather(weights(60, 16), ids)
        for _ in range(2):
            normal = root_mean_square_norm(x)
            q, k, v = (tf.einsum("bld,dhk->bhlk", normal, weights(16, 2, 8)) for _ in range(3))
            mixed = tf.matmul(tf.nn.softmax(tf.matmul(q, k, transpose_b=True) + bias), v)
            x += tf.einsum("bhlk,hkd->bld", mixed, weights(2, 8, 16))
            x += project(tf.nn.relu(project(root_mean_square_norm(x), 32)), 16)
        return root_mean_square_norm(x)

    return traced(serve, *(tf.TensorSpec([None, None], tf.int32, name) for name in ("ids", "mask")))


def cached_decoder():
    def serve(token, keys, values):
        x = tf.gather(weights(40, 16), token)
        keys = tf.concat([keys, tf.expand_dims(project(x, 16), 1)], 1)
        values = tf.concat([values, tf.expand_dims(project(x, 16), 1)], 1)
        for _ in range(2):
            query = tf.expand_dims(project(root_mean_square_norm(x), 16), 1)
            chances = tf.nn.softmax(tf.matmul(query, keys, transpose_b=True) / 4)
            x += tf.squeeze(tf.matmul(chances, values), 1)
            x += project(tf.nn.gelu(project(x, 32)), 16)
        logits = project(x, 40)
        floor = tf.math.top_k(logits, 5).values[:, -1:]
        return {"logits": tf.where(logits < floor, -1e9, logits), "keys": keys, "values": values}

    caches = (tf.TensorSpec([None, None, 16], tf.float32, name) for name in ("keys", "values"))
    return traced(serve, tf.TensorSpec([None], tf.int32, "token"), *caches)


def fourier_encoder():
    words = keras.Input((16,), dtype="int64", name="words")
    x = layers.Embedding(50, 16)(words) + weights(16, 16)
    for _ in range(3):
        x = layers.LayerNormalization()(x + tf.math.real(tf.signal.fft2d(tf.cast(x, tf.complex64))))
        x = layers.LayerNormalization()(x + feed_forward(x, 32))
    return served(keras.Model(words, layers.Dense(1, "sigmoid")(layers.GlobalAveragePooling1D()(x))))


def tagger():
    words = keras.Input((None,), dtype="int32", name="words")
    letters = keras.Input((None, 6), dtype="int32", name="letters")
    spelled = layers.Conv2D(8, (1, 3), activation="tanh")(layers.Embedding(30, 4)(letters))
    x = layers.Concatenate()([layers.Embedding(50, 8)(words), tf.reduce_max(spelled, 2)])
    gate = layers.Dense(16, "sigmoid")(x)
    x = gate * layers.Dense(16, "relu")(x) + (1 - gate) * x
    x = layers.Bidirectional(layers.LSTM(8, return_sequences=True))(x)
    return served(keras.Model([words, letters], layers.Dense(7, "softmax")(layers.Dense(16, "elu")(x))))


def wav2vec():
    audio = keras.Input((None,), name="audio")
    x = tf.expand_dims(audio, -1)
    for size, strides in ((10, 5), (3, 2)):
        x = layers.Activation("gelu")(layers.Conv1D(16, size, strides)(x))
    x = layers.Dense(16)(layers.LayerNormalization(epsilon=1e-5)(x))
    x = x + layers.Conv1D(16, 5, padding="same", groups=4, activation="gelu")(x)
    for _ in range(2):
        x = layers.LayerNormalization(epsilon=1e-5)(x + layers.MultiHeadAttention(2, 8)(x, x))
        x = layers.LayerNormalization(epsilon=1e-5)(x + feed_forward(x, 32))
    return served(keras.Model(audio, layers.Dense(20)(x)))


def vocoder():
    spectrum = keras.Input((None, 12), name="spectrum")
    x = layers.Conv1D(16, 7, padding="same")(spectrum)
    for filters in (8, 4):
        x = layers.Conv1DTranspose(filters, 4, 2, "same")(layers.LeakyReLU(0.1)(x))
        branches = [
            layers.Conv1D(filters, 3, padding="same", dilation_rate=rate)(layers.LeakyReLU(0.1)(x))
            for rate in (1, 3)
        ]
        x = x + layers.Average()(branches)
    return served(keras.Model(spectrum, layers.Flatten()(layers.Conv1D(1, 7, activation="tanh")(x))))


def speaker_embedding():
    frames = keras.Input((None, 12), name="frames")
    x = frames - tf.reduce_mean(frames, 1, keepdims=True)
    for _ in range(3):
        x = layers.BatchNormalization()(layers.Conv1D(16, 3, padding="same", activation="relu")(x))
        gate = layers.Dense(16, "sigmoid")(layers.Dense(4, "relu")(layers.GlobalAveragePooling1D()(x)))
        x = layers.Multiply()([x, gate])
    attention = layers.Softmax(axis=1)(layers.Dense(16)(layers.Dense(8, "tanh")(x)))
    mean = tf.reduce_sum(attention * x, 1)
    spread = tf.sqrt(tf.maximum(tf.reduce_sum(attention * x * x, 1) - mean * mean, 1e-6))
    return served(
        keras.Model(frames, layers.UnitNormalization()(layers.Dense(8)(tf.concat([mean, spread], 1))))
    )


def tabular_transformer():
    amounts, kinds = keras.Input((5,), name="amounts"), keras.Input((4,), dtype="int32", name="kinds")
    buckets = layers.Discretization([0.1, 0.5, 0.9])(amounts)
    x = layers.Concatenate(axis=1)([layers.Embedding(4, 8)(buckets), layers.Embedding(20, 8)(kinds)])
    for _ in range(2):
        x = layers.LayerNormalization(epsilon=1e-6)(x + layers.MultiHeadAttention(2, 4)(x, x))
        x = x + feed_forward(x, 16, "selu")
    x = layers.Concatenate()([layers.Flatten()(x), layers.Normalization(mean=0.5, variance=2.0)(amounts)])
    return served(keras.Model([amounts, kinds], layers.Dense(1, "sigmoid")(layers.Dense(8, "relu")(x))))


def forecaster():
    series = keras.Input((24, 3), batch_size=8, name="series")
    mean, spread = tf.reduce_mean(series, 1, keepdims=True), tf.math.reduce_std(series, 1, keepdims=True)
    patches = tf.signal.frame(tf.transpose((series - mean) / spread, [0, 2, 1]), 8, 4)
    x = layers.Dense(8)(tf.reshape(patches, [24, 5, 8])) + weights(5, 8)
    for _ in range(2):
        x = layers.BatchNormalization()(x + layers.MultiHeadAttention(2, 4)(x, x))
        x = layers.BatchNormalization()(x + feed_forward(x, 16))
    future = tf.transpose(layers.Dense(6)(tf.reshape(x, [8, 3, 40])), [0, 2, 1])
    return served(keras.Model(series, future * spread + mean))


def graph_attention():
    nodes, links = keras.Input((None, 6), name="nodes"), keras.Input((None, None), name="links")
    x = nodes
    for _ in range(3):
        x = layers.Dense(8, use_bias=False)(x)
        scores = tf.nn.leaky_relu(layers.Dense(1)(x) + tf.linalg.matrix_transpose(layers.Dense(1)(x)))
        x = tf.nn.elu(tf.matmul(tf.nn.softmax(tf.where(links > 0, scores, -1e9)), x))
    return served(keras.Model([nodes, links], layers.Dense(2)(layers.GlobalAveragePooling1D()(x))))


def normalizing_flow():
    def serve(samples, context):
        x, log_density = samples, 0.0
        for _ in range(3):
            kept, moved = x[:, :3], x[:, 3:]
            hidden = tf.nn.softplus(project(tf.concat([kept, context], 1), 16) + weights(16))
            shift, scale = tf.unstack(tf.reshape(project(hidden, 6), [-1, 2, 3]), axis=1)
            x = tf.reverse(tf.concat([kept, moved * tf.exp(tf.tanh(scale)) + shift], 1), [1])
            log_density += tf.reduce_sum(tf.tanh(scale), 1)
        return x, log_density - tf.reduce_sum(tf.math.log1p(tf.square(x)), 1)

    sizes = {"samples": 6, "context": 4}
    return traced(serve, *(tf.TensorSpec([None, size], tf.float32, name) for name, size in sizes.items()))


def recurrent_policy():
    screen, state = keras.Input((16, 16, 4), name="screen"), keras.Input((8,), name="state")
    allowed = keras.Input((5,), dtype="bool", name="allowed")
    x = layers.Conv2D(8, 3, 2, activation="relu")(layers.Conv2D(8, 4, 2, activation="relu")(screen))
    x, _ = layers.GRUCell(8)(layers.Dense(8, "relu")(layers.Flatten()(x)), [state])
    advantage = layers.Dense(5)(x)
    value = layers.Dense(1)(x) + advantage - tf.reduce_mean(advantage, 1, keepdims=True)
    logits = tf.where(allowed, value, tf.fill(tf.shape(value), -1e9))
    outputs = [tf.random.categorical(logits, 1), tf.reduce_logsumexp(logits, 1), x]
    return served(keras.Model([screen, state, allowed], outputs))


MODELS = [
    relative_encoder,
    cached_decoder,
    fourier_encoder,
    tagger,
    wav2vec,
    vocoder,
    speaker_embedding,
    tabular_transformer,
    forecaster,
    graph_attention,
    normalizing_flow,
    recurrent_policy,
]
