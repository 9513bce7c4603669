"""Small models of text, sound, tables and graphs. The rules were adjusted on these too."""

import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

from .parts import feed_forward, project, root_mean_square_norm, served, traced, weights


def gpt():
    def norm(x):
        mean, variance = tf.nn.moments(x, -1, keepdims=True)
        return (x - mean) * tf.math.rsqrt(variance + 1e-5) * weights(32) + weights(32)

    def dense(x, width):
        flat = tf.matmul(tf.reshape(x, [-1, x.shape[-1]]), weights(x.shape[-1], width)) + weights(1, width)
        return tf.reshape(flat, [tf.shape(x)[0], tf.shape(x)[1], width])

    def attend(x):
        batch, length = tf.shape(x)[0], tf.shape(x)[1]
        q, k, v = (
            tf.transpose(tf.reshape(part, [batch, length, 4, 8]), [0, 2, 1, 3])
            for part in tf.split(dense(x, 96), 3, axis=2)
        )
        mask = tf.cast(tf.range(length)[:, None] >= tf.range(length), tf.float32)
        scores = tf.matmul(q, k, transpose_b=True) * 0.35 * mask - 1e4 * (1 - mask)
        mixed = tf.transpose(tf.matmul(tf.nn.softmax(scores), v), [0, 2, 1, 3])
        return dense(tf.reshape(mixed, [batch, length, 32]), 32)

    def serve(ids):
        x = tf.gather(weights(100, 32), ids) + tf.gather(weights(64, 32), tf.range(tf.shape(ids)[1]))
        for _ in range(3):
            x += attend(norm(x))
            x += dense(tf.nn.gelu(dense(norm(x), 64), approximate=True), 32)
        logits = dense(norm(x), 100)[:, -1]
        return {"next": tf.argmax(logits, -1), "top": tf.math.top_k(logits, 5).values}

    return traced(serve, tf.TensorSpec([None, None], tf.int32, "ids"))


def speech():
    audio = keras.Input((None,), name="audio")
    x = tf.math.log(tf.matmul(tf.abs(tf.signal.stft(audio, 64, 32)), weights(33, 16)) + 1e-6)
    for strides, dilation in ((2, 1), (1, 2), (1, 1)):
        x = layers.Conv1D(16, 5, strides, padding="same", dilation_rate=dilation)(x)
        x = layers.ReLU(20)(layers.BatchNormalization()(x))
    x = layers.Bidirectional(layers.GRU(12, return_sequences=True))(x)
    return served(keras.Model(audio, tf.nn.log_softmax(layers.Dense(29)(x))))


def recommender():
    dense = keras.Input((13,), name="counts")
    ids = [keras.Input((), dtype=dtype, name=f"id{i}") for i, dtype in enumerate(("int64", "int32", "int64"))]
    history = keras.Input((20,), dtype="int32", name="history")
    x = layers.Dense(8, activation="relu")(layers.Dense(16, activation="relu")(tf.math.log1p(dense)))
    present = tf.cast(tf.not_equal(history, 0), tf.float32)[..., None]
    pooled = tf.math.divide_no_nan(
        tf.reduce_sum(layers.Embedding(50, 8)(history) * present, 1), tf.reduce_sum(present, 1)
    )
    features = tf.stack([x, pooled, *(layers.Embedding(50, 8)(i % 50) for i in ids)], 1)
    pairs = layers.Flatten()(tf.matmul(features, features, transpose_b=True))
    first = crossed = tf.concat([x, pairs, tf.one_hot(ids[1], 5)], 1)
    for _ in range(2):
        crossed = first * layers.Dense(38)(crossed) + crossed
    score = tf.squeeze(layers.Dense(1, activation="sigmoid")(crossed), 1)
    return served(keras.Model([dense, *ids, history], tf.clip_by_value(score * 1.1, 0.01, 0.99)))


def early_exit():
    def block(x):
        return tf.nn.relu(tf.nn.bias_add(tf.matmul(x, weights(16, 16)), weights(16)))

    def serve(features):
        x = block(block(features))
        confidence = tf.reduce_mean(tf.reduce_max(tf.nn.softmax(x), 1))
        x = tf.cond(confidence > 0.9, lambda: tf.tanh(x) * 2.0, lambda: block(block(block(x))))
        _, x = tf.while_loop(lambda i, _: i < 4, lambda i, y: (i + 1, block(y) + y), (0, block(x)))
        x = tf.where(x > 1.0, tf.sqrt(x), x * 0.5)
        return {"embedding": tf.nn.l2_normalize(block(x), 1), "centred": x - tf.reduce_mean(x, 0)}

    return traced(serve, tf.TensorSpec([None, 16], tf.float32, "features"))


def mixed_types():
    def block(x):
        return tf.nn.relu(tf.matmul(x, weights(8, 8, dtype=x.dtype)) + weights(8, dtype=x.dtype))

    def serve(values, counts):
        x = block((values - weights(8, dtype=tf.float64)) / weights(8, dtype=tf.float64))
        x = block(block(tf.cast(block(block(tf.cast(x, tf.float32))), tf.float16)))
        table = weights(8)
        buckets = tf.minimum(tf.maximum(counts * 3 + 1, 0) // 2, 7)
        narrow = tf.abs(tf.cast(buckets, tf.int32) * 2 - 3) + 1
        x = tf.cast(x, tf.float32) * tf.cast(narrow, tf.float32) + tf.gather(table, buckets)
        flags = tf.logical_and(x > 0.5, tf.logical_not(tf.equal(narrow, 2)))
        x = block(tf.cumsum(tf.where(flags, x, tf.zeros_like(x)) + table, 1)) + tf.sign(x) * tf.ones_like(x)
        return {
            "x": tf.tile(x[:, None], [1, 2, 1]),
            "any": tf.reduce_any(flags, 1),
            "sum": tf.reduce_sum(narrow, 1),
        }

    return traced(
        serve, tf.TensorSpec([None, 8], tf.float64, "values"), tf.TensorSpec([None, 8], tf.int64, "counts")
    )


def translator():
    source = keras.Input((None,), dtype="int32", name="source")
    target = keras.Input((None,), dtype="int32", name="target")
    memory = layers.Embedding(50, 16, mask_zero=True)(source)
    memory = layers.LayerNormalization()(memory + layers.MultiHeadAttention(2, 8)(memory, memory))
    x = layers.Embedding(50, 16)(target)
    for _ in range(2):
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 8)(x, x, use_causal_mask=True))
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 8)(x, memory))
        x = layers.LayerNormalization()(x + feed_forward(x, 32, "relu"))
    return served(keras.Model([source, target], layers.Dense(50, activation="softmax")(x)))


def text_cnn():
    words = keras.Input((40,), dtype="int32", name="words")
    x = layers.Embedding(100, 16)(words)
    pooled = [
        layers.GlobalMaxPooling1D()(layers.MaxPooling1D()(layers.Conv1D(8, size, activation="relu")(x)))
        for size in (2, 3, 4)
    ]
    x = layers.Concatenate()([*pooled, layers.LSTM(8)(layers.LSTM(8, return_sequences=True)(x))])
    return served(keras.Model(words, layers.Dense(1, activation="sigmoid")(layers.Dense(8, "relu")(x))))


def wavenet():
    samples = keras.Input((128, 1), name="samples")
    x, skips = layers.Conv1D(8, 2, padding="causal")(samples), []
    for rate in (1, 2, 4, 8):
        signal, gate = tf.split(layers.Conv1D(16, 2, padding="causal", dilation_rate=rate)(x), 2, -1)
        skips.append(layers.Conv1D(8, 1)(tf.tanh(signal) * tf.sigmoid(gate)))
        x = x + skips[-1]
    x = layers.Conv1D(32, 1, activation="softmax")(layers.ReLU()(layers.Add()(skips)))
    return served(keras.Model(samples, x))


def graph_network():
    def serve(nodes, edges):
        senders, receivers = edges[:, 0], edges[:, 1]
        x = tf.nn.elu(tf.matmul(nodes, weights(8, 16)) + weights(16))
        for _ in range(3):
            pairs = tf.concat([tf.gather(x, senders), tf.gather(x, receivers)], 1)
            messages = tf.nn.relu(tf.matmul(pairs, weights(32, 16)) + weights(16))
            inbox = tf.math.unsorted_segment_mean(messages, receivers, tf.shape(x)[0])
            x = tf.nn.l2_normalize(x + tf.tanh(tf.matmul(inbox, weights(16, 16))), -1)
        return tf.matmul(tf.reduce_sum(x, 0, keepdims=True), weights(16, 2)) + weights(2)

    return traced(
        serve, tf.TensorSpec([None, 8], tf.float32, "nodes"), tf.TensorSpec([None, 2], tf.int32, "edges")
    )


def convolutional_lstm():
    frames = keras.Input((4, 16, 16, 3), batch_size=2, name="frames")
    x = layers.TimeDistributed(layers.Conv2D(4, 3, padding="same", activation="relu"))(frames)
    x = layers.ConvLSTM2D(4, 3, padding="same")(layers.TimeDistributed(layers.AveragePooling2D())(x))
    x = layers.SimpleRNN(8, unroll=True)(layers.Reshape((4, 64))(x))
    return served(keras.Model(frames, layers.Dense(3, activation="softmax")(x)))


def llama():
    def rotate(x, angles):
        first, second = tf.split(x, 2, -1)
        return x * tf.cos(angles) + tf.concat([-second, first], -1) * tf.sin(angles)

    def serve(ids):
        batch, length = tf.unstack(tf.shape(ids))
        x = tf.nn.embedding_lookup(weights(60, 16), ids)
        angles = tf.einsum("i,j->ij", tf.cast(tf.range(length), tf.float32), weights(8))[:, None]
        mask = (1 - tf.linalg.band_part(tf.ones([length, length]), -1, 0)) * -1e9
        for _ in range(2):
            normal = root_mean_square_norm(x)
            q, k, v = (tf.reshape(project(normal, 16), [batch, length, 2, 8]) for _ in range(3))
            scores = tf.einsum("bqhd,bkhd->bhqk", rotate(q, angles), rotate(k, angles)) * 0.35 + mask
            mixed = tf.einsum("bhqk,bkhd->bqhd", tf.nn.softmax(scores), v)
            x += project(tf.reshape(mixed, [batch, length, 16]), 16)
            normal = root_mean_square_norm(x)
            x += project(tf.nn.silu(project(normal, 32)) * project(normal, 32), 16)
        return project(root_mean_square_norm(x), 60)

    return traced(serve, tf.TensorSpec([None, None], tf.int32, "ids"))


def einsums():
    """One op for each kind of equation, with a computed and with a constant second operand."""
    equations = """
        i,j->ij bi,bj->bij ij,ij->ij ij,j->i i,ij->j i,i-> bi,bi->b bij,bj->bi ij,jk->ik bij,bjk->bik
        ij,jk->k ij,k->ik ij,j->ij ijk,jkl->il ij->ji ij->i ii->i ii,ij->j ...i,ij->...j
    """

    def serve(vector, matrix, cube):
        by_rank = {1: vector, 2: matrix, 3: cube}
        results = []
        for equation in equations.split():
            terms = equation.replace("...", "b").partition("->")[0].split(",")
            first, *others = (by_rank[len(term)] for term in terms)
            for rest in (others, [weights(*other.shape) for other in others]):
                results.append(tf.raw_ops.Einsum(inputs=[first, *rest], equation=equation))
        return results

    return traced(serve, *(tf.TensorSpec([4] * rank, tf.float32, f"rank{rank}") for rank in (1, 2, 3)))


def radiance_field():
    def serve(origins, directions):
        points = origins[:, None] + directions[:, None] * tf.linspace(2.0, 6.0, 8)[:, None]
        waves = [wave(points * 2.0**octave) for octave in range(3) for wave in (tf.sin, tf.cos)]
        x = encoded = tf.concat([points, *waves], -1)
        for _ in range(2):
            x = tf.concat(
                [tf.nn.relu(tf.tensordot(x, weights(x.shape[-1], 16), 1) + weights(16)), encoded], -1
            )
        raw = project(x, 4)
        opacity = 1 - tf.exp(-tf.nn.relu(raw[..., 3]) * 0.5)
        shares = opacity * tf.math.cumprod(1 - opacity + 1e-10, -1, exclusive=True)
        return tf.reduce_sum(shares[..., None] * tf.sigmoid(raw[..., :3]), -2)

    return traced(serve, *(tf.TensorSpec([None, 3], tf.float32, name) for name in ("origins", "directions")))


def empty_parts():
    """Concatenations with an empty constant, as tf.repeat makes them."""

    def serve(vector, matrix):
        results = []
        for x, empty in ((vector, tf.zeros([0])), (matrix, tf.zeros([0, 4]))):
            for parts in ([empty, x, x], [x, empty, x]):
                results.append(tf.tanh(tf.concat(parts, 0)))
        return results

    return traced(serve, tf.TensorSpec([None], name="vector"), tf.TensorSpec([None, 4], name="matrix"))


MODELS = [
    llama,
    radiance_field,
    empty_parts,
    einsums,
    gpt,
    speech,
    recommender,
    early_exit,
    mixed_types,
    translator,
    text_cnn,
    wavenet,
    graph_network,
    convolutional_lstm,
]
