"""Padding that TensorRT's one padding layer cannot do."""

from typing import List, Sequence, Tuple

from ..sizes import follows_from_lengths, known
from ..values import FLOATS, Site, Value, require
from ..writer import Extent, Writer
from .table import SELECT_SINCE, Replacement, rule

_IMAGE_RANK = 4
_AXES_AT_ONCE = 2


def _margins(site: Site) -> List[Tuple[int, int, int]]:
    """Each padded axis, with what is added before and after."""
    amounts = site.inputs[1].integers
    require(len(amounts) == 2 * site.inputs[0].rank)
    return [(axis, *pair) for axis, pair in enumerate(zip(amounts[::2], amounts[1::2])) if any(pair)]


def pad(new: Writer, x: Value, margins: Sequence[Tuple[int, int, int]]) -> Value:
    amounts = {axis: [before, after] for axis, before, after in margins if before or after}
    return new.op("Pad", x, [amounts.get(axis, [0, 0]) for axis in range(x.rank)]) if amounts else x


@rule("MirrorPad")
def mirror_padding(site: Site) -> Replacement:
    """Reflected padding becomes slices of the edges, joined to the tensor."""
    x, margins = site.inputs[0], _margins(site)
    skipped = 1 if site.attrs["mode"] == "REFLECT" else 0  # the edge itself

    def replacement(new: Writer) -> Value:
        y = x
        for axis, before, after in margins:
            front = [skipped + index for index in reversed(range(before))]
            back = [-1 - skipped - index for index in range(after)]
            ends = [[new.take(y, axis, indices)] if indices else [] for indices in (front, back)]
            y = new.concat([*ends[0], y, *ends[1]], axis)
        return y

    return replacement


@rule("Pad", dtypes=FLOATS)
def zero_padding(site: Site) -> Replacement:
    """Zero padding becomes padding of an image, two axes at a time."""
    x, margins = site.inputs[0], _margins(site)
    require(x.rank < _IMAGE_RANK or len(margins) > _AXES_AT_ONCE or site.inputs[1].dtype != "int32")
    added_axes = range(x.rank, _IMAGE_RANK)

    def replacement(new: Writer) -> Value:
        y = x
        for axis in added_axes:
            y = new.op("ExpandDims", y, axis)
        for start in range(0, len(margins), _AXES_AT_ONCE):
            y = pad(new, y, margins[start : start + _AXES_AT_ONCE])
        return new.op("Squeeze", y, squeeze_dims=list(added_axes)) if added_axes else y

    return replacement


@rule("Pad PadV2")
def constant_padding(site: Site) -> Replacement:
    """Padding of integers, or with another value than zero, becomes constants joined to the tensor."""
    x, margins = site.inputs[0], _margins(site)
    require(site.type == "PadV2" or x.dtype == "int32")
    require(known(x.dims) or site.tensorflow >= SELECT_SINCE)

    def replacement(new: Writer) -> Value:
        value = site.inputs[2] if site.type == "PadV2" else new.constant(0, x.dtype)
        y = x
        for axis, before, after in margins:
            y = with_margins(new, y, axis, before, after, value)
        return y

    return replacement


@rule("Pad PadV2", since=SELECT_SINCE)
def computed_padding(site: Site) -> Replacement:
    """Padding by amounts that are computed from sizes becomes filled blocks, joined to the tensor."""
    x, amounts = site.inputs[:2]
    require(not amounts.is_constant and amounts.dtype == "int32" and len(amounts.sizes) == 2 * x.rank)
    require(all(map(follows_from_lengths, amounts.sizes)))

    def replacement(new: Writer) -> Value:
        value = site.inputs[2] if site.type == "PadV2" else new.constant(0, x.dtype)
        flat, y = new.reshape(amounts, [-1]), x
        extents = [
            size if isinstance(size, int) else new.pick(flat, 0, at) for at, size in enumerate(amounts.sizes)
        ]
        for axis in range(x.rank):
            y = with_margins(new, y, axis, extents[2 * axis], extents[2 * axis + 1], value)
        return y

    return replacement


def with_margins(new: Writer, x: Value, axis: int, before: Extent, after: Extent, value: Value) -> Value:
    extents = new.extents(x)
    front, back = (
        [new.filled([*extents[:axis], length, *extents[axis + 1 :]], value)] if length else []
        for length in (before, after)
    )
    return new.concat([*front, x, *back], axis)
