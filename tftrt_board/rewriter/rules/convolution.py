"""Convolutions in forms that the converter refuses, and ops that are convolutions in all but name."""

import itertools
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from ..sizes import least_elements
from ..values import FLOATS, Site, Value, numbers, require
from ..writer import GATHERS_CONSTANT_INDICES_SINCE, Writer
from .padding import pad
from .table import Replacement, rule

DEPTHWISE = "DepthwiseConv2dNative"


def window_of(site: Site, **changes: Any) -> Dict[str, Any]:
    names = ("strides", "padding", "explicit_paddings", "data_format", "dilations")
    return {**{name: site.attrs[name] for name in names if name in site.attrs}, **changes}


def is_all_ones(site: Site, attr: str) -> bool:
    return all(step == 1 for step in site.attrs.get(attr, ()))


@rule(f"Conv2D {DEPTHWISE}", dtypes=FLOATS)
def explicit_padding(site: Site) -> Replacement:
    """A convolution with explicit padding becomes a Pad and a convolution without."""
    require(site.attrs["padding"] == "EXPLICIT")
    x, kernel = site.inputs
    amounts = site.attrs["explicit_paddings"]
    margins = list(zip(range(x.rank), amounts[::2], amounts[1::2]))
    window = window_of(site, padding="VALID", explicit_paddings=[])
    return lambda new: new.op(site.type, pad(new, x, margins), kernel, **window)


class _Blocked(NamedTuple):
    """A convolution between SpaceToBatchND and BatchToSpaceND."""

    convolution: Site
    to_batch: Site
    added_axis: Optional[int]  # the axis that makes a one-dimensional convolution two-dimensional


def _blocked_convolution(y: Value) -> _Blocked:
    squeeze = y.made_by("Squeeze")
    # The CPU dilates no other convolution, and a filter spread out with zeros would spread NaN too.
    convolution = (squeeze.inputs[0] if squeeze else y).maker("Conv2D")
    x, added_axis = convolution.inputs[0], None
    if squeeze:
        expand = x.maker("ExpandDims")
        added_axis = x.axis(expand.inputs[1].integer)
        require([x.axis(axis) for axis in squeeze.attrs.get("squeeze_dims", ())] == [added_axis])
        x = expand.inputs[0]
    return _Blocked(convolution, x.maker("SpaceToBatchND"), added_axis)


@rule("BatchToSpaceND", dtypes=FLOATS)
def dilated_convolution(site: Site) -> Replacement:
    """SpaceToBatchND, a convolution and BatchToSpaceND become one dilated convolution."""
    convolution, to_batch, added_axis = _blocked_convolution(site.inputs[0])
    x, kernel = to_batch.inputs[0], convolution.inputs[1]
    blocks = site.inputs[1].integers
    require(blocks == to_batch.inputs[1].integers and kernel.is_constant)
    require(convolution.attrs["padding"] == "VALID")
    require(is_all_ones(convolution, "strides") and is_all_ones(convolution, "dilations"))
    # What was padded only to fill the blocks is cropped again, even where the amount is open.
    kept = numbers(
        [padded - cropped for padded, cropped in zip(to_batch.inputs[2].sizes, site.inputs[2].sizes)]
    )
    require(min(kept) >= 0)
    unblocked = x.rank - 1 - len(blocks)
    rates = [1, *blocks, *[1] * unblocked]
    amounts = [(0, 0), *zip(kept[::2], kept[1::2]), *[(0, 0)] * unblocked]
    if added_axis is not None:
        rates.insert(added_axis, 1)
        amounts.insert(added_axis, (0, 0))
    spatial, channels = convolution.spatial_axes(len(rates)), convolution.channel_axis(len(rates))
    require(len(rates) == kernel.rank and rates[channels] == 1 and amounts[channels] == (0, 0))
    reaches = [(taps - 1) * rates[axis] for taps, axis in zip(numbers(kernel.dims), spatial)]
    is_same = [amounts[axis] for axis in spatial] == [(reach // 2, reach - reach // 2) for reach in reaches]
    window = window_of(convolution, padding="SAME" if is_same else "VALID", dilations=rates)

    def replacement(new: Writer) -> Value:
        y = x if added_axis is None else new.op("ExpandDims", x, added_axis)
        if not is_same:
            y = pad(new, y, [(axis, before, after) for axis, (before, after) in enumerate(amounts)])
        y = new.op("Conv2D", y, kernel, **window)
        return y if added_axis is None else new.op("Squeeze", y, squeeze_dims=[added_axis])

    return replacement


@rule("ExtractImagePatches", dtypes=FLOATS)
def image_tiles(site: Site) -> Replacement:
    """Cutting an image into square tiles becomes SpaceToDepth."""
    x, side = site.inputs[0], site.attrs["ksizes"][1]
    require(side > 1 and site.attrs["ksizes"] == site.attrs["strides"] == [1, side, side, 1])
    require(is_all_ones(site, "rates") and x.length(1) % side == 0 and x.length(2) % side == 0)
    return lambda new: new.op("SpaceToDepth", x, block_size=side)


@rule("ExtractImagePatches ExtractVolumePatches", dtypes=FLOATS, since=GATHERS_CONSTANT_INDICES_SINCE)
def image_patches(site: Site) -> Replacement:
    """Extracting patches from an image of known size becomes a gather along each axis."""
    x, taps, strides = site.inputs[0], site.attrs["ksizes"], site.attrs["strides"]
    rates, spatial, lengths = (
        site.attrs.get("rates", [1] * x.rank),
        site.spatial_axes(x.rank),
        numbers(x.dims[1:]),
    )
    counts, margins = [], []
    for axis, length in zip(spatial, lengths):
        reach = (taps[axis] - 1) * rates[axis] + 1
        extra = same_padding(length, reach, strides[axis]) if site.attrs["padding"] == "SAME" else 0
        counts.append((length + extra - reach) // strides[axis] + 1)
        margins.append((axis, extra // 2, extra - extra // 2))
    require(min(counts) > 0)

    def replacement(new: Writer) -> Value:
        y = pad(new, x, margins)
        for axis, count in reversed(list(zip(spatial, counts))):
            starts, offsets = (
                new.numpy.arange(count) * strides[axis],
                new.numpy.arange(taps[axis]) * rates[axis],
            )
            y = new.gather(y, axis, starts[:, None] + offsets)
        of_patches, of_taps = range(1, y.rank - 1, 2), range(2, y.rank - 1, 2)
        y = new.op("Transpose", y, [0, *of_patches, *of_taps, y.rank - 1])
        return new.reshape(y, [-1, *counts, least_elements(taps) * lengths[-1]])

    return replacement


def same_padding(length: int, reach: int, stride: int) -> int:
    """The total that SAME padding adds to both ends of an axis."""
    return max((length - 1) // stride * stride + reach - length, 0)


@rule("Conv2DBackpropInput", data=2, dtypes=FLOATS)
def transposed_convolution_size(site: Site) -> Replacement:
    """A transposed convolution whose output size is computed gets its height and width as constants."""
    output, kernel, x = site.inputs
    require(not output.is_constant and len(output.sizes) == 4 and is_all_ones(site, "dilations"))
    require(numbers([x.dims[axis] for axis in site.spatial_axes(4)]) and _keeps_channels(site))
    size = numbers([output.sizes[axis] for axis in site.spatial_axes(4)])
    return lambda new: new.op(site.type, size, kernel, _with_asked_batch(new, site), **window_of(site))


@rule("Conv2DBackpropInput", data=2, dtypes=FLOATS)
def transposed_convolution(site: Site) -> Replacement:
    """A transposed convolution of an open size becomes convolutions and DepthToSpace."""
    output, kernel, x = site.inputs
    require(not output.is_constant and len(output.sizes) == 4 and is_all_ones(site, "dilations"))
    channels, spatial = site.channel_axis(4), site.spatial_axes(4)
    require(kernel.is_constant and kernel.length(3) == x.length(channels))
    require(output.sizes[0] == x.dims[0] and _keeps_channels(site))
    extent, stride = numbers(kernel.dims[:2]), site.attrs["strides"][spatial[0]]
    require(all(site.attrs["strides"][axis] == stride for axis in spatial) and min(extent) >= stride)
    require(all(output.sizes[axis] == x.dims[axis] * stride for axis in spatial))
    require(site.attrs["padding"] == "SAME" or (site.attrs["padding"] == "VALID" and max(extent) == stride))
    # One filter for all phases would need zeros, which spread NaN. Phases that read alike can share one.
    phases = itertools.product(*(_phases(taps, stride) for taps in extent))
    groups = [
        list(group) for _, group in itertools.groupby(phases, lambda pair: [each.margins for each in pair])
    ]

    def convolved(new: Writer, group: Sequence[Sequence[_Phase]]) -> Value:
        filters = [new.gather(new.gather(kernel, 0, rows.taps), 1, columns.taps) for rows, columns in group]
        joined = new.op("Transpose", new.concat(filters, 2), [0, 1, 3, 2])
        padded = pad(new, x, [(axis, *phase.margins) for axis, phase in zip(spatial, group[0])])
        return new.op("Conv2D", padded, joined, **window_of(site, strides=[1] * 4, padding="VALID"))

    def replacement(new: Writer) -> Value:
        y = new.concat([convolved(new, group) for group in groups], channels)
        return _depth_to_space(new, y, stride, channels) if stride > 1 else y

    return replacement


def _keeps_channels(transposed: Site) -> bool:
    output, kernel, _ = transposed.inputs
    return output.sizes[transposed.channel_axis(4)] == kernel.dims[2]


def _with_asked_batch(new: Writer, transposed: Site) -> Value:
    """The op's input, refused as by the op itself if the output size names another batch."""
    output, _, x = transposed.inputs
    return x if output.sizes[0] == x.dims[0] else new.ensured(x, 0, new.pick(output, 0, 0))


def _depth_to_space(new: Writer, x: Value, block_size: int, channel_axis: int) -> Value:
    """DepthToSpace with the channels last, the only form that the CPU has for checking the outputs."""
    if channel_axis != 1:
        return new.op("DepthToSpace", x, block_size=block_size)
    y = new.op("DepthToSpace", new.op("Transpose", x, [0, 2, 3, 1]), block_size=block_size)
    return new.op("Transpose", y, [0, 3, 1, 2])


class _Phase(NamedTuple):
    """The outputs at one place within a stride, as a plain convolution."""

    taps: List[int]
    margins: Tuple[int, int]  # how many inputs it reads before and after its own


def _phases(length: int, stride: int) -> Iterator[_Phase]:
    cropped = (length - stride) // 2
    for own_tap in range(cropped, cropped + stride):
        taps = list(range(own_tap % stride, length, stride))[::-1]
        before = taps.index(own_tap)
        yield _Phase(taps, (before, len(taps) - 1 - before))
