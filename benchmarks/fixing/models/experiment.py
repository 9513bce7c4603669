"""Models with a figure to match, from the experiment that led to `fix`, and BERT-base at its real size."""

import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

from tools.demo import models as demo

from .parts import IDS, MASK, application, hugging_face, served, served_by_name


def bidirectional_lstm():
    steps = keras.Input((50, 32), name="steps")
    x = layers.Bidirectional(layers.LSTM(64, return_sequences=True))(layers.Dense(32, "relu")(steps))
    x = layers.Dense(32, "relu")(layers.GlobalAveragePooling1D()(x))
    return served(keras.Model(steps, layers.Dense(10, "softmax")(x)))


def unet():
    def block(x, filters):
        for _ in range(2):
            x = layers.ReLU()(layers.BatchNormalization()(layers.Conv2D(filters, 3, padding="same")(x)))
        return x

    image = x = keras.Input((None, None, 3), name="image")
    skips = []
    for filters in (8, 16, 32):
        skips.append(block(x, filters))
        x = layers.MaxPooling2D()(skips[-1])
    x = block(x, 64)
    for filters in (32, 16, 8):
        x = layers.UpSampling2D(interpolation="bilinear")(x)
        x = block(layers.Concatenate()([x, skips.pop()]), filters)
    return served(keras.Model(image, layers.Conv2D(4, 1, activation="softmax")(x)))


def _predictions(features, resize):
    """Boxes and scores from a feature pyramid."""
    levels = [layers.Conv2D(32, 1)(feature) for feature in features]
    for index in reversed(range(len(levels) - 1)):
        levels[index] += resize(levels[index + 1], levels[index])

    def head(values):
        tower = keras.Sequential([layers.Conv2D(32, 3, padding="same", activation="relu") for _ in range(4)])
        last = layers.Conv2D(3 * values, 3, padding="same")
        return tf.sigmoid(tf.concat([layers.Reshape((-1, values))(last(tower(x))) for x in levels], 1))

    return head(4), head(10)


def efficientnet_detector():
    body = keras.applications.EfficientNetV2B0(include_top=False, weights=None, input_shape=(128, 128, 3))
    features = [body.get_layer(name).output for name in ("block3b_add", "block5e_add", "top_activation")]
    boxes, scores = _predictions(features, lambda x, like: tf.image.resize(x, like.shape[1:3]))
    found = tf.image.combined_non_max_suppression(boxes[:, :, None], scores, 20, 20)
    return served(keras.Model(body.input, list(found)))


def retinanet():
    body = keras.applications.ResNet50(include_top=False, weights=None, input_shape=(None, None, 3))
    names = ("conv3_block4_out", "conv4_block6_out", "conv5_block3_out")
    features = [body.get_layer(name).output for name in names]
    found = _predictions(features, lambda x, like: tf.image.resize(x, tf.shape(like)[1:3], "nearest"))
    return served(keras.Model(body.input, demo.Suppression()(found)))


def pretrained(name, **changes):
    def build():
        import transformers

        return served_by_name(transformers.TFAutoModel.from_pretrained(name, **changes), IDS, MASK)

    return build


MODELS = {
    "keras-bert": lambda: served(demo.bert()),
    "style-transfer": lambda: served(demo.style_transfer(residual_blocks=10)),
    "bidirectional-lstm": bidirectional_lstm,
    "convnext-tiny": application("ConvNeXtTiny", 224),
    "efficientnet-detector": efficientnet_detector,
    "unet": unet,
    "minilm": pretrained("sentence-transformers/all-MiniLM-L6-v2"),
    "distilgpt2": pretrained("distilbert/distilgpt2", n_layer=3),
    "retinanet": retinanet,
    "bert-base": hugging_face("bert", IDS, MASK),
}
