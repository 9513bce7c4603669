import tensorflow as tf

from .draw import FLOATS, NUMBERS, Input, Open, draws


def _amounts(draw, dims, most=2):
    amounts = [[draw.randint(0, most), draw.randint(0, most)] for _ in dims]
    draw.choice(amounts)[draw.randrange(2)] = most
    return amounts


@draws
def mirror_padding(draw):
    most, mode = draw.choice([1, 2, 6]), draw.choice(["REFLECT", "SYMMETRIC"])
    dims = draw.dims(1, 4, least=most + (mode == "REFLECT"))
    amounts, dtype = _amounts(draw, dims, most), draw.choice(["int32", "int64"])
    return lambda x: tf.pad(x, tf.constant(amounts, dtype), mode), Input(dims, draw.choice(NUMBERS))


@draws
def zero_padding(draw):
    dims = draw.dims()
    amounts = _amounts(draw, dims) if len(dims) < 4 else [[draw.randint(0, 2), 1] for _ in dims]
    return lambda x: tf.pad(x, amounts), Input(dims, draw.choice(FLOATS))


@draws
def constant_padding(draw):
    dims, dtype = draw.dims(1, 4), draw.choice(NUMBERS)
    amounts, value = _amounts(draw, dims), draw.choice([0, -7]) if dtype == "int32" else -7
    return lambda x: tf.pad(x, amounts, constant_values=value), Input(dims, dtype)


@draws
def computed_padding(draw):
    dims, value = [Open(), *draw.dims(1, 3)], draw.choice([0, -7])
    fixed = _amounts(draw, dims[1:])
    missing = draw.choice([lambda length: 5 - length, lambda length: -length % 4])

    def padded(x):
        return tf.pad(x, [[1, missing(tf.shape(x)[0])], *fixed], constant_values=value)

    return padded, Input(dims, draw.choice(NUMBERS))
