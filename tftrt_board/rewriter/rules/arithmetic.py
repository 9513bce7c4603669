"""Arithmetic that the converter has under another name."""

import string

from ..sizes import known, least_elements
from ..values import FLOATS, Site, Value, require
from ..writer import Writer
from .padding import with_margins
from .table import SELECT_SINCE, Replacement, rule

_LONGEST_SUM = 4096


@rule("BroadcastTo")
def broadcast(site: Site) -> Replacement:
    """BroadcastTo becomes a Tile, or an addition of zeros."""
    x, target = site.inputs
    require(target.dtype == "int32" or target.is_constant)
    sizes = target.entries or ()
    dims = (*[1] * (len(sizes) - x.rank), *x.dims)
    is_traceable = bool(sizes) and all(dim in (1, size) for dim, size in zip(dims, sizes))
    repeats = known(1 if dim == size else size for dim, size in zip(dims, sizes)) if is_traceable else None
    require(site.tensorflow >= (SELECT_SINCE if repeats is None else (2, 9)))

    def replacement(new: Writer) -> Value:
        if repeats is None:
            return new.op("AddV2", x, new.op("Fill", target, new.constant(0, x.dtype)))
        y = x
        for _ in range(len(repeats) - x.rank):
            y = new.op("ExpandDims", y, 0)
        return y if set(repeats) == {1} else new.op("Tile", y, repeats)

    return replacement


@rule("Cumsum", dtypes=FLOATS)
def running_sum(site: Site) -> Replacement:
    """A running sum of known length becomes a product with a triangular matrix."""
    x = site.inputs[0]
    axis = x.axis(site.inputs[1].integer)
    length, last = x.length(axis), x.rank - 1
    require(length <= _LONGEST_SUM and x.rank > 1)
    swapped = [last if each == axis else axis if each == last else each for each in range(x.rank)]

    def replacement(new: Writer) -> Value:
        summed = new.numpy.tri(length, k=-1 if site.attrs.get("exclusive") else 0, dtype=x.dtype)
        matrix = new.constant(summed if site.attrs.get("reverse") else summed.T, x.dtype)
        new.note_added_flops(2 * length * least_elements(x.dims))
        if axis == last:
            return new.op("BatchMatMulV2", x, matrix)
        return new.op("Transpose", new.op("BatchMatMulV2", new.op("Transpose", x, swapped), matrix), swapped)

    return replacement


@rule("Cumsum", dtypes=("int32",))
def running_count(site: Site) -> Replacement:
    """A running sum of integers, of known length, becomes a few additions of shifted copies."""
    x = site.inputs[0]
    axis = x.axis(site.inputs[1].integer)
    length = x.length(axis)
    require(known(x.dims) or site.tensorflow >= SELECT_SINCE)

    def shifted(new: Writer, y: Value, shift: int) -> Value:
        zero = new.constant(0, "int32")
        if site.attrs.get("reverse"):
            return with_margins(new, new.part(y, axis, shift, length), axis, 0, shift, zero)
        return with_margins(new, new.part(y, axis, 0, length - shift), axis, shift, 0, zero)

    def replacement(new: Writer) -> Value:
        y = x
        for doublings in range((length - 1).bit_length()):
            y = new.op("AddV2", y, shifted(new, y, 2**doublings))
        return new.op("Sub", y, x) if site.attrs.get("exclusive") else y

    return replacement


@rule("Einsum", dtypes=FLOATS)
def einsum_ellipsis(site: Site) -> Replacement:
    """An Einsum gets letters in place of its ellipsis."""
    equation = site.attrs["equation"]
    require("..." in equation)
    operands, _, result = equation.partition("->")
    terms = operands.split(",")
    hidden = [x.rank - len(term) + len("...") if "..." in term else 0 for x, term in zip(site.inputs, terms)]
    letters = "".join(letter for letter in string.ascii_lowercase if letter not in equation)[: max(hidden)]
    require(len(letters) == max(hidden))
    spelled = [term.replace("...", letters[len(letters) - count :]) for term, count in zip(terms, hidden)]
    # An ellipsis broadcasts and a letter does not.
    sizes = {(letter, dim) for x, term in zip(site.inputs, spelled) for letter, dim in zip(term, x.dims)}
    require(sum(letter in letters for letter, _ in sizes) == len(letters))
    plain = ",".join(spelled) + "->" + result.replace("...", letters)
    return lambda new: new.op("Einsum", site.inputs, equation=plain)


@rule("SquaredDifference", dtypes=FLOATS)
def squared_difference(site: Site) -> Replacement:
    """A squared difference from a constant becomes Sub and Square."""
    require(any(x.is_constant for x in site.inputs))
    return lambda new: new.op("Square", new.op("Sub", *site.inputs))


@rule("AddN")
def sum_of_several(site: Site) -> Replacement:
    """An AddN of integers, or with a constant, becomes additions."""
    require(site.inputs[0].dtype == "int32" or any(x.is_constant for x in site.inputs))
    return lambda new: new.chained("AddV2", site.inputs)


@rule("DivNoNan", dtypes=FLOATS, since=SELECT_SINCE)
def safe_division(site: Site) -> Replacement:
    """DivNoNan becomes a division that never sees a 0, and a choice."""
    dividend, divisor = site.inputs

    def replacement(new: Writer) -> Value:
        is_zero = new.op("Equal", divisor, 0)
        return new.op(
            "SelectV2", is_zero, 0, new.op("RealDiv", dividend, new.op("SelectV2", is_zero, 1, divisor))
        )

    return replacement


@rule("Neg Abs FloorMod", dtypes=("int32",))
def integer_arithmetic(site: Site) -> Replacement:
    """The negative, the absolute value or the remainder of integers is put together from other arithmetic."""
    x = site.inputs[0]

    def replacement(new: Writer) -> Value:
        if site.type == "FloorMod":
            return new.op("Sub", x, new.op("Mul", new.op("FloorDiv", *site.inputs), site.inputs[1]))
        negative = new.op("Mul", x, -1)
        return negative if site.type == "Neg" else new.op("Maximum", x, negative)

    return replacement


@rule("Size", since=SELECT_SINCE)
def element_count(site: Site) -> Replacement:
    """Size becomes the product of the tensor's sizes."""
    x = site.inputs[0]
    require(x.rank and site.attrs.get("out_type", "int32") == "int32")
    return lambda new: new.chained("Mul", (new.extent(x, axis) for axis in range(x.rank)))
