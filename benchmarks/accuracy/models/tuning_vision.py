"""Small image and video models. The rules were adjusted to match the converter on these."""

import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

from .parts import conv_block, feed_forward, served, traced, weights


def vit(batch=None):
    image = keras.Input((32, 32, 3), batch_size=batch, name="image")
    x = layers.Reshape((16, 24))(layers.Conv2D(24, 8, 8)(image))
    token = tf.broadcast_to(weights(1, 1, 24), [tf.shape(x)[0], 1, 24])
    x = tf.concat([token, x], 1) + weights(1, 17, 24)
    for _ in range(3):
        y = layers.LayerNormalization(epsilon=1e-6)(x)
        x = x + layers.MultiHeadAttention(3, 8)(y, y)
        x = x + feed_forward(layers.LayerNormalization(epsilon=1e-6)(x), 48)
    return served(keras.Model(image, layers.Dense(10, activation="softmax")(x[:, 0])))


def vit_batch8():
    return vit(batch=8)


def unet(size=None):
    image = keras.Input((size, size, 3), name="image")
    x, skips = image, []
    for filters in (8, 16, 24):
        skips.append(conv_block(conv_block(x, filters), filters))
        x = layers.MaxPooling2D()(skips[-1])
    for filters, up in (
        (24, layers.Conv2DTranspose(24, 2, 2, padding="same")),
        (16, layers.UpSampling2D(interpolation="bilinear")),
        (8, layers.UpSampling2D()),
    ):
        x = conv_block(layers.Concatenate()([up(x), skips.pop()]), filters)
    x = layers.Conv2D(4, 1, activation="softmax")(x)
    return served(keras.Model(image, [x, tf.argmax(x, -1, output_type=tf.int32)]))


def unet_64px():
    return unet(size=64)


def efficientnet():
    image = keras.Input((64, 64, 3), name="image")
    x = layers.Normalization(mean=[0.4, 0.5, 0.6], variance=[0.2, 0.3, 0.1])(layers.Rescaling(1 / 255)(image))
    x = conv_block(x, 8, strides=2, activation="swish")
    for filters in (8, 16, 24):
        x = conv_block(x, filters * 2, 1, activation="swish")
        x = layers.DepthwiseConv2D(3, 2, activation="swish")(layers.ZeroPadding2D(((0, 1), (0, 1)))(x))
        gate = layers.Reshape((1, 1, filters * 2))(layers.GlobalAveragePooling2D()(x))
        gate = layers.Conv2D(filters * 2, 1, activation="sigmoid")(
            layers.Conv2D(4, 1, activation="swish")(gate)
        )
        x = conv_block(x * gate, filters, 1, activation="linear")
    x = layers.Dropout(0.2)(layers.GlobalAveragePooling2D()(x))
    return served(keras.Model(image, layers.Dense(10, activation="softmax")(x)))


def mobilenet_v3():
    return served(keras.applications.MobileNetV3Small((64, 64, 3), 0.35, weights=None, classes=10))


def convnext():
    image = keras.Input((64, 64, 3), name="image")
    x = image
    for filters in (8, 16, 32):
        x = layers.LayerNormalization()(layers.Conv2D(filters, 2, 2)(x))
        y = layers.LayerNormalization(epsilon=1e-6)(layers.DepthwiseConv2D(7, padding="same")(x))
        x = x + feed_forward(y, filters * 4) * weights(filters)
    return served(keras.Model(image, layers.Dense(10)(layers.Flatten()(x))))


def shufflenet():
    image = keras.Input((32, 32, 3), name="image")
    x = layers.MaxPooling2D(3, 2, "same")(conv_block(image, 16))
    for _ in range(4):
        kept, y = x[..., :8], conv_block(x[..., 8:], 8, 1)
        y = conv_block(layers.BatchNormalization()(layers.DepthwiseConv2D(3, padding="same")(y)), 8, 1)
        x = tf.reshape(tf.concat([kept, y], -1), [-1, 16, 16, 2, 8])
        x = tf.reshape(tf.transpose(x, [0, 1, 2, 4, 3]), [-1, 16, 16, 16])
    return served(keras.Model(image, layers.Dense(10)(layers.GlobalAveragePooling2D()(x))))


def yolo(batch=None):
    def decode(raw):
        cells = raw.shape[1]
        raw = tf.reshape(raw, [tf.shape(raw)[0], cells, cells, 3, 9])
        xy, wh, objectness, classes = tf.split(raw, (2, 2, 1, 4), axis=-1)
        grid = tf.cast(tf.stack(tf.meshgrid(tf.range(cells), tf.range(cells)), -1)[:, :, None], tf.float32)
        xy, wh = (tf.sigmoid(xy) + grid) / cells, tf.exp(wh) * weights(3, 2)
        boxes = tf.concat([xy - wh / 2, xy + wh / 2], -1)
        scores = tf.sigmoid(objectness) * tf.sigmoid(classes)
        return tf.reshape(boxes, [-1, cells * cells * 3, 1, 4]), tf.reshape(
            scores, [-1, cells * cells * 3, 4]
        )

    image = keras.Input((64, 64, 3), batch_size=batch, name="image")
    x, levels = image, []
    for filters in (8, 16, 24, 32):
        x = layers.LeakyReLU(0.1)(conv_block(x, filters, strides=2, activation="linear"))
        y = conv_block(x, filters, 1, activation="linear")
        x = x + y * tf.tanh(tf.math.softplus(y))
        levels.append(x)
    fine = conv_block(layers.Concatenate()([layers.UpSampling2D()(x), levels[-2]]), 16)
    boxes, scores = zip(*(decode(layers.Conv2D(27, 1)(level)) for level in (x, fine)))
    found = tf.image.combined_non_max_suppression(tf.concat(boxes, 1), tf.concat(scores, 1), 10, 10, 0.5, 0.3)
    return served(keras.Model(image, list(found)))


def yolo_batch1():
    return yolo(batch=1)


def two_stage_detector():
    def convolve(x, channels):
        return tf.nn.relu(
            tf.nn.conv2d(x, weights(3, 3, x.shape[-1], channels), 2, "SAME") + weights(channels)
        )

    def serve(image):
        features = convolve(convolve(image, 8), 8)
        raw = tf.reshape(tf.nn.conv2d(features, weights(1, 1, 8, 15), 1, "SAME"), [-1, 5])
        y, x, height, width, logit = tf.unstack(raw, axis=1)
        height, width = tf.exp(height) * 0.1, tf.exp(width) * 0.1
        boxes = tf.clip_by_value(tf.stack([y - height, x - width, y + height, x + width], 1), 0, 1)
        boxes = tf.gather(boxes, tf.image.non_max_suppression(boxes, tf.sigmoid(logit), 20))
        crops = tf.image.crop_and_resize(features, boxes, tf.zeros(tf.shape(boxes)[:1], tf.int32), (4, 4))
        pooled = tf.reduce_mean(convolve(crops, 16), (1, 2))
        scores = tf.nn.softmax(tf.matmul(pooled, weights(16, 5)) + weights(5))
        keep = tf.reduce_max(scores[:, 1:], 1) > 0.3
        refined = boxes + tf.matmul(pooled, weights(16, 4)) * weights(4)
        return {"boxes": tf.boolean_mask(refined, keep), "scores": tf.boolean_mask(scores, keep)}

    return traced(serve, tf.TensorSpec([1, None, None, 3], tf.float32, "image"))


def video():
    clip = keras.Input((8, 16, 16, 3), name="clip")
    x = clip
    for filters, pool in ((4, layers.MaxPooling3D), (8, layers.AveragePooling3D)):
        x = layers.Conv3D(filters, 3)(layers.ZeroPadding3D(1)(x))
        x = layers.ReLU()(layers.BatchNormalization()(x))
        x = pool()(layers.Conv3D(filters, (3, 1, 1), padding="same", activation="elu")(x))
    x = layers.Conv3DTranspose(4, 2, 2, activation="relu")(x)
    x = layers.Conv3D(4, 3, padding="same", activation="relu")(layers.UpSampling3D((1, 2, 2))(x))
    return served(keras.Model(clip, layers.Dense(5, activation="softmax")(layers.GlobalMaxPooling3D()(x))))


def super_resolution():
    image = keras.Input((None, None, 3), dtype="uint8", batch_size=1, name="image")
    x = first = layers.Conv2D(8, 3, padding="same")((tf.cast(image, tf.float32) - weights(3)) / 127.5)
    for _ in range(3):
        y = layers.Conv2D(8, 3)(tf.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]], "REFLECT"))
        x = x + 0.1 * layers.Conv2D(8, 3, padding="same")(layers.PReLU(shared_axes=[1, 2])(y))
    x = x + first
    for _ in range(2):
        x = tf.nn.depth_to_space(layers.Conv2D(32, 3, padding="same", activation="relu")(x), 2)
    x = tf.round(tf.clip_by_value(layers.Conv2D(3, 3, padding="same")(x) * 127.5 + 127.5, 0, 255))
    return served(keras.Model(image, tf.cast(x, tf.uint8)))


def generator():
    noise = keras.Input((16,), name="noise")
    x = layers.Reshape((4, 4, 8))(layers.LeakyReLU()(layers.BatchNormalization()(layers.Dense(128)(noise))))
    for _ in range(3):
        x = layers.GroupNormalization(4)(layers.Conv2DTranspose(8, 4, 2, padding="same")(x))
        style = layers.Dense(8)(noise)[:, None, None]
        x = layers.LeakyReLU()(x * (style + 1) + 0.1 * tf.random.normal(tf.shape(x)))
    return served(keras.Model(noise, layers.Conv2D(3, 3, padding="same", activation="tanh")(x)))


def preprocessing():
    def load(jpeg):
        image = tf.image.convert_image_dtype(tf.io.decode_jpeg(jpeg, 3), tf.float32)
        return tf.image.resize(tf.image.central_crop(image, 0.875), (32, 32))

    def serve(jpegs):
        x = tf.image.per_image_standardization(tf.map_fn(load, jpegs, fn_output_signature=tf.float32))
        x = x[..., ::-1] - weights(3)
        for channels in (3, 8):
            x = tf.nn.relu(tf.nn.bias_add(tf.nn.conv2d(x, weights(3, 3, channels, 8), 1, "SAME"), weights(8)))
            x = tf.nn.max_pool2d(tf.nn.local_response_normalization(x), 2, 2, "VALID")
        scores, best = tf.math.top_k(tf.nn.softmax(tf.matmul(tf.reshape(x, [-1, 512]), weights(512, 10))), 3)
        return {"scores": scores, "labels": tf.gather(tf.constant(list("abcdefghij")), best)}

    return traced(serve, tf.TensorSpec([None], tf.string, "jpegs"))


MODELS = [
    vit,
    vit_batch8,
    unet,
    unet_64px,
    efficientnet,
    mobilenet_v3,
    convnext,
    shufflenet,
    yolo,
    yolo_batch1,
    two_stage_detector,
    video,
    super_resolution,
    generator,
    preprocessing,
]
