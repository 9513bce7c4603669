import tensorflow as tf

from .draw import FLOATS, Input, draws


@draws
def resize(draw):
    size = [draw.randint(1, 24), draw.randint(1, 24)]
    resized = draw.choice(
        [
            lambda x: tf.image.resize(x, size),
            lambda x: tf.compat.v1.image.resize_bilinear(x, size),
            lambda x: tf.image.resize(x, size, "bicubic"),
            lambda x: tf.compat.v1.image.resize_bicubic(x, size, align_corners=True),
            lambda x: tf.image.resize(x, size, "area"),
            lambda x: tf.image.resize(x, size, antialias=True),
            lambda x: tf.image.resize(x, size, "lanczos3"),
        ]
    )
    return resized, Input(
        [draw.dim(), draw.randint(4, 16), draw.randint(4, 16), draw.dim()], draw.choice(FLOATS)
    )
