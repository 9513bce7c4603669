"""Seeded random chains of the ops that TF-TRT converts, in as many of their uses as could be thought of."""

import numpy as np
import tensorflow as tf

from tests.rewriter.draws import Draw, Input, Open
from tests.rewriter.side_by_side import Case

STEPS = []
_MOST_ELEMENTS = 50_000


def step(function):
    """It takes a Draw, the last tensor and the model's second input, and may raise if they do not suit it."""
    STEPS.append(function)
    return function


def _need(condition):
    if not condition:
        raise ValueError("the step does not suit this tensor")


def _axis(draw, x, extra=0):
    return draw.randrange(-x.shape.rank - extra, x.shape.rank + extra)


def _floats(x, *ranks):
    _need(x.dtype == tf.float32 and (not ranks or x.shape.rank in ranks))


@step
def strided_slice(draw, x, _):
    def bound():
        return draw.choice([None, None, None, 0, 1, 2, 3, -1, -2, 9])

    def cut():
        whole = slice(None)
        return draw.choice(
            [whole, whole, draw.randint(-2, 1), slice(bound(), bound(), draw.choice([1, 1, 2, -1, -2]))]
        )

    cuts = [cut() for _ in range(draw.randint(1, x.shape.rank))]
    return x[(..., *cuts) if draw.flip() else (slice(None), *cuts[1:])]


@step
def block(draw, x, _):
    return tf.slice(
        x, [draw.choice([0, 0, 1]) for _ in x.shape], [draw.choice([-1, -1, 1, 2]) for _ in x.shape]
    )


@step
def pieces(draw, x, _):
    axis = _axis(draw, x)
    return draw.choice(tf.split(x, 2, axis) if draw.flip() else tf.unstack(x, axis=axis))


@step
def unary(draw, x, _):
    functions = [
        tf.nn.relu,
        tf.nn.relu6,
        tf.nn.elu,
        tf.nn.leaky_relu,
        tf.nn.softplus,
        tf.nn.softsign,
        tf.tanh,
    ]
    functions += [tf.abs, tf.negative, tf.sign, tf.square, tf.math.erf, tf.sin, tf.atan, tf.sigmoid]
    functions += [tf.nn.softmax, tf.nn.log_softmax, lambda x: tf.nn.selu(tf.cos(x) - 1.5), tf.identity]
    return draw.choice(functions)(x)


@step
def native(draw, x, _):
    return tf.math.expm1(x) if x.dtype.is_floating else tf.bitwise.invert(x)


@step
def cast(draw, x, _):
    return tf.cast(x * 3, tf.int32 if x.dtype.is_floating else tf.float32)


def _partner(draw, x, other):
    """A tensor or a constant that broadcasts with `x`, often of another rank."""
    kind = draw.choice(["other", "constant", "reduced", "reduced"])
    if kind == "other":
        return tf.cast(other, x.dtype)
    if kind == "constant":
        dims = [draw.choice([1, size or 1]) for size in x.shape[draw.randint(0, x.shape.rank) :]]
        return tf.constant(draw.weights(dims, x.dtype.name))
    leading = list(range(draw.randint(1, x.shape.rank)))
    return tf.reduce_min(x, draw.choice([leading, [_axis(draw, x)]]), keepdims=draw.random() < 0.3)


@step
def binary(draw, x, other):
    y = _partner(draw, x, other)
    functions = [tf.add, tf.subtract, tf.multiply, tf.maximum, tf.minimum, tf.math.squared_difference]
    if draw.random() < 0.3:
        divide = draw.choice([tf.math.floordiv, tf.compat.v1.div] if x.dtype.is_integer else [tf.divide])
        return divide(x, y * y + 2)
    return draw.choice(functions)(*draw.sample([x, y], 2))


@step
def power(draw, x, _):
    return tf.pow(x, draw.randint(2, 3))


@step
def choice(draw, x, other):
    compare = draw.choice([tf.less, tf.greater_equal, tf.equal])
    tested, *options = (draw.choice([x, x, _partner(draw, x, other)]) for _ in range(3))
    condition = compare(tested, draw.choice([0, _partner(draw, x, other)]))
    return tf.where(draw.choice([condition, ~condition, condition & (x > 0)]), options[0], options[1] + 1)


@step
def choice_after_a_convolution(draw, x, other):
    _floats(x, 4)
    return choice(draw, tf.nn.conv2d(x, draw.weights([1, 1, x.shape[3], x.shape[3]]), 1, "SAME"), other)


@step
def choice_by_row(draw, x, _):
    _need(x.shape.rank - 1 <= (x.shape[0] or -1) < 8)  # otherwise the outcome depends on stray memory
    rows = tf.reduce_sum(x, list(range(1, x.shape.rank)))
    return tf.compat.v1.where(draw.choice([rows, x]) > 0, x, x + 1)


@step
def clip(draw, x, _):
    lower = tf.constant(draw.weights(draw.choice([[], x.shape.as_list()]), x.dtype.name))
    return tf.raw_ops.ClipByValue(t=x, clip_value_min=lower, clip_value_max=lower + 1)


@step
def reduction(draw, x, _):
    reduce = draw.choice([tf.reduce_sum, tf.reduce_mean, tf.reduce_max, tf.reduce_min])
    return reduce(x, draw.axes(x.shape), keepdims=draw.flip())


@step
def search(draw, x, _):
    _floats(x)
    if draw.flip():
        return tf.math.top_k(x, 2).values
    return draw.choice([tf.argmax, tf.argmin])(x, _axis(draw, x), tf.int32)


@step
def new_axes(draw, x, _):
    for _ in range(draw.choice([1, 1, 2, 5])):
        x = tf.expand_dims(x, _axis(draw, x, 1)) if draw.flip() else tf.stack([x, x + 1], _axis(draw, x, 1))
    return x


@step
def squeeze(draw, x, _):
    return tf.squeeze(x, draw.choice([axis for axis, size in enumerate(x.shape) if size == 1]))


@step
def transpose(draw, x, _):
    order = draw.sample(range(x.shape.rank), x.shape.rank)
    return tf.transpose(x, tf.constant(order, draw.choice([tf.int32, tf.int32, tf.int64])))


def _sizes(draw, x):
    """The shape of `x`, by one of the ways on which it can reach an op."""
    shape = tf.shape(x)
    ways = [
        lambda: shape,
        lambda: shape,
        lambda: tf.stack([size or shape[axis] for axis, size in enumerate(x.shape)]),
        lambda: tf.abs(shape),  # a native op
        lambda: shape + tf.zeros_like(tf.abs(shape)),
        lambda: shape * tf.fill([x.shape.rank], tf.minimum(shape[0], 1)),
        lambda: tf.abs(tf.stack([shape, shape]))[1],
        lambda: tf.concat([shape, tf.zeros([shape[0]], tf.int32)], 0)[: x.shape.rank],
    ]
    return draw.choice(ways)()


@step
def reshape(draw, x, _):
    kept = draw.randint(1, x.shape.rank)
    if draw.flip():
        return tf.reshape(x, [-1, *x.shape[kept:]])
    sizes = _sizes(draw, x)
    return tf.reshape(x + 1, draw.choice([sizes, tf.concat([sizes[:kept], [-1]], 0)]))


@step
def fill(draw, x, _):
    made = draw.choice([lambda: tf.fill(_sizes(draw, x), tf.constant(2, x.dtype)), lambda: tf.ones_like(x)])
    return tf.concat([x, made()], _axis(draw, x))


@step
def tile(draw, x, _):
    repeats = [draw.choice([1, 1, 2]) for _ in x.shape]
    return tf.tile(x, draw.choice([repeats, tf.minimum(_sizes(draw, x), repeats)]))


@step
def join(draw, x, other):
    y = draw.choice([x + 1, _partner(draw, x, other)])
    return draw.choice([lambda: tf.concat([x, y], _axis(draw, x)), lambda: tf.add_n([x, y, x])])()


@step
def pad(draw, x, _):
    padded = draw.sample(range(x.shape.rank), min(x.shape.rank, draw.randint(1, 2)))
    return tf.pad(x, [[draw.randint(0, 2), 1] if axis in padded else [0, 0] for axis in range(x.shape.rank)])


@step
def gather(draw, x, _):
    if draw.flip():
        return tf.gather(x, draw.choice([1, [1, 0, 1], [[0, 1]]]), axis=_axis(draw, x))
    ids = tf.cast(tf.reduce_sum(x, list(range(2, x.shape.rank))) > 0, tf.int32)
    return tf.raw_ops.GatherV2(
        params=x, indices=ids, axis=draw.choice([1, -1]), batch_dims=draw.choice([0, 1, -1])
    )


@step
def product(draw, x, other):
    _floats(x, 2, 3, 4)
    if draw.flip():
        return tf.matmul(x, draw.choice([x, other]), **{draw.choice(["transpose_a", "transpose_b"]): True})
    dims = [*draw.choice([[], [1], [x.shape[0] or 1]]), x.shape[-1], 3]
    return tf.matmul(x, draw.weights(dims))


@step
def einsum(draw, x, _):
    _floats(x, 2, 3, 4)
    letters = "abcd"[: x.shape.rank]
    if draw.flip():
        return tf.einsum(f"{letters},{letters[-1]}z->{letters[:-1]}z", x, draw.weights([x.shape[-1], 2]))
    return tf.einsum(
        f"{letters},{letters[:-1]}z->{''.join(draw.sample(letters[1:] + 'z', x.shape.rank))}", x, x
    )


@step
def bias(draw, x, _):
    _floats(x, 2, 3, 4, 5)
    layout, axis = draw.choice([("NHWC", -1), ("NCHW", 1)])
    computed = tf.reduce_mean(x, [each for each in range(x.shape.rank) if each != axis % x.shape.rank])
    return tf.nn.bias_add(x, draw.choice([draw.weights([x.shape[axis]]), computed]), layout)


def _window(draw, x):
    _floats(x, 4, 5)
    taps = [draw.randint(1, 3) for _ in range(x.shape.rank - 2)]
    return taps, draw.randint(1, 2), draw.choice(["SAME", "VALID"])


@step
def convolution(draw, x, _):
    taps, stride, padding = _window(draw, x)
    if x.shape.rank == 4 and draw.random() < 0.3:
        return tf.nn.depthwise_conv2d(
            x, draw.weights([*taps, x.shape[-1], 2]), [1, stride, stride, 1], padding
        )
    kernel = draw.weights([*taps, x.shape[-1] // draw.choice([1, 1, 2]), 4])
    if x.shape.rank == 5:
        return tf.nn.conv3d(x, kernel, [1, stride, stride, stride, 1], padding)
    return tf.nn.conv2d(x, kernel, stride, padding, dilations=draw.randint(1, 3 - stride))


@step
def transposed_convolution(draw, x, _):
    taps, stride, padding = _window(draw, x)
    reaches = [each if padding == "VALID" else 1 for each in taps]
    size = [
        ((n or 2) - 1) * stride + reach + draw.randrange(stride) for n, reach in zip(x.shape[1:], reaches)
    ]
    kernel = draw.weights([*taps, 2, x.shape[-1]])
    if x.shape.rank == 4 and draw.flip():
        options = {"strides": [1, stride, stride, 1], "padding": padding}
        return tf.raw_ops.Conv2DBackpropInput(input_sizes=size, filter=kernel, out_backprop=x, **options)
    return tf.nn.conv_transpose(x, kernel, [x.shape[0], *size, 2], stride, padding)


@step
def pooling(draw, x, _):
    taps, stride, padding = _window(draw, x)
    if x.shape.rank == 4 and draw.random() < 0.2:
        return tf.nn.max_pool(x, [1, 1, 1, 2], [1, 1, 1, 2], "VALID")
    return draw.choice([tf.nn.max_pool, tf.nn.avg_pool])(x, taps, stride, padding)


@step
def batch_norm(draw, x, _):
    _floats(x, 4, 5)
    scale, offset, mean, spread = draw.weights([4, x.shape[-1]])
    layout = "NHWC" if x.shape.rank == 4 else "NDHWC"
    return tf.compat.v1.nn.fused_batch_norm(x, scale, offset, mean, spread**2, 1e-3, layout, False)[0]


@step
def resize(draw, x, _):
    _floats(x, 4)
    size = draw.choice([[draw.randint(2, 9), draw.randint(2, 9)], _sizes(draw, x)[1:3] * draw.randint(1, 3)])
    if draw.random() < 0.3:
        return tf.compat.v1.image.resize_bilinear(x, size, align_corners=True)
    kind = draw.choice(
        [{}, {"half_pixel_centers": True}, {"half_pixel_centers": True}, {"align_corners": True}]
    )
    return tf.compat.v1.image.resize_nearest_neighbor(x, size, **kind)


@step
def blocks(draw, x, _):
    return draw.choice([tf.nn.depth_to_space, tf.nn.space_to_depth])(x, 2)


def random_case(seed):
    """A chain that runs on both its samples. Every tensor of it is an output, so no step hides a fault."""
    draw = Draw(seed)
    while True:
        rank = draw.choice([2, 3, 3, 4, 4, 4, 5])
        dims = [Open(2) if draw.flip() else 2]
        dims += [
            Open(6) if draw.random() < 0.25 else draw.choice([1, 2, 4, 4, 5, 6]) for _ in range(rank - 1)
        ]
        inputs = [Input(dims), Input(dims[draw.randrange(rank) :])]
        specs, samples = [each.spec for each in inputs], draw.two_samples(inputs)
        function = tf.function(
            lambda *tensors: _chain(draw, *tensors), autograph=False
        ).get_concrete_function(*specs)
        try:
            outputs = [y.numpy() for arrays in samples for y in function(*map(tf.constant, arrays))]
        except tf.errors.OpError:
            continue
        if outputs and all(
            0 < y.size < _MOST_ELEMENTS and np.isfinite(y).all() for y in map(np.asarray, outputs)
        ):
            return Case(function, specs, samples)


def _chain(draw, x, other):
    tensors = [x]
    for _ in range(draw.randint(2, 8)):
        try:
            y = draw.choice([*STEPS, strided_slice, binary, reshape])(draw, tensors[-1], other)
        except (ValueError, TypeError, IndexError):
            continue
        # The converter itself fails on an engine's output that has an open axis among more than six.
        if y.shape.rank and (y.shape.rank <= 6 or y.shape.is_fully_defined()):
            tensors.append(y)
    return tensors[1:]
