"""The models behind demo_logs/. Their weights are random: only their graphs matter."""

from typing import Any, Callable, Dict, Tuple

import tensorflow as tf
from tensorflow import keras

layers = keras.layers


def resnet() -> Any:
    """A plain image classifier, which TensorRT takes whole."""
    return keras.applications.ResNet50(weights=None)


def style_transfer(residual_blocks: int = 5) -> Any:
    """Reflection padding has no converter, so each convolution ends up in an engine of its own."""

    def convolve(x: Any, name: str, filters: int, size: int, stride: int = 1) -> Any:
        margin = [[0, 0], [size // 2] * 2, [size // 2] * 2, [0, 0]]
        x = layers.Lambda(lambda image: tf.pad(image, margin, "REFLECT"), name=f"{name}_pad")(x)
        x = layers.Conv2D(filters, size, stride, name=f"{name}_conv")(x)
        return layers.BatchNormalization(name=f"{name}_norm")(x)

    image = x = keras.Input((256, 256, 3), name="image")
    for index, (filters, size, stride) in enumerate([(32, 9, 1), (64, 3, 2), (128, 3, 2)]):
        x = layers.ReLU(name=f"down{index}_relu")(convolve(x, f"down{index}", filters, size, stride))
    for name in (f"residual{index}" for index in range(residual_blocks)):
        branch = layers.ReLU(name=f"{name}_relu")(convolve(x, f"{name}a", 128, 3))
        x = layers.Add(name=f"{name}_add")([x, convolve(branch, f"{name}b", 128, 3)])
    for index, filters in enumerate([64, 32]):
        x = layers.UpSampling2D(name=f"up{index}_resize")(x)
        x = layers.ReLU(name=f"up{index}_relu")(convolve(x, f"up{index}", filters, 3))
    styled = layers.Activation("tanh", name="styled")(convolve(x, "output", 3, 9))
    return keras.Model(image, styled, name="style_transfer")


class EncoderBlock(layers.Layer):
    def __init__(self, width: int, heads: int, name: str) -> None:
        super().__init__(name=name)
        self.attention = layers.MultiHeadAttention(heads, width // heads, name="attention")
        self.attention_norm = layers.LayerNormalization(name="attention_norm")
        self.intermediate = layers.Dense(4 * width, activation="gelu", name="intermediate")
        self.projection = layers.Dense(width, name="output")
        self.projection_norm = layers.LayerNormalization(name="output_norm")

    def call(self, x: Any) -> Any:
        x = self.attention_norm(x + self.attention(x, x))
        return self.projection_norm(x + self.projection(self.intermediate(x)))


def bert() -> Any:
    """A 12-layer encoder. Its einsums convert only with dynamic shapes, and its layer norms never."""
    length, width = 128, 128
    token_ids = keras.Input((length,), dtype="int32", name="token_ids")
    positions = keras.Input((length,), dtype="int32", name="positions")
    x = layers.Add(name="embeddings")(
        [
            layers.Embedding(8000, width, name="word_embeddings")(token_ids),
            layers.Embedding(length, width, name="position_embeddings")(positions),
        ]
    )
    for index in range(12):
        x = EncoderBlock(width, heads=4, name=f"layer_{index}")(x)
    first_token = layers.Lambda(lambda sequence: sequence[:, 0], name="first_token")(x)
    pooled = layers.Dense(width, activation="tanh", name="pooler")(first_token)
    return keras.Model([token_ids, positions], layers.Dense(2, name="logits")(pooled), name="bert")


class Suppression(layers.Layer):
    """Non-max suppression, one image at a time, in a while loop."""

    LIMIT = 100

    def call(self, inputs: Tuple[Any, Any]) -> Any:
        return tf.map_fn(self._one_image, inputs, fn_output_signature=(tf.float32, tf.float32))

    def _one_image(self, image: Tuple[Any, Any]) -> Tuple[Any, Any]:
        boxes, class_scores = image
        scores = tf.reduce_max(class_scores, axis=-1)
        kept = tf.image.non_max_suppression(boxes, scores, self.LIMIT, score_threshold=0.05)
        unused = [[0, self.LIMIT - tf.size(kept)], [0, 0]]
        return tf.pad(tf.gather(boxes, kept), unused), tf.pad(tf.gather(class_scores, kept), unused)


def detector() -> Any:
    """A single-shot detector: the backbone and the heads convert, the loop and NMS do not."""
    anchors, classes = 6, 20
    backbone = keras.applications.MobileNetV2((320, 320, 3), include_top=False, weights=None)
    features = [backbone.get_layer(name).output for name in ("block_13_expand_relu", "out_relu")]

    def head(name: str, values: int) -> Any:
        levels = []
        for level, feature in enumerate(features):
            x = layers.Conv2D(anchors * values, 3, padding="same", name=f"{name}{level}_conv")(feature)
            levels.append(layers.Reshape((-1, values), name=f"{name}{level}_flat")(x))
        return layers.Activation("sigmoid", name=name)(layers.Concatenate(1, name=f"{name}_all")(levels))

    detections = Suppression(name="suppression")((head("boxes", 4), head("scores", classes)))
    return keras.Model(backbone.input, detections, name="detector")


def float64_regressor() -> Any:
    """TensorRT has no float64, so nothing converts."""
    features = x = keras.Input((32,), dtype="float64", name="features")
    for index in range(3):
        x = layers.Dense(64, activation="relu", dtype="float64", name=f"hidden{index}")(x)
    return keras.Model(features, layers.Dense(1, dtype="float64", name="price")(x), name="regressor")


MODELS: Dict[str, Callable[[], Any]] = {
    "resnet50": resnet,
    "style-transfer": style_transfer,
    "bert": bert,
    "detector": detector,
    "float64-regressor": float64_regressor,
}


def save(name: str, folder: str) -> None:
    keras.backend.clear_session()
    keras.utils.set_random_seed(0)
    model = MODELS[name]()
    # Grappler would drop zero biases and unit scales, which no trained model has.
    for weight in model.weights:
        weight.assign_add(tf.random.uniform(weight.shape, 0.01, 0.02, weight.dtype))
    archive = keras.export.ExportArchive()
    archive.track(model)
    specs = tf.nest.map_structure(lambda x: tf.TensorSpec(x.shape, x.dtype, x.name), model.input)
    archive.add_endpoint("serving_default", lambda inputs: model(inputs, training=False), [specs])
    archive.write_out(folder)
