"""Resizing between known sizes, which along each axis is a weighted sum of a few neighbours.

Each output reads just the inputs that the op reads, with the same signs and the same zeros among their
weights. So NaN and infinities end up in the same places, which a matrix product would not give.
"""

import functools
from typing import Any, Callable, Dict, List, Sequence, Tuple

from ..values import FLOATS, Site, Value, numbers, require
from ..writer import GATHERS_CONSTANT_INDICES_SINCE, Writer
from .table import Replacement, rule

_Taps = List[Tuple[int, float]]  # the inputs of one output, each with its weight

_LONGEST_SIDE = 4096
_BICUBIC_TAPS = 4
_MOST_SEPARATE_TAPS = 8
_ATTRS = ("align_corners", "half_pixel_centers", "kernel_type", "antialias")


@rule(
    "ResizeBilinear ResizeBicubic ResizeArea ScaleAndTranslate",
    dtypes=FLOATS,
    since=GATHERS_CONSTANT_INDICES_SINCE,
)
def resize(site: Site) -> Replacement:
    """A resize between known sizes becomes a weighted sum of gathered neighbours, along each axis."""
    x, size = site.inputs[0], site.inputs[1].integers
    lengths = numbers([x.length(1), x.length(2)])
    require(site.type != "ResizeBilinear" or not site.attrs.get("align_corners"))
    require(site.type != "ResizeBicubic" or min(lengths) >= _BICUBIC_TAPS)
    require(all(each.is_constant for each in site.inputs[2:]))
    require(len(size) == 2 and max(*size, *lengths) <= _LONGEST_SIDE)

    def resized(new: Writer, summed: Callable[[Writer, Value, int, Any, Any], Value]) -> Value:
        y = new.cast(x, "float32")  # these ops always put out float32
        if site.type == "ResizeBilinear" and size == lengths:
            return y
        for axis in (2, 1):
            taps = new.numpy.array(_even_taps(new, site, axis))
            y = summed(new, y, axis, taps[..., 0].astype(int), taps[..., 1])
        return y

    return [functools.partial(resized, summed=summed) for summed in (_tap_by_tap, _all_taps_at_once)]


def _tap_by_tap(new: Writer, x: Value, axis: int, sources: Any, weights: Any) -> Value:
    require(sources.shape[1] <= _MOST_SEPARATE_TAPS)
    gathered: Dict[Tuple[int, ...], Value] = {}
    terms = []
    for column, shares in zip(map(tuple, sources.T.tolist()), weights.T):
        gathered[column] = gathered.get(column) or new.take(x, axis, column)
        factors = new.along(new.constant(shares, x.dtype), axis, 4)
        # Grappler would replace a product with nothing but zeros by zeros.
        is_zero = not shares.any()
        terms.append(
            new.op("Sub", gathered[column], gathered[column])
            if is_zero
            else new.op("Mul", gathered[column], factors)
        )
    return new.chained("AddV2", terms)


def _all_taps_at_once(new: Writer, x: Value, axis: int, sources: Any, weights: Any) -> Value:
    factors = new.constant(weights.reshape([*weights.shape, *[1] * (3 - axis)]), x.dtype)
    return new.op("Sum", new.op("Mul", new.gather(x, axis, sources), factors), [axis + 1])


def _even_taps(new: Writer, site: Site, axis: int) -> List[_Taps]:
    """The taps of each output along an axis, all made equally many."""
    np = new.numpy
    identity = np.eye(site.inputs[0].length(axis), dtype="float32")
    weights = _probed(new, site, axis, identity)
    is_read = np.isnan(_probed(new, site, axis, np.where(identity, np.nan, 0)))
    rows = [[(source, row[source]) for source in np.flatnonzero(read)] for row, read in zip(weights, is_read)]
    require(all(rows))
    most = max(map(len, rows))
    if site.type == "ResizeBilinear":  # it computes a + (b - a) * t, which is NaN if a is infinite
        return [[*_split_up(taps, most), (taps[0][0], 0.0)] for taps in rows]
    if site.type == "ResizeBicubic":  # past the edge it reads the edge again, with another sign or with 0
        rows = [
            [*taps, *[(taps[-1][0] if taps[0][0] else 0, 0.0)] * (_BICUBIC_TAPS - len(taps))] for taps in rows
        ]
    # Negative weights come first, so that no partial sum is larger than both the inputs and the result.
    return [sorted(_split_up(taps, max(map(len, rows))), key=lambda tap: tap[1] >= 0) for taps in rows]


def _split_up(taps: _Taps, count: int) -> _Taps:
    """The same sum in `count` taps. A tap with a weight of 0 would turn an infinity into NaN."""
    (source, weight), copies = taps[-1], count - len(taps) + 1
    return [*taps[:-1], *[(source, weight / copies)] * copies]


def _probed(new: Writer, site: Site, axis: int, matrix: Any) -> Any:
    """What the op makes of each column of a square matrix, when it resizes only along `axis`."""
    size: Sequence[int] = site.inputs[1].integers
    target = [size[0], 1] if axis == 1 else [1, size[1]]
    # A scale of 1 and a shift of 0 leave the other axis alone.
    geometry = [
        new.op("SelectV2", new.constant([axis == 1, axis == 2], "bool"), vector, neutral)
        for vector, neutral in zip(site.inputs[2:], (1.0, 0.0))
    ]
    attrs = {name: site.attrs[name] for name in _ATTRS if name in site.attrs}
    image = new.constant(new.numpy.expand_dims(matrix, [0, 3 - axis]), "float32")
    resized = new.op(site.type, image, target, *geometry, **attrs)
    require(resized.is_constant)
    return new.numpy.asarray(resized.data).reshape([-1, len(matrix)])
