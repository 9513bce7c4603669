"""Tuning models that are made of stock Keras applications and layers."""

import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import applications, layers

from .parts import conv_block, feed_forward, first_layers, served, traced, weights


def convnext_tiny():
    return served(applications.ConvNeXtTiny(weights=None, input_shape=(32, 32, 3), classes=10))


def efficientnet_b0():
    model = applications.EfficientNetB0(weights=None, include_top=False, input_shape=(None, None, 3))
    return served(first_layers(model, 75))


def nasnet():
    model = applications.NASNetMobile((64, 64, 3), weights=None, include_top=False)
    return served(first_layers(model, 160))


def resnext():
    image = keras.Input((16, 16, 3), name="image")
    x = conv_block(image, 8)
    for _ in range(2):
        y = layers.Conv2D(8, 3, padding="same", groups=2)(conv_block(x, 8, 1))
        x = x + conv_block(layers.ReLU()(layers.BatchNormalization()(y)), 8, 1)
    return served(keras.Model(image, layers.Dense(4)(layers.Flatten()(x))))


def compiled_block():
    @tf.function(jit_compile=True)
    def normalize(x):
        mean, variance = tf.nn.moments(x, -1, keepdims=True)
        return (x - mean) * tf.math.rsqrt(variance + 1e-5), mean

    @tf.function(experimental_attributes={"_noinline": True})
    def gate(x):
        return x * tf.sigmoid(x * 1.7)

    def dense(x):
        return tf.nn.relu(tf.matmul(x, weights(8, 8)) + weights(8))

    def serve(tokens):
        x, mean = normalize(dense(tokens))
        x = gate(dense(dense(x) + tf.tanh(mean)))
        return dense(tf.reshape(x, [tf.shape(x)[0], -1, 8]))

    return traced(serve, tf.TensorSpec([None, 6, 8], tf.float32, "tokens"))


def masked_encoder():
    ids, mask = (keras.Input((None,), dtype="int32", name=name) for name in ("ids", "mask"))
    x = layers.Embedding(50, 16)(ids) + layers.Embedding(32, 16)(tf.cumsum(mask, 1))
    visible = tf.cast(mask[:, None, :] * mask[:, :, None], tf.bool)
    for _ in range(2):
        x = layers.LayerNormalization(epsilon=1e-12)(x + layers.MultiHeadAttention(2, 8)(x, x, None, visible))
        x = layers.LayerNormalization(epsilon=1e-12)(x + feed_forward(x, 32))
    start, end = tf.unstack(layers.Dense(2)(x), axis=-1)
    return served(keras.Model([ids, mask], [start, end, layers.Dense(16, "tanh")(x[:, 0])]))


def attention_decoder():
    source, target = keras.Input((12, 8), name="source"), keras.Input((None, 8), name="target")
    memory, state = layers.GRU(8, return_sequences=True, return_state=True)(layers.Masking()(source))
    x = layers.GRU(8, return_sequences=True)(target, initial_state=state)
    x = layers.Concatenate()([x, layers.AdditiveAttention()([x, memory])])
    return served(keras.Model([source, target], layers.TimeDistributed(layers.Dense(20, "softmax"))(x)))


def feature_pyramid():
    image = keras.Input((None, None, 3), name="image")
    levels = [conv_block(applications.resnet50.preprocess_input(image), 8, strides=2)]
    for _ in range(2):
        levels.append(conv_block(levels[-1], 8, strides=2))
    x, rows = levels.pop(), []
    for level in reversed(levels):
        x = conv_block(level + tf.image.resize(x, tf.shape(level)[1:3], "nearest"), 8)
        rows.append(tf.reshape(layers.Conv2D(12, 3, padding="same")(x), [tf.shape(x)[0], -1, 6]))
    found = tf.concat(rows, 1)
    scores, best = tf.math.top_k(tf.reduce_max(tf.sigmoid(found[..., 4:]), -1), 5)
    return served(keras.Model(image, [scores, tf.gather(tf.exp(found[..., :4]), best, batch_dims=1)]))


def keyword_spotter():
    audio = keras.Input((1600,), name="audio")
    power = tf.square(tf.abs(tf.signal.stft(audio, 128, 64)))
    x = tf.signal.mfccs_from_log_mel_spectrograms(tf.math.log(tf.tensordot(power, weights(65, 16), 1) + 1e-6))
    x = layers.Resizing(16, 16)(x[..., :12, None])
    for _ in range(2):
        x = layers.SeparableConv2D(8, 3, padding="same", activation="relu")(conv_block(x, 8))
    return served(keras.Model(audio, layers.Dense(8, "softmax")(layers.GlobalAveragePooling2D()(x))))


def augmented():
    image = keras.Input((None, None, 3), name="image")
    x = layers.RandomRotation(0.1)(layers.RandomFlip()(layers.CenterCrop(24, 24)(image)))
    x = conv_block(layers.Rescaling(1 / 127.5, -1)(x), 8)
    x = layers.UnitNormalization()(layers.ThresholdedReLU(0.1)(layers.SpatialDropout2D(0.1)(x)))
    x = layers.Flatten()(layers.AveragePooling2D(4)(conv_block(x, 8, activation="mish")))
    return served(keras.Model(image, layers.Softmax()(layers.Dense(4)(x))))


MODELS = [
    resnext,
    compiled_block,
    masked_encoder,
    attention_decoder,
    feature_pyramid,
    keyword_spotter,
    augmented,
    efficientnet_b0,
    nasnet,
    convnext_tiny,
]
