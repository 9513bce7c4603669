"""Ops that work element by element."""

import itertools
from typing import Any, List, Tuple, Union

from ..rules.table import Replacement
from ..sizes import known, least_elements
from ..values import FLOATS, Site, Unproven, Value, numbers, require
from ..writer import Writer
from .table import DYNAMIC, FAILS, IMPLICIT, WRONG, hazard

BINARY = (
    "Add AddV2 Sub Mul Div RealDiv FloorDiv Pow Maximum Minimum SquaredDifference "
    "Equal Greater GreaterEqual Less LessEqual LogicalAnd LogicalOr"
)
_SELU_SCALE, _SELU_ALPHA = 1.0507009873554805, 1.6732632423543772
_HIGHEST_POWER = 8


@hazard(BINARY, FAILS, modes=DYNAMIC)
def broadcast_of_open_axes(site: Site) -> bool:
    """The input of lower rank has several open axes, and TF-TRT's reshape of it can leave only one open."""
    left, right = site.inputs
    if left.rank == right.rank:
        return False
    lower = left if left.rank < right.rank else right
    return not lower.is_constant and len(lower.open_axes) > 1


@broadcast_of_open_axes.repair(dtypes=(*FLOATS, "int32", "bool"))
def equal_ranks(site: Site) -> Replacement:
    """An input of lower rank gets its missing axes from ExpandDims."""
    rank = max(x.rank for x in site.inputs)
    require(site.attrs.get("incompatible_shape_error", True))
    return lambda new: new.op(site.type, *(new.raised(x, rank) for x in site.inputs))


@hazard(f"{BINARY} BatchMatMul BatchMatMulV2", FAILS, modes=IMPLICIT, needs_engine=True)
def broadcast_over_the_batch(site: Site) -> Union[bool, str]:
    """One input has a batch of 1, and in implicit batch mode all inputs of an engine need the same batch."""
    batches = {x.dims[0] for x in site.inputs if not x.is_constant and x.rank}
    if len(batches) < 2 or 1 not in batches:
        return False
    return known(batches) is not None or "whether a batch has more than one example"


broadcast_over_the_batch.own_remedy = "convert in dynamic-shape mode"


@hazard("Pow Square", FAILS)
def integer_power(site: Site) -> bool:
    """TensorRT has no power of integers, which is also how TF-TRT computes a square."""
    return site.inputs[0].dtype == "int32"


@integer_power.repair()
def repeated_product(site: Site) -> Replacement:
    """A square or a small power of integers becomes products."""
    x = site.inputs[0]
    exponent = 2 if site.type == "Square" else site.inputs[1].integer
    require(1 <= exponent <= _HIGHEST_POWER and site.inputs[-1].rank <= x.rank)
    return lambda new: new.chained("Mul", [x] * exponent)


# The build folds constants again, and unlike the conversion it knows the shapes.


@hazard("RealDiv Div Sub", FAILS)
def folded_to_unary(site: Site) -> bool:
    """The build turns 1 / x and 0 - x into ops of one input, and those take no scalar and no integers."""
    left, right = site.inputs
    is_negated_integer = site.type == "Sub" and right.dtype == "int32"
    is_refused = is_negated_integer or (right.dtype in FLOATS and not right.rank)
    is_folded = left.is_constant and not right.is_constant and not _widens_by_broadcast(left, right)
    return is_refused and is_folded and bool(left.uniform == (0 if site.type == "Sub" else 1))


@folded_to_unary.repair()
def binary_op_kept(site: Site) -> Replacement:
    """Integers are negated by a product, and a scalar is divided or subtracted in a row of one value."""
    left, right = site.inputs
    if right.dtype == "int32":
        return lambda new: new.op("Mul", right, -1)
    return lambda new: new.op("Squeeze", new.op(site.type, new.raised(left, 1), right), squeeze_dims=[0])


def _widens_by_broadcast(constant: Value, x: Value) -> bool:
    pairs = zip(reversed(constant.dims), reversed(x.dims))
    return constant.rank > x.rank or any(own not in (1, other) for own, other in pairs)


def _folded_value(x: Value) -> Any:
    """The one value of a constant, or of a product with zeros, which the build makes a constant."""
    product = x.made_by("Mul")
    return (
        0 if product and any(each.uniform == 0 for each in product.inputs) and not x.open_axes else x.uniform
    )


def _repeated_input(site: Site) -> Tuple[int, List[int]]:
    """The position of the input that the op only repeats, and the shape that it gives it."""
    neutral = 1 if site.type == "Mul" else 0
    positions = [
        at for at in ((0,) if site.type == "Sub" else (0, 1)) if _folded_value(site.inputs[1 - at]) == neutral
    ]
    if not positions:  # as for most ops, whose shapes are then not worked out
        raise Unproven
    axes = itertools.zip_longest(*(reversed(numbers(x.dims)) for x in site.inputs), fillvalue=1)
    shape = [max(sizes) for sizes in axes][::-1]
    for position in positions:
        x = site.inputs[position]
        grows = x.least_elements < least_elements(shape) or (shape and not x.rank)
        if grows and not x.is_constant:
            return position, shape
    raise Unproven


@hazard("Mul Add AddV2 Sub", FAILS, modes=DYNAMIC)
def folded_to_broadcast(site: Site) -> bool:
    """The build turns a product with ones, or a sum with zeros, into BroadcastTo, which has no converter."""
    return bool(_repeated_input(site))


@folded_to_broadcast.repair()
def tiled_broadcast(site: Site) -> Replacement:
    """A tensor that a product with ones or a sum with zeros would repeat is tiled instead."""
    position, shape = _repeated_input(site)

    def replacement(new: Writer) -> Value:
        inputs = list(site.inputs)
        inputs[position] = new.op("BroadcastTo", inputs[position], shape)
        return inputs[position] if inputs[1 - position].is_constant else new.op(site.type, *inputs)

    return replacement


@hazard("Selu", WRONG)
def selu_scaled_twice(site: Site) -> bool:
    """TF-TRT applies Selu's scale twice to negative values, which makes them 5% too large."""
    return site.inputs[0].dtype in FLOATS


@selu_scaled_twice.repair()
def scaled_elu(site: Site) -> Replacement:
    """Selu becomes Elu, with one scale for each side."""

    def replacement(new: Writer) -> Value:
        y = new.op("Elu", site.inputs[0])
        return new.op("Minimum", new.op("Mul", y, _SELU_SCALE), new.op("Mul", y, _SELU_SCALE * _SELU_ALPHA))

    return replacement


@hazard("ClipByValue", WRONG)
def clip_by_tensors(site: Site) -> bool:
    """TF-TRT clips every element by the first of the lower and the first of the upper bounds."""
    x, *bounds = site.inputs
    has_several = any(each.least_elements > 1 for each in bounds)
    return x.dtype in FLOATS and has_several and all(each.is_constant for each in bounds)


@clip_by_tensors.repair()
def minimum_and_maximum(site: Site) -> Replacement:
    """Clipping by bounds that differ by element becomes Minimum and Maximum."""
    x, lower, upper = site.inputs
    model = lower if lower.rank else upper  # the op does not broadcast it

    def replacement(new: Writer) -> Value:
        return new.op("Maximum", new.op("Minimum", new.ensured_like(x, model, range(x.rank)), upper), lower)

    return replacement


@hazard("LogSoftmax", WRONG)
def unshifted_log_softmax(site: Site) -> Union[bool, str]:
    """TF-TRT's LogSoftmax does not subtract the maximum first, so large values make it infinite."""
    largest = "11, since the engine is FP16" if site.build.precision == "FP16" else "88, or 11 in FP16"
    return site.inputs[0].dtype in FLOATS and f"whether its input passes about {largest}"


@unshifted_log_softmax.repair()
def shifted_log_softmax(site: Site) -> Replacement:
    """LogSoftmax is spelled out, with the maximum subtracted first."""
    x = site.inputs[0]

    def replacement(new: Writer) -> Value:
        shifted = new.op("Sub", x, new.op("Max", x, [-1], keep_dims=True))
        return new.op(
            "Sub", shifted, new.op("Log", new.op("Sum", new.op("Exp", shifted), [-1], keep_dims=True))
        )

    return replacement


def _widens(site: Site) -> bool:
    return site.inputs[0].dtype == "float16" and site.attrs["DstT"] == "float32"


@hazard("Cast", WRONG, needs_engine=True)
def dropped_rounding(site: Site) -> Union[bool, str]:
    """TF-TRT drops casts between floats, so this round trip through float16 rounds nothing."""
    is_round_trip = _widens(site) and site.inputs[0].maker("Cast").inputs[0].dtype == "float32"
    return is_round_trip and "whether the model relies on that rounding"


@hazard("Cast", WRONG, needs_engine=True)
def dropped_widening(site: Site) -> Union[bool, str]:
    """TF-TRT drops this cast to float32, so an FP16 engine can compute what follows in FP16."""
    assert site.output is not None
    is_dropped = _widens(site) and site.build.precision == "FP16" and not site.output.leaves_engine
    is_the_converters = site.inputs[0].name.endswith("_split")  # it splits a cast from integers in two
    return (
        is_dropped
        and not is_the_converters
        and "whether the values after it need float32's range or precision"
    )


dropped_widening.own_remedy = "convert in FP32, or name the ops that need float32 to fix --keep-native"
