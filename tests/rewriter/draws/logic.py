import tensorflow as tf

from .draw import FLOATS, NUMBERS, Input, draws


@draws
def cast_from_bool(draw):
    dtype = draw.choice(NUMBERS)
    return lambda x: tf.cast(x > 0, dtype), Input(draw.dims())


@draws
def cast_to_bool(draw):
    return lambda x: tf.cast(tf.maximum(x, 0), tf.bool), Input(draw.dims(), draw.choice(NUMBERS))


@draws
def not_equal(draw):
    dims, dtype = draw.dims(), draw.choice(NUMBERS)
    other = Input([draw.choice([1, dim]) for dim in dims], dtype)
    return lambda x, y: tf.not_equal(tf.maximum(x, 0), tf.maximum(y, 0)), Input(dims, dtype), other


@draws
def all_or_any(draw):
    dims, reduce, keep = draw.dims(2, 4), draw.choice([tf.reduce_all, tf.reduce_any]), draw.flip()
    axes = draw.axes(dims)[: len(dims) - 1]
    return lambda x: reduce(x > 0, axes, keep), Input(dims)


@draws
def moved_booleans(draw):
    move = draw.choice(
        [
            lambda x: tf.expand_dims(x, 1),
            lambda x: tf.squeeze(x, 2),
            lambda x: tf.reshape(x, [-1, 2]),
            lambda x: tf.transpose(x, [0, 2, 1]),
            lambda x: x[:, 1:3],
            lambda x: tf.slice(x, [0, 1, 0], [-1, 2, 1]),
            lambda x: tf.tile(x, [1, 2, 3]),
            lambda x: tf.gather(x, [3, 0], axis=1),
        ]
    )
    return lambda x: move(x > 0), Input([draw.dim(), 4, 1])


@draws
def constant_choice(draw):
    known, dtype, order = [draw.randint(2, 4), draw.randint(2, 4)], draw.choice(NUMBERS), draw.choice([1, -1])
    mask = draw.weights(known, "bool")
    mask[0, :2] = True, False
    if draw.flip():
        return lambda x, y: tf.compat.v1.where(mask, x, y), Input(known, dtype), Input(known, dtype)
    other = tf.constant(-7, dtype)
    return lambda x: tf.where(mask, *[x, other][::order]), Input([*draw.dims(0, 2), *known], dtype)


@draws
def one_hot(draw):
    dims, depth, dtype = draw.dims(1, 3), draw.randint(2, 6), draw.choice(NUMBERS)
    options = {"axis": draw.randint(-1, len(dims)), "on_value": 5, "off_value": -2, "dtype": dtype}
    return lambda ids: tf.one_hot(ids, depth, **options), Input(dims, "int32", -1, depth + 1)


@draws
def band_part(draw):
    dims = [*draw.dims(0, 2), draw.randint(2, 5), draw.randint(2, 5)]
    below, above = draw.randint(-1, 2), draw.randint(-1, 2)
    return lambda x: tf.linalg.band_part(x, below, above), Input(dims, draw.choice(FLOATS))


@draws
def number_test(draw):
    test = draw.choice([tf.math.is_finite, tf.math.is_inf, tf.math.is_nan])
    x = Input(draw.dims(2), draw.choice(FLOATS))
    return lambda x, y: test(tf.floor(x) / tf.floor(y)), x, x


@draws
def joined_booleans(draw):
    dims, join = draw.dims(1, 4), draw.choice([tf.concat, tf.stack])
    axis = draw.axis(dims)
    return lambda x, y: join([x > 0, y > 1, x < y], axis), Input(dims), Input(dims)
