"""Arithmetic that the converter has under another name."""

import functools
import string

from ..sizes import known
from ..values import FLOATS, Site, Value, require
from ..writer import GATHERS_CONSTANT_INDICES_SINCE, HIGHEST_RANK, TILE_SINCE, Writer
from .padding import pad
from .table import SELECT_SINCE, Replacement, rule

_LONGEST_SUM = 65_536
_TERMS_AT_ONCE = (4, 16, 64)


@rule("BroadcastTo")
def broadcast(site: Site) -> Replacement:
    """BroadcastTo becomes a Tile, or a product with ones."""
    x, target = site.inputs
    require(target.dtype == "int32" or target.is_constant)
    sizes = target.entries or ()
    dims = (*[1] * (len(sizes) - x.rank), *x.dims)
    is_traceable = bool(sizes) and all(dim in (1, size) for dim, size in zip(dims, sizes))
    repeats = known(1 if dim == size else size for dim, size in zip(dims, sizes)) if is_traceable else None
    require(site.tensorflow >= (SELECT_SINCE if repeats is None else TILE_SINCE))

    def replacement(new: Writer) -> Value:
        if repeats is None:
            shape = new.cast(target, "int32")
            y = new.op("Mul", x, new.op("Fill", shape, new.constant(1, x.dtype)))
            return new.op("Reshape", y, shape)  # it fails where only the ones were broadcast
        y = new.raised(x, len(repeats))
        return y if set(repeats) == {1} else new.op("Tile", y, repeats)

    return replacement


# In float16, another order of the additions would overflow in other places.
@rule("Cumsum", dtypes=("float32",), since=GATHERS_CONSTANT_INDICES_SINCE)
def running_sum(site: Site) -> Replacement:
    """A running sum of known length becomes a few sums of gathered neighbours."""
    return _sums_of_neighbours(site)


@rule("Cumsum", dtypes=("int32",), since=GATHERS_CONSTANT_INDICES_SINCE)
def running_count(site: Site) -> Replacement:
    """A running sum of integers, of known length, becomes a few sums of gathered neighbours."""
    require(known(site.inputs[0].dims) or site.tensorflow >= SELECT_SINCE)
    return _sums_of_neighbours(site)


def _sums_of_neighbours(site: Site) -> Replacement:
    """Each round adds up sums of the round before, so the stretch that a sum covers grows by a factor.

    A product with a triangular matrix would be one op, but its zeros turn an infinity into NaN.
    """
    x = site.inputs[0]
    axis = x.axis(site.inputs[1].integer)
    length, direction = x.length(axis), 1 if site.attrs.get("reverse") else -1
    require(0 < length <= _LONGEST_SUM and x.rank < HIGHEST_RANK)

    def in_rounds(new: Writer, terms: int) -> Value:
        y, covered, skipped = x, 1, int(site.attrs.get("exclusive", False))
        while covered < length or skipped:
            distances = new.numpy.arange(skipped, min(covered * terms, length) + skipped, covered)
            places = new.numpy.arange(length)[:, None] + direction * distances
            places[(places < 0) | (places >= length)] = length  # where the padding puts a 0
            y = new.op("Sum", new.gather(pad(new, y, [(axis, 0, 1)]), axis, places), [axis + 1])
            covered, skipped = covered * terms, 0
        return y

    return [functools.partial(in_rounds, terms=terms) for terms in _TERMS_AT_ONCE]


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
    model = next((x for x in site.inputs if x.is_constant), site.inputs[0])
    axes = range(model.rank)
    require(all(x.rank == model.rank for x in site.inputs))
    # An addition would broadcast shapes that AddN refuses.
    return lambda new: new.chained("AddV2", (new.ensured_like(x, model, axes) for x in site.inputs))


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
