"""Seeded random shapes, types and weights."""

import random

import numpy as np
import tensorflow as tf

DRAWS = {}
FLOATS = ("float32", "float32", "float16")
NUMBERS = (*FLOATS, "int32")
_HARD_FLOATS = (np.nan, np.inf, -np.inf, -0.0)


def draws(function):
    """It takes a Draw, and gives a function of tensors and then its Inputs."""
    DRAWS[function.__name__] = function
    return function


class Open:
    """A size that the model does not declare. If it is `fixed`, the model takes only the least."""

    def __init__(self, least=1, multiple=1, fixed=False):
        self.least, self.multiple = least, multiple
        self.most = least if fixed else least + 4


class Input:
    def __init__(self, dims, dtype="float32", low=-9, high=9):
        """The bounds are for integers. `high` is left out."""
        self.dims, self.dtype, self.low, self.high = list(dims), dtype, low, high
        self.spec = tf.TensorSpec([None if isinstance(dim, Open) else dim for dim in dims], dtype)


class Draw(random.Random):
    def flip(self):
        return self.random() < 0.5

    def dim(self, least=1):
        return Open(least) if self.random() < 0.4 else self.randint(least, least + 4)

    def dims(self, lowest_rank=1, highest_rank=5, least=1):
        return [self.dim(least) for _ in range(self.randint(lowest_rank, highest_rank))]

    def axis(self, dims):
        return self.randrange(-len(dims), len(dims))

    def axes(self, dims):
        chosen = self.sample(range(len(dims)), self.randint(1, len(dims)))
        return [axis - len(dims) * self.flip() for axis in chosen]

    def known_axis(self, dims, longest=9):
        """Gives that axis a known length."""
        axis = self.axis(dims)
        dims[axis] = self.randint(2, longest)
        return axis

    def weights(self, dims, dtype="float32"):
        return self.array(Input(dims, dtype), dims)

    def array(self, like, dims):
        generator = np.random.RandomState(self.getrandbits(32))
        if like.dtype == "bool":
            return generator.uniform(size=dims) < 0.6
        if like.dtype.startswith("int"):
            return np.asarray(generator.randint(like.low, like.high, size=dims), like.dtype)
        return np.asarray(generator.normal(size=dims), like.dtype)

    def arrays(self, inputs):
        """An Open has the same size wherever it stands."""
        sizes = {}

        def size(dim):
            if not isinstance(dim, Open):
                return dim
            return sizes.setdefault(dim, dim.multiple * self.randint(dim.least, dim.most))

        return [self.array(each, [size(dim) for dim in each.dims]) for each in inputs]

    def two_samples(self, inputs):
        """Arrays in which each Open has two different sizes, if it can, as a dry build needs."""
        opens = dict.fromkeys(dim for each in inputs for dim in each.dims if isinstance(dim, Open))
        sizes = {
            dim: self.sample(range(dim.least, dim.most + 1), 2) if dim.least < dim.most else [dim.least] * 2
            for dim in opens
        }
        return [
            [
                self.array(x, [dim.multiple * sizes[dim][at] if dim in sizes else dim for dim in x.dims])
                for x in inputs
            ]
            for at in (0, 1)
        ]

    def with_hard_values(self, inputs):
        """A few values are NaN, infinite, -0.0, or integers out of the range that the model takes."""
        arrays = self.arrays(inputs)
        for like, array in zip(inputs, arrays):
            hard = _HARD_FLOATS if array.dtype.kind == "f" else [like.low - 1, like.high, like.high + 2]
            hard = [*hard, 2**32 + 1, -(2**32)] if like.dtype == "int64" else hard
            for _ in range(self.randint(0, 3) if array.size and like.dtype != "bool" else 0):
                array.flat[self.randrange(array.size)] = self.choice(hard)
        return arrays

    def with_odd_sizes(self, inputs):
        """One open axis has a size of its own, which may be 0, too small, or at odds with the others."""
        arrays = self.arrays(inputs)
        places = [
            (at, axis)
            for at, x in enumerate(inputs)
            for axis, dim in enumerate(x.dims)
            if isinstance(dim, Open)
        ]
        for at, axis in self.sample(places, min(len(places), 1)):
            dims = list(arrays[at].shape)
            dims[axis] = self.choice([0, 1, 2, dims[axis] + 1, 2 * dims[axis]])
            arrays[at] = self.array(inputs[at], dims)
        return arrays


def laid_out(layout, batch, spatial, channels):
    return [batch, channels, *spatial] if layout.startswith("NC") else [batch, *spatial, channels]
