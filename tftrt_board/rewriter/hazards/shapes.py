"""Sizes that TensorRT cannot compute, or does not know where Grappler did."""

from typing import Iterator

from ...model.cuts import NEW_AXIS
from ..values import MAX_ENTRIES, Site, Value, require
from ..walk import reachable
from .table import DYNAMIC, FAILS, WRONG, hazard

_SIZE_AT = {"Reshape": 1, "Fill": 0, "Tile": 1, "ResizeBilinear": 1, "ResizeNearestNeighbor": 1}
_TAKE_A_SIZE = " ".join(_SIZE_AT)
_NOT_ON_THE_HOST = ("Fill", "ZerosLike", "OnesLike", "TopKV2", "ArgMax", "ArgMin")
_MOST_SIZES_IN_AN_INPUT = 8
_REFUSES_NEGATIVE_BEGINS_SINCE = (2, 12)


def _behind_the_size(site: Site) -> Iterator[Value]:
    """The tensors that the op's size is computed from. TensorRT computes them on the host, beforehand."""

    def sources(x: Value) -> Iterator[Value]:
        made = x.as_written()
        return iter(made.inputs if made and made.type not in ("Shape", *_NOT_ON_THE_HOST) else ())

    return (x for x in reachable([site.inputs[_SIZE_AT[site.type]]], sources) if not x.is_constant)


@hazard(_TAKE_A_SIZE, FAILS, modes=DYNAMIC, needs_engine=True)
def size_from_the_gpu(site: Site) -> bool:
    """TensorRT cannot compute this op's size from a Fill, a search, or a tensor that is open or long."""
    return any(
        x.open_axes or x.least_elements > MAX_ENTRIES or x.made_by(*_NOT_ON_THE_HOST)
        for x in _behind_the_size(site)
    )


@hazard(_TAKE_A_SIZE, FAILS, modes=DYNAMIC, needs_engine=True)
def size_outside_the_profile(site: Site) -> bool:
    """This op's size comes from an input of the engine that is not a short vector of int32, so TF-TRT leaves
    its values out of the profile."""
    return any(
        x.dtype != "int32" or x.rank > 1 or x.least_elements > _MOST_SIZES_IN_AN_INPUT
        for x in _behind_the_size(site)
        if x.is_input
    )


@hazard("Reshape", WRONG, needs_engine=True)
def reshape_to_zero(site: Site) -> bool:
    """TensorRT takes a size of 0 to mean the size that the input has on that axis."""
    x, target = site.inputs
    return any(size == 0 and x.dims[axis : axis + 1] != (0,) for axis, size in enumerate(target.sizes))


@hazard(
    "Conv2D Conv3D DepthwiseConv2dNative FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3",
    FAILS,
    modes=DYNAMIC,
    needs_engine=True,
)
def open_channels(site: Site) -> bool:
    """Grappler knew this op's number of channels, but TensorRT does not."""
    x = site.inputs[0]
    return site.channel_axis(x.rank) in x.open_axes


@hazard("Split Unpack Squeeze", FAILS, since=(2, 9), modes=DYNAMIC, needs_engine=True)
def cut_of_an_open_shape(site: Site) -> bool:
    """This op needs a shape that is known in full. Grappler knew it, but TensorRT does not."""
    return bool(site.inputs[-1].open_axes) and not site.attrs.get("squeeze_dims")


@hazard("StridedSlice", FAILS, since=_REFUSES_NEGATIVE_BEGINS_SINCE, modes=DYNAMIC, needs_engine=True)
def negative_begin(site: Site) -> bool:
    """This slice counts from the end of an axis whose length Grappler knew, but TensorRT does not."""
    require(min(site.inputs[1].integers, default=0) < 0)
    cuts = [cut for cut in site.cuts if cut.kind != NEW_AXIS]
    return any(
        isinstance(cuts[axis].begin, int) and cuts[axis].begin < 0 for axis in site.inputs[0].open_axes
    )
