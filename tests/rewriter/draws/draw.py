"""Seeded random shapes, types and weights."""

import random

import numpy as np
import tensorflow as tf

DRAWS = {}
FLOATS = ("float32", "float32", "float16")
NUMBERS = (*FLOATS, "int32")


def draws(function):
    """It takes a Draw, and gives a function of tensors and then its Inputs."""
    DRAWS[function.__name__] = function
    return function


class Open:
    """A size that the model does not declare."""

    def __init__(self, least=1, multiple=1):
        self.least, self.multiple = least, multiple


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
            return sizes.setdefault(dim, dim.multiple * self.randint(dim.least, dim.least + 4))

        return [self.array(each, [size(dim) for dim in each.dims]) for each in inputs]


def laid_out(layout, batch, spatial, channels):
    return [batch, channels, *spatial] if layout.startswith("NC") else [batch, *spatial, channels]
