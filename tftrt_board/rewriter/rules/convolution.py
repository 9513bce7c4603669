"""Convolutions in forms that the converter refuses, and ops that are convolutions in all but name."""

from typing import Any, Dict, List, NamedTuple, Optional, Sequence

from ..sizes import least_elements
from ..values import FLOATS, Site, Value, numbers, require
from ..writer import Writer
from .padding import pad
from .table import Replacement, rule

_DEPTHWISE = "DepthwiseConv2dNative"
_CONVOLUTIONS = ("Conv2D", "Conv3D", _DEPTHWISE)
_MOST_GROUPS = 256
_MOST_PATCH_VALUES = 4096  # the identity filter has the square of this


def _window(site: Site, **changes: Any) -> Dict[str, Any]:
    names = ("strides", "padding", "explicit_paddings", "data_format", "dilations")
    return {**{name: site.attrs[name] for name in names if name in site.attrs}, **changes}


def _is_all_ones(site: Site, attr: str) -> bool:
    return all(step == 1 for step in site.attrs.get(attr, ()))


@rule(f"Conv2D {_DEPTHWISE}", dtypes=FLOATS)
def explicit_padding(site: Site) -> Replacement:
    """A convolution with explicit padding becomes a Pad and a convolution without."""
    require(site.attrs["padding"] == "EXPLICIT")
    x, kernel = site.inputs
    amounts = site.attrs["explicit_paddings"]
    margins = list(zip(range(x.rank), amounts[::2], amounts[1::2]))
    window = _window(site, padding="VALID", explicit_paddings=[])
    return lambda new: new.op(site.type, pad(new, x, margins), kernel, **window)


@rule("Conv2D Conv3D", dtypes=FLOATS)
def grouped_convolution(site: Site) -> Replacement:
    """A convolution in groups, which TF-TRT would build as one group, becomes a depthwise convolution or
    one convolution for each group."""
    x, kernel = site.inputs
    require(x.rank == kernel.rank and kernel.is_constant)
    axis = site.channel_axis(x.rank)
    *extent, width, filters = numbers(kernel.dims)
    require(0 < width < x.length(axis))
    groups = x.length(axis) // width
    strides = {site.attrs["strides"][each] for each in site.spatial_axes(x.rank)}
    is_depthwise = site.type == "Conv2D" and width == 1 and len(strides) == 1
    require(is_depthwise or groups <= _MOST_GROUPS)
    share = filters // groups

    def replacement(new: Writer) -> Value:
        if is_depthwise:
            rates = [site.attrs.get("dilations", [1] * 4)[each] for each in site.spatial_axes(x.rank)]
            spread = _spread(new, new.reshape(kernel, [*extent, groups, share]), rates, x)
            return new.op(_DEPTHWISE, x, spread, **_window(site, dilations=[1] * 4))
        parts = [
            new.op(
                site.type,
                new.part(x, axis, group * width, (group + 1) * width),
                new.part(kernel, kernel.rank - 1, group * share, (group + 1) * share),
                **_window(site),
            )
            for group in range(groups)
        ]
        return new.concat(parts, axis)

    return replacement


def _spread(new: Writer, kernel: Value, rates: Sequence[int], x: Value) -> Value:
    """A filter with zeros between its taps, for the kernels of TensorFlow's that have no dilation."""
    spread = kernel
    for axis, rate in enumerate(rates):
        taps = kernel.length(axis)
        places = [index // rate if index % rate == 0 else taps for index in range((taps - 1) * rate + 1)]
        spread = _taps(new, spread, axis, places)
    positions = least_elements(x.dims) // kernel.length(-2)
    new.note_added_flops(2 * positions * (least_elements(spread.dims) - least_elements(kernel.dims)))
    return spread


def _taps(new: Writer, kernel: Value, axis: int, places: Any) -> Value:
    """The filter's taps at `places` along an axis. The place after the last tap gives a zero."""
    return new.op("GatherV2", pad(new, kernel, [(axis, 0, 1)]), new.constant(places, "int32"), axis)


class _Blocked(NamedTuple):
    """A convolution between SpaceToBatchND and BatchToSpaceND."""

    convolution: Site
    to_batch: Site
    added_axis: Optional[int]  # the axis that makes a one-dimensional convolution two-dimensional


def _blocked_convolution(y: Value) -> _Blocked:
    squeeze = y.made_by("Squeeze")
    convolution = (squeeze.inputs[0] if squeeze else y).maker(*_CONVOLUTIONS)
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
    require(_is_all_ones(convolution, "strides") and _is_all_ones(convolution, "dilations"))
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
    window = _window(convolution, padding="SAME" if is_same else "VALID")

    def replacement(new: Writer) -> Value:
        y = x if added_axis is None else new.op("ExpandDims", x, added_axis)
        if not is_same:
            y = pad(new, y, [(axis, before, after) for axis, (before, after) in enumerate(amounts)])
        if convolution.type == "Conv2D":
            y = new.op("Conv2D", y, kernel, **{**window, "dilations": rates})
        else:
            y = new.op(
                convolution.type, y, _spread(new, kernel, [rates[axis] for axis in spatial], x), **window
            )
        return y if added_axis is None else new.op("Squeeze", y, squeeze_dims=[added_axis])

    return replacement


@rule("ExtractImagePatches", dtypes=FLOATS)
def image_tiles(site: Site) -> Replacement:
    """Cutting an image into square tiles becomes SpaceToDepth."""
    x, side = site.inputs[0], site.attrs["ksizes"][1]
    require(side > 1 and site.attrs["ksizes"] == site.attrs["strides"] == [1, side, side, 1])
    require(_is_all_ones(site, "rates") and x.length(1) % side == 0 and x.length(2) % side == 0)
    return lambda new: new.op("SpaceToDepth", x, block_size=side)


@rule("ExtractImagePatches ExtractVolumePatches", dtypes=FLOATS)
def image_patches(site: Site) -> Replacement:
    """Extracting patches becomes a convolution with an identity filter."""
    x, extent = site.inputs[0], site.attrs["ksizes"][1:-1]
    values = least_elements(extent) * x.length(-1)
    require(values <= _MOST_PATCH_VALUES)

    def replacement(new: Writer) -> Value:
        identity = new.constant(new.numpy.eye(values, dtype=x.dtype).reshape([*extent, -1, values]), x.dtype)
        window = _window(site, dilations=site.attrs.get("rates", [1] * x.rank))
        y = new.op(f"Conv{len(extent)}D", x, identity, **window)
        new.note_added_flops(2 * values * least_elements(y.dims))
        return y

    return replacement


@rule("Conv2DBackpropInput", data=2, dtypes=FLOATS)
def transposed_convolution_size(site: Site) -> Replacement:
    """A transposed convolution whose output size is computed gets its height and width as constants."""
    output, kernel, x = site.inputs
    require(not output.is_constant and len(output.sizes) == 4 and _is_all_ones(site, "dilations"))
    require(numbers([x.dims[axis] for axis in site.spatial_axes(4)]))
    size = numbers([output.sizes[axis] for axis in site.spatial_axes(4)])
    return lambda new: new.op(site.type, size, kernel, x, **_window(site))


@rule("Conv2DBackpropInput", data=2, dtypes=FLOATS)
def transposed_convolution(site: Site) -> Replacement:
    """A transposed convolution of an open size becomes a convolution and DepthToSpace."""
    output, kernel, x = site.inputs
    require(not output.is_constant and len(output.sizes) == 4 and _is_all_ones(site, "dilations"))
    require(kernel.is_constant and kernel.length(3) == x.length(site.channel_axis(4)))
    *extent, _, width = numbers(kernel.dims)
    spatial = site.spatial_axes(4)
    stride = site.attrs["strides"][spatial[0]]
    require(all(site.attrs["strides"][axis] == stride for axis in spatial))
    require(all(output.sizes[axis] == x.dims[axis] * stride for axis in spatial))
    require(site.attrs["padding"] == "SAME" or (site.attrs["padding"] == "VALID" and max(extent) <= stride))

    def replacement(new: Writer) -> Value:
        phased = _taps(new, kernel, 1, _phases(extent[1], stride))
        phased = _taps(new, phased, 0, _phases(extent[0], stride))  # row, phase, column, phase, out, in
        phased = new.op("Transpose", phased, [0, 2, 5, 1, 3, 4])
        phased = new.reshape(phased, [phased.length(0), phased.length(1), width, -1])
        positions = least_elements(x.dims) // width
        new.note_added_flops(2 * positions * (least_elements(phased.dims) - least_elements(kernel.dims)))
        y = new.op("Conv2D", x, phased, **_window(site, strides=[1] * 4, padding="SAME"))
        return _depth_to_space(new, y, stride, site.channel_axis(4)) if stride > 1 else y

    return replacement


def _depth_to_space(new: Writer, x: Value, block_size: int, channel_axis: int) -> Value:
    """DepthToSpace with the channels last, the only form that the CPU has for checking the outputs."""
    if channel_axis != 1:
        return new.op("DepthToSpace", x, block_size=block_size)
    y = new.op("DepthToSpace", new.op("Transpose", x, [0, 2, 3, 1]), block_size=block_size)
    return new.op("Transpose", y, [0, 3, 1, 2])


def _phases(taps: int, stride: int) -> List[List[int]]:
    """For each neighbouring input and each output within a stride, the tap that joins them."""
    cropped = max(taps - stride, 0) // 2
    reach = max((stride - 1 + cropped) // stride, (taps - 1 - cropped) // stride)
    joining = [
        [phase + cropped - offset * stride for phase in range(stride)] for offset in range(-reach, reach + 1)
    ]
    return [[tap if 0 <= tap < taps else taps for tap in row] for row in joining]
