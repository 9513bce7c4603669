import tensorflow as tf

from .draw import FLOATS, NUMBERS, Input, Open, draws


@draws
def broadcast(draw):
    target, dtype = draw.dims(2, 4, least=2), draw.choice(NUMBERS)
    dims = [draw.choice([1, dim]) for dim in target[draw.randint(1, len(target) - 1) :]]
    return lambda x, like: tf.broadcast_to(x, tf.shape(like)), Input(dims, dtype), Input(target)


def _running(draw, dims, dtype):
    options = {"axis": draw.known_axis(dims, longest=40), "exclusive": draw.flip(), "reverse": draw.flip()}
    return lambda x: tf.cumsum(x, **options), Input(dims, dtype)


@draws
def running_sum(draw):
    return _running(draw, draw.dims(2), "float32")


@draws
def running_count(draw):
    return _running(draw, draw.dims(), "int32")


@draws
def einsum_ellipsis(draw):
    hidden = draw.dims(1, 3)
    equation, dims, kernel = draw.choice(
        [
            ("...i,ij->...j", [*hidden, 3], [3, 4]),
            ("a...b,bc->a...c", [2, *hidden, 3], [3, 4]),
            ("...ab,abc->...c", [*hidden, 2, 3], [2, 3, 4]),
        ]
    )
    weights = draw.weights(kernel)
    return lambda x: tf.einsum(equation, x, weights), Input(dims)


@draws
def squared_difference(draw):
    dtype, order = draw.choice(FLOATS), draw.choice([1, -1])
    mean = draw.weights(draw.choice([[], [3]]), dtype)
    return lambda x: tf.math.squared_difference(*[x, mean][::order]), Input([*draw.dims(1, 3), 3], dtype)


@draws
def sum_of_several(draw):
    if draw.flip():
        x = Input(draw.dims(), "int32")
        return lambda *terms: tf.add_n(terms), *[x] * draw.randint(2, 4)
    bias = draw.weights([draw.randint(2, 4), 3])
    return lambda x, y: tf.add_n([x, bias, y]), Input(bias.shape), Input(bias.shape)


@draws
def safe_division(draw):
    dims, dtype = [Open(), *draw.dims(1, 3)], draw.choice(FLOATS)
    divisor = Input([draw.choice([1, dim]) for dim in dims[draw.randint(0, 1) :]], dtype)
    return lambda x, y: tf.math.divide_no_nan(x, tf.nn.relu(y)), Input(dims, dtype), divisor


@draws
def integer_arithmetic(draw):
    divisor = draw.choice([-4, 3, 7])
    return draw.choice([tf.negative, tf.abs, lambda x: x % divisor]), Input(draw.dims(), "int32")


@draws
def element_count(draw):
    return lambda x: tf.size(x) + 1, Input([Open(), *draw.dims(0, 3)], draw.choice(NUMBERS))
