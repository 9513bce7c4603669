import tensorflow as tf

from .draw import FLOATS, Input, Open, draws, laid_out

LAYOUTS = ("NHWC", "NHWC", "NCHW")


@draws
def explicit_padding(draw):
    margins = [[draw.randint(0, 2), draw.randint(1, 2)] for _ in range(2)]
    kernel, stride = draw.weights([draw.randint(1, 3), 3, 3, 2]), draw.randint(1, 2)
    convolve = draw.choice([tf.nn.conv2d, tf.nn.depthwise_conv2d])
    padding, x = [[0, 0], *margins, [0, 0]], Input([draw.dim(), draw.dim(3), draw.dim(3), 3])
    return lambda x: convolve(x, kernel, [1, stride, stride, 1], padding), x


@draws
def dilated_convolution(draw):
    rank = draw.choice([1, 2, 2])
    taps, rates = [draw.randint(2, 3) for _ in range(rank)], [draw.randint(2, 3) for _ in range(rank)]
    kernel, padding = draw.weights([*taps, 2, 3]), draw.choice(["SAME", "VALID"])
    layout = draw.choice(LAYOUTS) if rank == 2 else "NHWC"
    x = Input(laid_out(layout, draw.dim(), [draw.dim(7) for _ in range(rank)], 2))
    options = {"padding": padding, "dilations": rates, "data_format": layout if rank == 2 else None}
    return lambda x: tf.nn.convolution(x, kernel, **options), x


@draws
def image_tiles(draw):
    side, padding = draw.randint(2, 4), draw.choice(["SAME", "VALID"])
    window = [1, side, side, 1]
    x = Input([draw.dim(), side * draw.randint(1, 3), side * draw.randint(1, 3), 3], draw.choice(FLOATS))
    return lambda x: tf.image.extract_patches(x, window, window, [1, 1, 1, 1], padding), x


@draws
def image_patches(draw):
    padding, rank = draw.choice(["SAME", "VALID"]), draw.choice([2, 2, 2, 3])
    sizes = [1, 3, *(draw.randint(1, 3) for _ in range(rank - 1)), 1]
    steps, ones = [1, *(draw.randint(1, 2) for _ in range(rank)), 1], [1] * (rank + 2)
    x = Input([draw.dim(), *(draw.randint(5, 9) for _ in range(rank)), draw.randint(1, 3)])
    if rank == 3:
        return lambda x: tf.extract_volume_patches(x, sizes, steps, padding), x
    strides, rates = draw.choice([(steps, ones), (ones, steps), (steps, steps)])
    return lambda x: tf.image.extract_patches(x, sizes, strides, rates, padding), x


def _transposed(draw, spatial, taps, stride, padding):
    """As Keras does it, but for the layout, which Keras 2 turns to NHWC on a CPU."""
    layout, kernel = draw.choice(LAYOUTS), draw.weights([*taps, 2, 3])
    overhangs = [max(each - stride, 0) if padding == "valid" else 0 for each in taps]

    def transposed(x):
        shape = tf.shape(x)
        sizes = [x.shape[axis] or shape[axis] for axis in map(layout.index, "HW")]
        grown = [size * stride + overhang for size, overhang in zip(sizes, overhangs)]
        output = tf.stack(laid_out(layout, shape[0], grown, 2))
        return tf.nn.conv2d_transpose(x, kernel, output, stride, padding.upper(), layout)

    return transposed, Input(laid_out(layout, Open(), spatial, 3))


@draws
def transposed_convolution_size(draw):
    spatial, taps = [draw.randint(2, 5), draw.randint(2, 5)], [draw.randint(1, 4), draw.randint(1, 4)]
    return _transposed(draw, spatial, taps, draw.randint(1, 3), draw.choice(["same", "valid"]))


@draws
def transposed_convolution(draw):
    stride, padding = draw.randint(1, 3), draw.choice(["same", "same", "valid"])
    taps = [draw.randint(stride, 5 if padding == "same" else stride) for _ in range(2)]
    return _transposed(draw, [Open(), draw.dim()], taps, stride, padding)
