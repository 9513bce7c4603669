"""Ops that make or read booleans."""

import math
from typing import Any

from ..values import FLOATS, NUMBERS, Site, Value, numbers, require
from ..writer import Writer
from .table import SELECT_SINCE, Replacement, rule

BOOL = ("bool",)


def _as_number(new: Writer, truth: Value, dtype: str) -> Value:
    return new.op("SelectV2", truth, new.constant(1, dtype), new.constant(0, dtype))


@rule("Cast", dtypes=BOOL, since=SELECT_SINCE)
def cast_from_bool(site: Site) -> Replacement:
    """A cast from bool becomes a choice between 1 and 0."""
    require(site.attrs["DstT"] in NUMBERS)
    return lambda new: _as_number(new, site.inputs[0], site.attrs["DstT"])


@rule("Cast", since=SELECT_SINCE)
def cast_to_bool(site: Site) -> Replacement:
    """A cast to bool becomes a comparison with 0."""
    require(site.attrs["DstT"] == "bool")
    return lambda new: new.op("NotEqual", site.inputs[0], 0)


@rule("NotEqual", since=SELECT_SINCE)
def not_equal(site: Site) -> Replacement:
    """NotEqual becomes Equal and LogicalNot."""
    require(site.attrs.get("incompatible_shape_error", True))
    return lambda new: new.op("LogicalNot", new.op("Equal", *site.inputs))


@rule("IsFinite IsInf IsNan", dtypes=FLOATS, since=SELECT_SINCE)
def number_test(site: Site) -> Replacement:
    """A test for NaN or infinity becomes a comparison."""
    x = site.inputs[0]
    if site.type == "IsNan":
        return lambda new: new.op("NotEqual", x, x)
    return lambda new: new.op("Less" if site.type == "IsFinite" else "Equal", new.op("Abs", x), math.inf)


@rule("All Any", dtypes=BOOL, since=SELECT_SINCE)
def all_or_any(site: Site) -> Replacement:
    """All and Any become the least and the greatest of ones and zeros."""
    x, axes = site.inputs[0], site.inputs[1].integers
    require(axes)

    def replacement(new: Writer) -> Value:
        reduction, keep_dims = "Min" if site.type == "All" else "Max", site.attrs.get("keep_dims", False)
        return new.op(
            "Greater", new.op(reduction, _as_number(new, x, "float32"), axes, keep_dims=keep_dims), 0.5
        )

    return replacement


_MOVES = "ExpandDims Squeeze Reshape Transpose StridedSlice Slice Tile GatherV2 ReverseV2"
_MOVE_ATTRS = (
    *("squeeze_dims", "batch_dims"),
    *(f"{kind}_mask" for kind in ("begin", "end", "ellipsis", "new_axis", "shrink_axis")),
)


def moved_again(new: Writer, move: Site, x: Value) -> Value:
    """Applies the op `move`, a reshape or the like, to `x` in place of its first input."""
    attrs: Any = {name: move.attrs[name] for name in _MOVE_ATTRS if name in move.attrs}
    return new.op(move.type, x, *move.inputs[1:], **attrs)


@rule(_MOVES, dtypes=BOOL, since=SELECT_SINCE)
def moved_booleans(site: Site) -> Replacement:
    """Booleans are reshaped or sliced as ones and zeros."""

    def replacement(new: Writer) -> Value:
        return new.op("Greater", moved_again(new, site, _as_number(new, site.inputs[0], "float32")), 0.5)

    return replacement


@rule("ConcatV2 Pack", dtypes=BOOL, since=SELECT_SINCE)
def joined_booleans(site: Site) -> Replacement:
    """Booleans are joined as ones and zeros."""

    def replacement(new: Writer) -> Value:
        parts = [_as_number(new, x, "float32") for x in site.inputs if x.dtype == "bool"]
        if site.type == "Pack":
            return new.op("Greater", new.op("Pack", parts, axis=site.attrs.get("axis", 0)), 0.5)
        return new.op("Greater", new.op("ConcatV2", parts, site.inputs[-1]), 0.5)

    return replacement


@rule("Select SelectV2", data=1, since=SELECT_SINCE)
def constant_choice(site: Site) -> Replacement:
    """A choice by a constant mask gets the same mask as a computed tensor."""
    mask, *options = site.inputs
    computed = [x for x in options if not x.is_constant]
    require(mask.is_constant and computed)
    require(site.type == "SelectV2" or all(x.dims == mask.dims for x in options))  # Select does not broadcast

    def replacement(new: Writer) -> Value:
        # This term makes the mask a computed tensor, and is too small to change the comparison below.
        # Unlike x * 0, it is never NaN, and Grappler leaves it.
        one_or_zero = _as_number(new, new.op("Equal", computed[0], 0), "float32")
        raised = new.op("AddV2", one_or_zero, new.op("SelectV2", mask, 2.0, 0.0))
        return new.op("SelectV2", new.op("Greater", raised, 1.5), *options)

    return replacement


@rule("OneHot", dtypes=("int32",), since=SELECT_SINCE)
def one_hot(site: Site) -> Replacement:
    """One-hot coding becomes a comparison with each class."""
    indices, depth, on, off = site.inputs
    require(on.dtype in NUMBERS)
    rank, classes = indices.rank + 1, depth.integer
    axis = site.attrs.get("axis", -1) % rank

    def replacement(new: Writer) -> Value:
        each_class = new.along(new.constant(new.numpy.arange(classes), "int32"), axis, rank)
        return new.op("SelectV2", new.op("Equal", new.op("ExpandDims", indices, axis), each_class), on, off)

    return replacement


@rule("MatrixBandPart", since=SELECT_SINCE)
def band_part(site: Site) -> Replacement:
    """Keeping a band of a matrix of known size becomes a choice by a constant mask."""
    x, below, above = site.inputs[0], site.inputs[1].integer, site.inputs[2].integer
    size = numbers([x.length(-2), x.length(-1)])

    def replacement(new: Writer) -> Value:
        band = new.op("MatrixBandPart", new.constant(new.numpy.ones(size), "bool"), below, above)
        return new.op("SelectV2", band, x, 0)

    return replacement
