import tensorflow as tf

from .draw import FLOATS, NUMBERS, Input, draws


@draws
def int32_indices(draw):
    dims = [draw.randint(2, 5) for _ in range(draw.randint(1, 3))]
    axis, table = draw.axis(dims), draw.weights(dims, draw.choice(NUMBERS))
    ids = Input(draw.dims(1, 3), draw.choice(["int32", "int64"]), 0, dims[axis])
    return lambda ids: tf.gather(table, tf.expand_dims(tf.cast(ids, tf.int64), 0), axis=axis), ids


@draws
def int32_search(draw):
    dims, search = draw.dims(2, 4), draw.choice([tf.argmax, tf.argmin])
    axis = draw.known_axis(dims)
    return lambda x: search(x, axis), Input(dims, draw.choice(FLOATS))


@draws
def double_cast(draw):
    dtype, wanted = draw.choice(["bool", "int32"]), draw.choice(["float32", "int32"])
    return lambda x: tf.cast(tf.cast(x, tf.int64), wanted) * 2, Input(draw.dims(), dtype)


@draws
def int32_axes(draw):
    dims, keep = draw.dims(2, 4), draw.flip()
    axes = draw.axes(dims)[: len(dims) - 1]
    reduce = draw.choice([tf.reduce_max, tf.reduce_mean, tf.reduce_min, tf.reduce_prod, tf.reduce_sum])
    return lambda x: reduce(x, tf.constant(axes, tf.int64), keep), Input(dims)


@draws
def gather_by_coordinates(draw):
    depth = draw.randint(1, 3)
    table = Input([*(draw.randint(3, 5) for _ in range(depth)), *draw.dims(0, 2)], draw.choice(NUMBERS))
    return tf.gather_nd, table, Input([*draw.dims(1, 2), depth], draw.choice(["int32", "int64"]), 0, 3)


@draws
def batched_gather(draw):
    batch, rest = draw.dims(2, 3), [draw.randint(3, 5) for _ in range(draw.randint(1, 2))]
    options = {"axis": len(batch) + draw.randrange(len(rest)), "batch_dims": len(batch)}
    table, ids = Input([*batch, *rest]), Input([*batch, *draw.dims(0, 2)], "int32", 0, 3)
    return lambda table, ids: tf.gather(table, ids, **options), table, ids


@draws
def early_cast(draw):
    move = draw.choice([lambda x: x[:, None, None, :], tf.transpose, lambda x: tf.reshape(x[:, 1:], [-1, 1])])
    mask = Input([draw.dim(), draw.dim(2)], draw.choice(["int32", "int64"]))
    return lambda mask: tf.cast(move(mask), tf.float32), mask


@draws
def int32_classes(draw):
    dims = draw.dims(2, 3)
    if draw.flip():
        return lambda ids: tf.one_hot(tf.cast(ids, tf.int64), 4, axis=1), Input(dims, "int32")
    axis = draw.known_axis(dims)
    return lambda x: tf.one_hot(tf.argmax(x, axis), dims[axis]), Input(dims)


@draws
def old_gather(draw):
    table = draw.weights([5, *[3] * draw.randint(0, 2)], draw.choice(NUMBERS))
    return lambda ids: tf.raw_ops.Gather(params=table, indices=ids), Input(draw.dims(1, 3), "int32", 0, 5)
