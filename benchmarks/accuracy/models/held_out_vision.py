"""Image models that no rule was adjusted on. Move one to a tuning file before fixing what it shows."""

import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import applications, layers

from .parts import conv_block, feed_forward, first_layers, served, traced, weights


def regnet():
    model = applications.RegNetY002(weights=None, include_top=False, input_shape=(32, 32, 3))
    return served(first_layers(model, 60))


def mlp_mixer():
    image = keras.Input((32, 32, 3), name="image")
    patches = tf.image.extract_patches(image, [1, 8, 8, 1], [1, 8, 8, 1], [1, 1, 1, 1], "VALID")
    x = layers.Dense(16)(layers.Reshape((16, 192))(patches))
    for _ in range(3):
        tokens = layers.Permute((2, 1))(layers.LayerNormalization()(x))
        x = x + layers.Permute((2, 1))(feed_forward(tokens, 24))
        x = x + feed_forward(layers.LayerNormalization()(x), 24)
    return served(keras.Model(image, layers.Dense(10)(layers.GlobalAveragePooling1D()(x))))


def mobile_vit():
    image = keras.Input((32, 32, 3), name="image")
    x = conv_block(image, 8, strides=2, activation="swish")
    x = layers.DepthwiseConv2D(3, 2, "same", activation="swish")(conv_block(x, 16, 1, activation="swish"))
    y = layers.Reshape((4, 16, 16))(conv_block(x, 16, 1))
    for _ in range(2):
        normal = layers.LayerNormalization(epsilon=1e-6)(y)
        y = y + layers.MultiHeadAttention(2, 8)(normal, normal)
        y = y + feed_forward(layers.LayerNormalization(epsilon=1e-6)(y), 32, "swish")
    x = conv_block(layers.Concatenate()([x, layers.Reshape((8, 8, 16))(y)]), 16)
    return served(keras.Model(image, layers.Dense(5, "softmax")(layers.GlobalAveragePooling2D()(x))))


def detr():
    image = keras.Input((32, 32, 3), name="image")
    x = layers.Reshape((16, 16))(conv_block(conv_block(image, 8, strides=4), 16, strides=2))
    placed = x + weights(16, 16)
    x = layers.LayerNormalization(epsilon=1e-5)(x + layers.MultiHeadAttention(2, 8)(placed, x, placed))
    queries = tf.tile(weights(1, 5, 16), [tf.shape(x)[0], 1, 1])
    for _ in range(2):
        queries = layers.LayerNormalization(epsilon=1e-5)(
            queries + layers.MultiHeadAttention(2, 8)(queries, x)
        )
        queries = queries + feed_forward(queries, 32, "relu")
    centre, size = tf.split(layers.Dense(4, "sigmoid")(queries), 2, -1)
    boxes = tf.concat([centre - size / 2, centre + size / 2], -1)
    return served(keras.Model(image, [boxes, layers.Dense(4, "softmax")(queries)[..., :-1]]))


def segformer():
    image = keras.Input((None, None, 3), name="image")
    x, levels = image, []
    for _ in range(2):
        x = layers.Conv2D(8, 3, 2, "same")(x)
        size = tf.shape(x)
        queries = tf.reshape(x, [size[0], size[1] * size[2], 8])
        keys = tf.reshape(layers.Conv2D(8, 2, 2)(x), [size[0], -1, 8])
        mixed = queries + layers.MultiHeadAttention(1, 8)(queries, keys)
        x = tf.reshape(layers.LayerNormalization(epsilon=1e-6)(mixed), [size[0], size[1], size[2], 8])
        x = x + layers.Dense(8)(layers.DepthwiseConv2D(3, padding="same", activation="gelu")(x))
        levels.append(x)
    joined = tf.concat([levels[0], tf.image.resize(levels[1], tf.shape(levels[0])[1:3])], -1)
    return served(keras.Model(image, layers.Conv2D(3, 1)(conv_block(joined, 8, 1))))


def adaptive_style():
    def encode(image):
        x = tf.nn.relu(tf.nn.conv2d(image / 255, weights(3, 3, 3, 8), 1, "SAME") + weights(8))
        x = tf.nn.relu(tf.nn.conv2d(x, weights(3, 3, 8, 8), 2, "SAME") + weights(8))
        return x, *tf.nn.moments(x, [1, 2], keepdims=True)

    def serve(content, style):
        x, mean, variance = encode(content)
        _, style_mean, style_variance = encode(style)
        x = tf.nn.batch_normalization(x, mean, variance, style_mean, tf.sqrt(style_variance), 1e-5)
        x = tf.image.resize(x, tf.shape(x)[1:3] * 2, "nearest")
        x = tf.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]], "SYMMETRIC")
        return tf.sigmoid(tf.nn.conv2d(x, weights(3, 3, 8, 3), 1, "VALID") + weights(3)) * 255

    images = (tf.TensorSpec([None, None, None, 3], tf.float32, name) for name in ("content", "style"))
    return traced(serve, *images)


def stereo():
    left, right = (keras.Input((16, 32, 3), name=name) for name in ("left", "right"))
    encoder = keras.Sequential([layers.Conv2D(8, 3, 2, "same", activation="relu"), layers.Conv2D(4, 1)])
    first, second = encoder(left), tf.pad(encoder(right), [[0, 0], [0, 0], [3, 0], [0, 0]])
    costs = tf.stack([tf.abs(first - second[:, :, shift : shift + 16]) for shift in range(4)], 1)
    costs = layers.Conv3D(1, 3, padding="same")(layers.Conv3D(4, 3, padding="same", activation="relu")(costs))
    chances = tf.nn.softmax(-tf.squeeze(costs, -1), 1)
    disparity = tf.reduce_sum(chances * tf.reshape(tf.range(4.0), [1, 4, 1, 1]), 1)[..., None]
    return served(keras.Model([left, right], conv_block(layers.UpSampling2D()(disparity), 1)))


def spatial_transformer():
    image = keras.Input((12, 12, 1), name="image")
    theta = layers.Reshape((2, 3))(layers.Dense(6)(layers.Flatten()(conv_block(image, 4, strides=2))))
    points = tf.clip_by_value(tf.matmul(theta, weights(3, 144)) * 11, 0, 10)
    corner = tf.floor(points)
    index = tf.cast(corner[:, 0] * 12 + corner[:, 1], tf.int32)
    pixels, share = layers.Flatten()(image), (points - corner)[:, 1]
    near, far = (tf.gather(pixels, index + step, batch_dims=1) for step in (0, 1))
    x = conv_block(layers.Reshape((12, 12, 1))(near * (1 - share) + far * share), 8)
    return served(keras.Model(image, layers.Dense(10, "softmax")(layers.GlobalMaxPooling2D()(x))))


def capsules():
    def squash(x):
        length = tf.reduce_sum(tf.square(x), -1, keepdims=True)
        return length / (1 + length) * x / tf.sqrt(length + 1e-7)

    image = keras.Input((12, 12, 1), name="image")
    x = squash(layers.Reshape((-1, 4))(layers.Conv2D(8, 3, 2)(conv_block(image, 8))))
    votes = tf.einsum("bni,nkio->bnko", x, weights(50, 3, 4, 6))
    logits = tf.zeros_like(votes[..., :1])
    for _ in range(3):
        result = squash(tf.reduce_sum(tf.nn.softmax(logits, 2) * votes, 1, keepdims=True))
        logits += tf.reduce_sum(votes * result, -1, keepdims=True)
    return served(keras.Model(image, tf.norm(tf.squeeze(result, 1), axis=-1)))


def vector_quantizer():
    image = keras.Input((16, 16, 3), name="image")
    x = layers.Conv2D(4, 1)(conv_block(conv_block(image, 8, strides=2), 8, strides=2))
    codebook, flat = weights(4, 12), tf.reshape(x, [-1, 4])
    distances = tf.reduce_sum(flat**2, 1, keepdims=True) + weights(12) - 2 * tf.matmul(flat, codebook)
    chosen = tf.matmul(tf.one_hot(tf.argmin(distances, 1), 12), codebook, transpose_b=True)
    x = x + tf.stop_gradient(tf.reshape(chosen, tf.shape(x)) - x)
    for filters in (8, 3):
        x = layers.Conv2DTranspose(filters, 3, 2, "same", activation="relu")(x)
    return served(keras.Model(image, x))


def single_shot_detector():
    image = keras.Input((32, 32, 3), batch_size=1, dtype="uint8", name="image")
    x, boxes, scores = tf.cast(image, tf.float32) / 128 - 1, [], []
    for _ in range(3):
        x = conv_block(layers.ReLU(6)(layers.DepthwiseConv2D(3, 2, "same")(x)), 8, 1)
        boxes.append(tf.reshape(layers.Conv2D(8, 1)(x), [-1, 4]))
        scores.append(tf.reshape(layers.Conv2D(6, 1)(x), [-1, 3]))
    offsets, chances = tf.concat(boxes, 0), tf.nn.softmax(tf.concat(scores, 0))
    centre = offsets[:, :2] * weights(672, 2) + weights(672, 2)
    half = tf.exp(offsets[:, 2:] * 0.2) * weights(672, 2)
    corners, best = tf.concat([centre - half, centre + half], 1), tf.reduce_max(chances[:, 1:], 1)
    kept = tf.image.non_max_suppression(corners, best, 10)
    return served(keras.Model(image, [tf.gather(corners, kept) * 32, tf.gather(best, kept)]))


def image_text_match():
    image, words = keras.Input((16, 16, 3), name="image"), keras.Input((8,), dtype="int32", name="words")
    seen = layers.Dense(8)(layers.GlobalAveragePooling2D()(conv_block(conv_block(image, 8), 8, strides=2)))
    x = layers.Embedding(40, 8)(words) + weights(8, 8)
    for _ in range(2):
        x = x + layers.MultiHeadAttention(2, 4)(x, x, use_causal_mask=True)
        x = x + feed_forward(layers.LayerNormalization(epsilon=1e-5)(x), 16)
    read = layers.Dense(8)(tf.gather(x, tf.argmax(words, -1), batch_dims=1))
    logits = tf.matmul(tf.nn.l2_normalize(seen, -1), tf.nn.l2_normalize(read, -1), transpose_b=True)
    return served(keras.Model([image, words], tf.nn.softmax(logits * 14.3)))


MODELS = [
    regnet,
    mlp_mixer,
    mobile_vit,
    detr,
    segformer,
    adaptive_style,
    stereo,
    spatial_transformer,
    capsules,
    vector_quantizer,
    single_shot_detector,
    image_text_match,
]
