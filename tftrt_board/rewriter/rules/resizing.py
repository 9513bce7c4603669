"""Resizing between known sizes, which is a constant linear map along each axis."""

from typing import Any, Sequence

from ..sizes import least_elements
from ..values import FLOATS, Site, Value, numbers, require
from ..writer import GATHERS_CONSTANT_INDICES_SINCE, Writer
from .table import Replacement, rule

_MOST_TAPS = 4  # with up to this many, gathering neighbours is less work than a matrix product
_LONGEST_SIDE = 4096
_ATTRS = ("align_corners", "half_pixel_centers", "kernel_type", "antialias")


@rule("ResizeBilinear ResizeBicubic ResizeArea ScaleAndTranslate", dtypes=FLOATS)
def resize(site: Site) -> Replacement:
    """A resize between known sizes becomes a weighted sum of neighbours, or a matrix product, by axis."""
    x, size = site.inputs[0], site.inputs[1].integers
    require(site.type != "ResizeBilinear" or not site.attrs.get("align_corners"))
    require(all(each.is_constant for each in site.inputs[2:]))
    require(len(size) == 2 and max(*size, *numbers([x.length(1), x.length(2)])) <= _LONGEST_SIDE)

    def replacement(new: Writer) -> Value:
        y = new.cast(x, "float32")  # these ops always put out float32
        for axis in (1, 2):
            y = _mapped(new, y, axis, _weights(new, site, axis, size))
        return y

    return replacement


def _weights(new: Writer, site: Site, axis: int, size: Sequence[int]) -> Any:
    """The resize along one axis as a matrix, outputs by inputs.

    It is found by resizing an identity matrix.
    """
    np, length = new.numpy, site.inputs[0].length(axis)
    identity = np.expand_dims(np.eye(length, dtype="float32"), [0, 3 - axis])
    target = [size[0], 1] if axis == 1 else [1, size[1]]
    # A scale of 1 and a shift of 0 leave the other axis alone.
    geometry = [
        new.op("SelectV2", new.constant([axis == 1, axis == 2], "bool"), vector, neutral)
        for vector, neutral in zip(site.inputs[2:], (1.0, 0.0))
    ]
    attrs = {name: site.attrs[name] for name in _ATTRS if name in site.attrs}
    resized = new.op(site.type, new.constant(identity, "float32"), target, *geometry, **attrs)
    return np.asarray(resized.data).reshape([-1, length])


def _mapped(new: Writer, x: Value, axis: int, weights: Any) -> Value:
    np = new.numpy
    if np.array_equal(weights, np.eye(x.length(axis))):
        return x
    taps = max(1, int(np.count_nonzero(weights, axis=1).max()))
    if taps > _MOST_TAPS or new.tensorflow < GATHERS_CONSTANT_INDICES_SINCE:
        swapped = [3 if each == axis else axis if each == 3 else each for each in range(4)]
        y = new.op("BatchMatMulV2", new.op("Transpose", x, swapped), new.constant(weights.T, x.dtype))
        new.note_added_flops(2 * (x.length(axis) - taps) * least_elements(y.dims))
        return new.op("Transpose", y, swapped)
    # Negative weights come first, so that no partial sum is larger than both the inputs and the result.
    heaviest = np.argsort(-np.abs(weights), axis=1)[:, :taps]
    rows = np.arange(len(weights))[:, None]
    neighbours = heaviest[rows, np.argsort(weights[rows, heaviest], axis=1)]
    terms = [
        new.op("Mul", new.take(x, axis, sources.tolist()), new.along(new.constant(shares, x.dtype), axis, 4))
        for sources, shares in zip(neighbours.T, weights[rows, neighbours].T)
    ]
    return new.chained("AddV2", terms)
