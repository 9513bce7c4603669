"""Writes tests/cases/shapes: small models that compute their own sizes, with the shapes that TensorFlow gave.

Needs TensorFlow 2. Usage: python tools/shape_cases.py DIR
"""

import json
import lzma
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

SOUND, IMAGE, TOKENS = (
    ([None, None], [2, 4001]),
    ([None, None, None, 3], [2, 45, 62, 3]),
    ([None, None, 8], [2, 37, 8]),
)
MODELS = {}


def model(declared_and_given):
    def register(function):
        MODELS[function.__name__] = (function, *declared_and_given)
        return function

    return register


def weights(*shape):
    return tf.constant(0.5, shape=shape)


def dense(x, width):
    return tf.tensordot(x, weights(width, 4), 1)


def conv(x, channels=3):
    return tf.nn.relu(tf.nn.conv2d(x, weights(3, 3, channels, 4), 1, "SAME") + 1)


def conv1d(x, channels):
    return tf.nn.relu(tf.nn.conv1d(x, weights(3, channels, 4), 2, "VALID") + 1)


def log_mel(x):
    spectrum = tf.abs(tf.signal.stft(x, 400, 160, 512))
    bands = tf.signal.linear_to_mel_weight_matrix(20, 257, 16000)
    return tf.math.log(tf.tensordot(spectrum, bands, 1) + 1e-6)


def scaled_size(x, scale, rounding=tf.identity):
    return tf.cast(rounding(tf.cast(tf.shape(x)[1:3], tf.float32) * scale), tf.int32)


@model(SOUND)
def frame(x):
    return conv1d(tf.signal.frame(x, 40, 16), 40)


@model(SOUND)
def frame_padded(x):
    return conv1d(tf.signal.frame(x, 40, 16, pad_end=True), 40)


@model(TOKENS)
def frame_inner_axis(x):
    return conv(tf.signal.frame(x, 6, 4, axis=1), 8)


@model(([None], [4001]))
def patches_of_a_spectrogram(x):
    missing = tf.maximum(0, 1600 - tf.shape(x)[0])
    hops = tf.cast(tf.math.ceil(tf.cast(tf.shape(x)[0] + missing - 1600, tf.float32) / 800.0), tf.int32)
    padded = tf.pad(x, [[0, 1600 + 800 * hops - tf.shape(x)[0]]])
    return conv(tf.signal.frame(log_mel(padded), 8, 4, axis=0)[..., None], 1)


@model(SOUND)
def stft(x):
    return conv(tf.abs(tf.signal.stft(x, 100, 30, pad_end=True))[..., None], 1)


@model(SOUND)
def inverse_stft(x):
    window = tf.signal.inverse_stft_window_fn(32)
    sound = tf.signal.inverse_stft(tf.signal.stft(x, 128, 32), 128, 32, window_fn=window)
    return conv1d(sound[..., None], 1)


@model(SOUND)
def mfcc(x):
    return dense(conv(tf.signal.mfccs_from_log_mel_spectrograms(log_mel(x))[..., :13, None], 1), 4)


@model(TOKENS)
def overlap_and_add(x):
    return conv1d(tf.signal.overlap_and_add(x, 3)[..., None], 1)


@model(SOUND)
def dct(x):
    return conv1d(tf.stack([tf.signal.dct(x, kind, norm="ortho") for kind in (2, 3, 4)], -1), 3)


@model(SOUND)
def mdct(x):
    return conv1d(tf.signal.inverse_mdct(tf.signal.mdct(x, 64, pad_end=True))[..., None], 1)


@model(SOUND)
def rfft(x):
    return conv1d(tf.signal.irfft(tf.signal.rfft(x))[..., None], 1)


@model(IMAGE)
def rfft2d(x):
    planes = tf.signal.fftshift(tf.signal.rfft2d(tf.transpose(x, [0, 3, 1, 2])), (2, 3))
    return conv(tf.transpose(tf.signal.irfft2d(planes), [0, 2, 3, 1]))


@model(([None, 1], [4001, 1]))
def audio_ops(x):
    spectrogram = tf.raw_ops.AudioSpectrogram(input=x, window_size=400, stride=160)
    return conv(tf.raw_ops.Mfcc(spectrogram=spectrogram, sample_rate=16000)[..., None], 1)


@model(IMAGE)
def image_patches(x):
    patches = tf.image.extract_patches(x, [1, 4, 4, 1], [1, 4, 4, 1], [1, 1, 1, 1], "VALID")
    return dense(tf.reshape(patches, [tf.shape(x)[0], -1, 48]), 48)


@model(IMAGE)
def window_partition(x):
    _, height, width, _ = tf.unstack(tf.shape(x))
    x = tf.pad(x, [[0, 0], [0, -height % 7], [0, (7 - width % 7) % 7], [0, 0]])
    rows, columns = tf.shape(x)[1] // 7, tf.shape(x)[2] // 7
    grid = tf.reshape(tf.roll(x, [-3, -3], [1, 2]), [-1, rows, 7, columns, 7, 3])
    windows = dense(tf.reshape(tf.transpose(grid, [0, 1, 3, 2, 4, 5]), [-1, 49, 3]), 3)
    return conv(tf.reshape(windows, [-1, rows * 7, columns * 7, 4])[:, :height, :width], 4)


@model(IMAGE)
def resize_by_a_factor(x):
    x = tf.image.resize(x, scaled_size(x, 0.7))
    x = tf.image.resize(x, scaled_size(x, 1.5, tf.round), "nearest")
    return conv(tf.image.resize(x, tf.cast(tf.shape(x)[1:3] / 2, tf.int32)))


@model(IMAGE)
def resize_to_fit(x):
    return conv(tf.image.resize(x, [32, 32], preserve_aspect_ratio=True))


@model(IMAGE)
def resize_the_short_side(x):
    short = tf.cast(tf.reduce_min(tf.shape(x)[1:3]), tf.float32)
    scale = tf.where(short > 30, 30 / short, 1.0)
    return conv(tf.image.resize(x, scaled_size(x, scale, tf.math.ceil)))


@model(IMAGE)
def resize_with_pad(x):
    return conv(tf.image.resize_with_pad(x, 40, 40))


@model(IMAGE)
def crop_or_pad(x):
    return conv(tf.image.central_crop(x, 0.875)), conv(tf.image.resize_with_crop_or_pad(x, 50, 50))


@model(IMAGE)
def dilated(x):
    return conv(tf.nn.atrous_conv2d(x, weights(3, 3, 3, 3), 4, "SAME"))


@model(TOKENS)
def dilated_causal(x):
    x = tf.nn.convolution(tf.pad(x, [[0, 0], [8, 0], [0, 0]]), weights(3, 8, 8), dilations=4)
    return conv1d(tf.nn.pool(x, [2], "MAX", dilations=[3], padding="VALID"), 8)


@model(IMAGE)
def transposed(x):
    size = tf.shape(x) * [1, 2, 2, 1]
    return conv(tf.nn.conv2d_transpose(x, weights(3, 3, 3, 3), size, 2))


@model(TOKENS)
def repeat(x):
    return conv1d(tf.repeat(tf.repeat(x, 3, axis=1), 2, axis=2), 16)


@model(TOKENS)
def tensordot(x):
    return tf.tensordot(x, x, [[0, 2], [0, 2]]), tf.tensordot(x, weights(8, 2, 3), [[-1], [0]])


@model(TOKENS)
def attention(x):
    length = tf.shape(x)[1]
    heads = tf.reshape(x, tf.concat([tf.shape(x)[:-1], [2, 4]], 0))
    scores = tf.einsum("bqhd,bkhd->bhqk", heads, heads)
    scores += tf.linalg.band_part(tf.ones([length, length]), -1, 0) + tf.eye(length)
    mask = tf.cast(tf.sequence_mask(tf.range(length) + 1, length), tf.float32)
    return tf.matmul(tf.matmul(scores, mask), tf.transpose(heads, [0, 2, 1, 3]))


@model(TOKENS)
def square_of_tokens(x):
    side = tf.cast(tf.sqrt(tf.cast(tf.shape(x)[1] - 1, tf.float32)), tf.int32)
    return conv(tf.reshape(x[:, 1:], [-1, side, side, 8]), 8)


@model(IMAGE)
def coordinates(x):
    axes = tf.linspace(-1.0, 1.0, tf.shape(x)[2]), tf.range(tf.cast(tf.shape(x)[1], tf.float32))
    return conv(tf.stack(tf.meshgrid(*axes), -1)[None], 2)


def main(folder):
    """One graph holds all the models, each in the scope of its name and with the input `NAME/x`."""
    with tf.Graph().as_default() as graph, tf.compat.v1.Session() as session:
        feeds = {}
        for name, (function, declared, given) in MODELS.items():
            with tf.name_scope(name):
                x = tf.compat.v1.placeholder(tf.float32, declared, name="x")
                feeds[x] = np.ones(given)
                function(x)
        outputs = {op.name: op.outputs[0] for op in graph.get_operations() if op.outputs}
        values = session.run(
            {name: each for name, each in outputs.items() if graph.is_fetchable(each)}, feeds
        )
    shapes = {name: np.shape(value) for name, value in values.items()}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "graph.pb.xz").write_bytes(lzma.compress(graph.as_graph_def().SerializeToString()))
    (folder / "shapes.json.xz").write_bytes(lzma.compress(json.dumps(shapes).encode()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
