"""Indices of the wrong type, and gathers that the converter lacks."""

import functools
from typing import Sequence

from ..sizes import least_elements
from ..values import FLOATS, INTEGERS, NUMBERS, Site, Value, numbers, require
from ..writer import Writer
from .logic import moved_again
from .table import SELECT_SINCE, Replacement, rule

_INT32_LIMIT = 2**31
_OUT_OF_RANGE = _INT32_LIMIT - 1
_RESHAPES = ("ExpandDims", "Squeeze", "Reshape", "Transpose", "StridedSlice")


def _narrowed(new: Writer, indices: Value) -> Value:
    """Indices as int32. The cast is made as early as it can be, or not at all.

    One that does not fit stays out of range, where a bare cast would wrap it round into the table.
    """
    if indices.dtype == "int32":
        return indices
    cast, reshape = indices.made_by("Cast"), indices.made_by(*_RESHAPES)
    if cast and cast.inputs[0].dtype == "int32":
        return cast.inputs[0]
    if reshape:
        return moved_again(new, reshape, _narrowed(new, reshape.inputs[0]))
    search = indices.made_by("ArgMax", "ArgMin")
    if search:
        return new.op(search.type, *search.inputs, output_type="int32")
    return new.cast(new.op("ClipByValue", indices, -1, _OUT_OF_RANGE), "int32")


@rule("GatherV2")
def int32_indices(site: Site) -> Replacement:
    """A gather takes int32 indices in place of int64, since its table is small enough."""
    table, indices, axis = site.inputs[0], site.inputs[1], site.inputs[2].integer
    require(indices.dtype == "int64" and table.length(axis) < _INT32_LIMIT)
    batch_dims = site.attrs.get("batch_dims", 0)
    return lambda new: new.op("GatherV2", table, _narrowed(new, indices), axis, batch_dims=batch_dims)


@rule("ArgMax ArgMin", dtypes=FLOATS)
def int32_search(site: Site) -> Replacement:
    """ArgMax or ArgMin puts out int32, and only the cast to int64 stays native."""
    x, axis = site.inputs[0], site.inputs[1].integer
    require(site.attrs.get("output_type", "int64") == "int64" and x.length(axis) < _INT32_LIMIT)
    return lambda new: new.cast(new.op(site.type, x, axis, output_type="int32"), "int64")


@rule("Cast", dtypes=INTEGERS)
def double_cast(site: Site) -> Replacement:
    """A cast of a cast becomes one cast, or none, where the first one loses nothing."""
    x, wanted = site.inputs[0], site.attrs["DstT"]
    search = x.made_by("ArgMax", "ArgMin")
    if search and x.dtype == "int64" and wanted == "int32":
        require(search.inputs[0].length(search.inputs[1].integer) < _INT32_LIMIT)
        return lambda new: _narrowed(new, x)
    source = x.maker("Cast").inputs[0]
    require(source.dtype in ("bool", "int32") and wanted in NUMBERS)
    return lambda new: new.cast(source, wanted)


@rule("Cast", dtypes=(*INTEGERS, "uint8"))
def early_cast(site: Site) -> Replacement:
    """The cast of an input, which stays native, moves ahead of the reshapes that it kept native."""
    x, moves = site.inputs[0], []
    while not x.is_input:
        moves.append(x.maker(*_RESHAPES))
        x = moves[-1].inputs[0]
    require(moves and site.attrs["DstT"] in FLOATS)

    def replacement(new: Writer) -> Value:
        y = new.cast(x, site.attrs["DstT"])
        for move in reversed(moves):
            y = moved_again(new, move, y)
        return y

    return replacement


@rule("OneHot", dtypes=("int64",), since=SELECT_SINCE)
def int32_classes(site: Site) -> Replacement:
    """One-hot coding takes int32 classes in place of int64, where they come from ArgMax or from int32."""
    classes, *others = site.inputs
    source = classes.maker("Cast", "ArgMax", "ArgMin")
    if source.type == "Cast":
        require(source.inputs[0].dtype == "int32")
    else:
        require(source.inputs[0].length(source.inputs[1].integer) < _INT32_LIMIT)
    return lambda new: new.op("OneHot", _narrowed(new, classes), *others, axis=site.attrs.get("axis", -1))


@rule("Gather")
def old_gather(site: Site) -> Replacement:
    """Gather, which early releases of TensorFlow 1 wrote, becomes GatherV2."""
    return lambda new: new.op("GatherV2", *site.inputs, 0)


@rule("Max Mean Min Prod Sum")
def int32_axes(site: Site) -> Replacement:
    """A reduction takes its axes as int32."""
    x, axes = site.inputs[0], site.inputs[1].integers
    require(site.inputs[1].dtype == "int64")
    return lambda new: new.op(site.type, x, axes, keep_dims=site.attrs.get("keep_dims", False))


@rule("GatherNd")
def gather_by_coordinates(site: Site) -> Replacement:
    """A gather by coordinates becomes a gather from the flattened table."""
    table, coordinates = site.inputs
    depth = coordinates.length(-1)
    require(0 < depth <= table.rank)
    inner = numbers(table.dims[1:depth])
    require(coordinates.dtype == "int32" or table.length(0) * least_elements(inner) < _INT32_LIMIT)
    strides = [least_elements(inner[axis:]) for axis in range(depth)]

    def replacement(new: Writer) -> Value:
        extents = new.extents(table)
        offsets = _offsets(new, _narrowed(new, coordinates), new.vector(extents[:depth]), strides)
        rows = new.op("Mul", extents[0], least_elements(inner))
        return new.op("GatherV2", new.reshape(table, [rows, *extents[depth:]]), offsets, 0)

    return replacement


def _offsets(new: Writer, coordinates: Value, lengths: Value, strides: Sequence[int]) -> Value:
    """The places in the flattened table. A coordinate past its own axis gives a place past the table."""
    inside = new.op("Minimum", new.op("Maximum", coordinates, 0), new.op("Sub", lengths, 1))
    just_outside = new.op("Minimum", new.op("Maximum", coordinates, -1), lengths)
    excess = new.op("Sub", just_outside, inside)  # -1, 0 or 1
    is_outside = new.op("Max", new.op("Mul", excess, excess), [-1])
    offsets = new.op("Sum", new.op("Mul", inside, strides), [-1])
    return new.op("Maximum", offsets, new.op("Mul", is_outside, _OUT_OF_RANGE))


@rule("GatherV2")
def batched_gather(site: Site) -> Replacement:
    """A gather with several batch axes becomes one with a single batch axis."""
    table, indices = site.inputs[:2]
    axis, batch_dims = table.axis(site.inputs[2].integer), site.attrs.get("batch_dims", 0)
    batch_dims += indices.rank if batch_dims < 0 else 0
    require(batch_dims > 1 and indices.rank >= batch_dims)

    def replacement(new: Writer) -> Value:
        of_table, of_indices = new.extents(table), new.extents(indices)[batch_dims:]
        fitting = new.ensured_like(indices, table, range(batch_dims))
        batch = functools.reduce(functools.partial(new.op, "Mul"), of_table[:batch_dims])
        merged = (
            new.reshape(table, [batch, *of_table[batch_dims:]]),
            new.reshape(fitting, [batch, *of_indices]),
        )
        y = new.op("GatherV2", *merged, axis - batch_dims + 1, batch_dims=1)
        return new.reshape(y, [*of_table[:axis], *of_indices, *of_table[axis + 1 :]])

    return replacement
