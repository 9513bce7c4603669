"""Convolutions, pooling and batch norms."""

import functools
from typing import List, Sequence

from ..rules.convolution import DEPTHWISE, is_all_ones, window_of
from ..rules.padding import pad
from ..rules.table import Form, Replacement
from ..values import FLOATS, Site, Value, numbers, require
from ..writer import Writer
from .table import CRASHES, DYNAMIC, FAILS, WRONG, hazard

_TRANSPOSED = "Conv2DBackpropInput Conv3DBackpropInputV2"
_MOST_SEPARATE_GROUPS = 16  # more convolutions than this cost more than any engine boundary


@hazard("Conv2D Conv3D", FAILS)
def convolution_in_groups(site: Site) -> bool:
    """TF-TRT builds a convolution in groups as one group, for which it has too few weights."""
    x, kernel = site.inputs
    return 0 < kernel.length(-2) < x.length(site.channel_axis(x.rank))


@convolution_in_groups.repair(dtypes=FLOATS)
def grouped_convolution(site: Site) -> Replacement:
    """A convolution in groups becomes a depthwise convolution and a sum, or one convolution a group."""
    # One block-diagonal convolution can be faster, but its zeros would carry a NaN into every group.
    x, kernel = site.inputs
    require(x.rank == kernel.rank and kernel.is_constant)
    groups = x.length(site.channel_axis(x.rank)) // kernel.length(-2)
    forms: List[Form] = []
    strides = _strides_that_matter(site)
    if site.type == "Conv2D" and is_all_ones(site, "dilations") and len(set(strides)) <= 1:
        forms.append(functools.partial(_depthwise_and_summed, site, groups, max(strides, default=1)))
    if groups <= _MOST_SEPARATE_GROUPS:
        forms.append(functools.partial(_group_by_group, site, groups))
    require(forms)
    return forms


def _strides_that_matter(site: Site) -> List[int]:
    """The strides of the axes that are longer than 1. A depthwise convolution has one stride for all."""
    x = site.inputs[0]
    return [site.attrs["strides"][axis] for axis in site.spatial_axes(x.rank) if x.dims[axis] != 1]


def _depthwise_and_summed(site: Site, groups: int, stride: int, new: Writer) -> Value:
    x, kernel = site.inputs
    *extent, width, filters = numbers(kernel.dims)
    axis, share = site.channel_axis(4), filters // groups
    by_group = new.op("Transpose", new.reshape(kernel, [*extent, width, groups, share]), [0, 1, 3, 2, 4])
    strides = [stride if each in site.spatial_axes(4) else 1 for each in range(4)]
    y = new.op(
        DEPTHWISE,
        x,
        new.reshape(by_group, [*extent, groups * width, share]),
        **window_of(site, strides=strides),
    )
    if width == 1:
        return y
    extents = new.extents(y)
    before, after = extents[:axis], extents[axis + 1 :]
    summed = new.op("Sum", new.reshape(y, [*before, groups, width, share, *after]), [axis + 1])
    return new.reshape(summed, [*before, filters, *after])


def _group_by_group(site: Site, groups: int, new: Writer) -> Value:
    x, kernel = site.inputs
    axis, width, share = site.channel_axis(x.rank), kernel.length(-2), kernel.length(-1) // groups
    parts = [
        new.op(
            site.type,
            new.part(x, axis, group * width, (group + 1) * width),
            new.part(kernel, kernel.rank - 1, group * share, (group + 1) * share),
            **window_of(site),
        )
        for group in range(groups)
    ]
    return new.concat(parts, axis)


@hazard(_TRANSPOSED, FAILS)
def transposed_in_groups(site: Site) -> bool:
    """TF-TRT builds a transposed convolution in groups as one group, for which it has too few weights."""
    output, kernel, x = site.inputs
    return len(output.sizes) == x.rank and output.integers[site.channel_axis(x.rank)] > kernel.length(-2)


def _asked_lengths(site: Site) -> Sequence[int]:
    sizes, rank = site.inputs[0].integers, site.inputs[2].rank
    return [sizes[axis] for axis in site.spatial_axes(rank)] if len(sizes) == rank else sizes


def _full_lengths(site: Site) -> List[int]:
    """The lengths of a transposed convolution's output, with nothing cut off."""
    _, kernel, x = site.inputs
    axes = enumerate(site.spatial_axes(x.rank))
    return [(x.length(axis) - 1) * site.attrs["strides"][axis] + kernel.length(at) for at, axis in axes]


def _excesses(site: Site) -> List[int]:
    """By how much TensorRT's output is longer than the op's, on each axis."""
    x, built = site.inputs[2], _full_lengths(site)
    if site.attrs["padding"] == "SAME":
        axes = site.spatial_axes(x.rank)
        built = [min(full, x.length(axis) * site.attrs["strides"][axis]) for full, axis in zip(built, axes)]
    return [length - asked for length, asked in zip(built, _asked_lengths(site))]


@hazard("Conv2DBackpropInput", FAILS)
def short_transposed_output(site: Site) -> bool:
    """This transposed convolution's output is smaller than TensorRT's own, which TF-TRT can only pad."""
    return max(_excesses(site)) > 0


@hazard("Conv3DBackpropInputV2", WRONG)
def ignored_transposed_size(site: Site) -> bool:
    """TF-TRT ignores the output size of a transposed 3-D convolution, and TensorRT's own is another."""
    return any(_excesses(site))


@short_transposed_output.repair(data=2, dtypes=FLOATS)
@ignored_transposed_size.repair(data=2, dtypes=FLOATS)
def cropped_transposed_convolution(site: Site) -> Replacement:
    """A transposed convolution is computed at its full size, and then cut or padded to the size it had."""
    output, kernel, x = site.inputs
    require(is_all_ones(site, "dilations") and site.attrs["padding"] != "EXPLICIT")
    axes, full_lengths = site.spatial_axes(x.rank), _full_lengths(site)
    full_size = list(full_lengths)
    if len(output.integers) == x.rank:
        full_size = [*output.integers[: axes[0]], *full_lengths, *output.integers[axes[-1] + 1 :]]

    def replacement(new: Writer) -> Value:
        y = new.op(site.type, full_size, kernel, x, **window_of(site, padding="VALID"))
        for axis, full, asked in zip(axes, full_lengths, _asked_lengths(site)):
            begin = (full - asked) // 2
            y = (
                new.part(y, axis, begin, begin + asked)
                if full > asked
                else pad(new, y, [(axis, 0, asked - full)])
            )
        return y

    return replacement


@hazard("Conv2DBackpropInput", FAILS, modes=DYNAMIC, needs_engine=True)
def transposed_open_size(site: Site) -> bool:
    """This transposed convolution's height or width is open, which TF-TRT notices only when it builds."""
    return not set(site.inputs[2].open_axes).isdisjoint(site.spatial_axes(4))


@hazard("MaxPool AvgPool", WRONG)
def pooling_across_channels(site: Site) -> bool:
    """TF-TRT pools only over height and width, and ignores this op's window across the channels."""
    others = (0, site.channel_axis(4))
    return any(site.attrs[name][axis] != 1 for name in ("ksize", "strides") for axis in others)


@hazard("FusedBatchNormV3", CRASHES)
def batch_norm_of_five_axes(site: Site) -> bool:
    """TF-TRT never sets the output of a batch norm of five axes, as after Conv3D or ConvLSTM2D."""
    return site.attrs.get("data_format") in ("NDHWC", "NCDHW") and not site.attrs.get("is_training", True)


@batch_norm_of_five_axes.repair(dtypes=FLOATS)
def scale_and_shift(site: Site) -> Replacement:
    """A batch norm of five axes becomes a subtraction, a product and a sum."""
    x, scale, offset, mean, variance = site.inputs
    require(site.used_outputs <= {0} and all(each.is_constant for each in site.inputs[1:]))

    def replacement(new: Writer) -> Value:
        factor = new.op(
            "Mul", scale, new.op("Rsqrt", new.op("AddV2", variance, site.attrs.get("epsilon", 1e-4)))
        )
        y = x
        for op_type, vector in (("Sub", mean), ("Mul", factor), ("AddV2", offset)):
            y = new.op(op_type, y, new.along(new.cast(vector, x.dtype), site.channel_axis(5), 5))
        return y

    return replacement
