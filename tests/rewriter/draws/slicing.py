import tensorflow as tf

from .draw import NUMBERS, Input, Open, draws

ALL = slice(None)


def _numbers(draw, dims):
    return Input(dims, draw.choice(NUMBERS))


@draws
def new_axis(draw):
    dims = draw.dims(2, 4, least=3)
    cuts = [ALL, *(draw.choice([ALL, 1, slice(1, None), slice(0, 2)]) for _ in dims[1:])]
    if draw.flip():
        cuts[: draw.randint(1, len(cuts))] = [...]
    for _ in range(draw.randint(1, 2)):
        cuts.insert(draw.randint(0, len(cuts)), None)
    return lambda x: x[tuple(cuts)], _numbers(draw, dims)


@draws
def slice_to_own_size(draw):
    before, begin = draw.dims(0, 2), draw.randint(0, 2)
    dims, axis = [*before, Open(3), *draw.dims(0, 2)], len(before)
    return lambda x: x[(*[ALL] * axis, slice(begin, tf.shape(x)[axis]))] * 2, _numbers(draw, dims)


@draws
def block_of_own_size(draw):
    dims = [Open(3), *draw.dims(1, 3, least=3)]
    begins = [draw.randint(0, 2) for _ in dims]
    return lambda x: tf.slice(x, begins, tf.shape(x) - begins), _numbers(draw, dims)


@draws
def slice_from_end(draw):
    before, begin = draw.dims(1, 2), -draw.randint(1, 3)
    cut = draw.choice([begin, slice(begin, None), slice(begin - 2, None)])
    return lambda x: x[(*[ALL] * len(before), cut)], _numbers(draw, [*before, Open(3), *draw.dims(0, 2)])


@draws
def even_split(draw):
    dims, count = [Open(), *draw.dims(1, 3)], draw.randint(2, 4)
    axis = draw.randrange(1, len(dims)) - len(dims) * draw.flip()
    dims[axis] = draw.choice([count * draw.randint(1, 3), Open(multiple=count)])
    return lambda x: tf.split(x, count, axis), _numbers(draw, dims)


@draws
def uneven_split(draw):
    dims, lengths = draw.dims(1, 4), [draw.randint(1, 3) for _ in range(draw.randint(2, 4))]
    axis = draw.axis(dims)
    if draw.flip():
        dims[axis] = draw.choice([sum(lengths), Open(sum(lengths), fixed=True)])
    else:
        dims[axis], lengths[draw.randrange(len(lengths))] = draw.dim(sum(lengths)), -1
    return lambda x: tf.split(x, lengths, axis), _numbers(draw, dims)


@draws
def unstack(draw):
    dims = draw.dims(1, 3)
    axis = draw.known_axis(dims, longest=4) % len(dims)
    count = dims[axis]
    dims[axis] = draw.choice([count, Open(count, fixed=True)])
    return lambda x: tf.unstack(x, count, axis), _numbers(draw, [*dims, Open()])


@draws
def roll(draw):
    dims = draw.dims(1, 4)
    axes = [draw.known_axis(dims) for _ in range(draw.randint(1, 3))]
    shifts = [draw.randint(-12, 12) for _ in axes]
    return lambda x: tf.roll(x, shifts, axes) * 2, _numbers(draw, dims)


@draws
def reverse(draw):
    dims = draw.dims()
    axes = draw.axes(dims)
    return lambda x: tf.reverse(x, axes), _numbers(draw, dims)


@draws
def empty_part(draw):
    dims = [Open(), *draw.dims(1, 3)]
    axis, order = draw.known_axis(dims), draw.sample(range(3), 3)
    empty = [0 if index == axis % len(dims) else dim for index, dim in enumerate(dims)]
    inputs = [Input(dims), Input(dims), Input(empty)]
    return lambda *parts: tf.concat(parts, axis), *(inputs[index] for index in order)
