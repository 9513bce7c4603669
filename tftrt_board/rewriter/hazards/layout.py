"""What goes wrong when the build turns an engine's convolutions to channels first.

That pass also turns the ops after them, and nothing validates what it adds. Where it ran before the model was
cut into engines, as it does on a GPU unless it fails, nothing is left for it to turn.
"""

from typing import Iterator, Optional

from ..rules.table import SELECT_SINCE, Replacement
from ..values import NUMBERS, Site, Value, require
from ..walk import reachable
from ..writer import Writer
from .table import DYNAMIC, FAILS, hazard

_TURNS_WHILE_BUILDING_SINCE = (2, 12)
_IMAGE_RANKS = (4, 5)
_COMPARISONS = "Equal Greater GreaterEqual Less LessEqual"
_REDUCTIONS = ("Max", "Mean", "Min", "Prod", "Sum")
_AXES_OF_TURNED_REDUCTIONS = ([0, 1, 2, 3], [0, 1, 2], [1, 2, 3], [1, 2], [3])
_HAVE_A_LAYOUT = frozenset(
    """AvgPool AvgPool3D BiasAdd Conv2D Conv2DBackpropInput Conv3D Conv3DBackpropInputV2 DepthToSpace
    DepthwiseConv2dNative FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 MaxPool MaxPool3D
    SpaceToDepth""".split()  # noqa: SIM905
)
_FOLLOW_THEIR_INPUT = frozenset(
    f"""{_COMPARISONS} Abs Acos Acosh Add AddN AddV2 Asin Asinh Atan Atanh Cast Ceil ConcatV2 Cos Cosh Div Elu
    Erf Exp Fill Floor FloorDiv Identity LeakyRelu Log LogicalAnd LogicalNot LogicalOr Max Maximum Mean Min
    Minimum Mul Neg OnesLike Pad Pow Prod RealDiv Reciprocal Relu Relu6 Round Rsqrt Select SelectV2 Selu Shape
    Sigmoid Sign Sin Sinh Slice Softplus Split Sqrt Square SquaredDifference Squeeze StridedSlice Sub Sum Tan
    Tanh Tile ZerosLike""".split()
)


def _ends_the_layout(site: Site) -> bool:
    """Whether the op is a reduction that the pass turns, and whose result is the same in both layouts."""
    if site.type not in _REDUCTIONS or site.attrs.get("keep_dims") or site.inputs[0].rank != 4:
        return False
    return sorted(map(site.inputs[0].axis, site.inputs[1].integers)) in _AXES_OF_TURNED_REDUCTIONS


def _follows_a_turned_op(x: Value) -> bool:
    def sources(each: Value) -> Iterator[Value]:
        site = each.as_written()
        is_followed = site and site.type in _FOLLOW_THEIR_INPUT and not _ends_the_layout(site)
        return iter(site.inputs if site and is_followed else ())

    def has_channels_last(each: Value) -> bool:
        site = each.as_written()
        return bool(
            site and site.type in _HAVE_A_LAYOUT and not site.channels_first and each.rank in _IMAGE_RANKS
        )

    return any(map(has_channels_last, reachable([x], sources)))


def _is_turned(site: Optional[Site]) -> bool:
    """For an op that makes or reads booleans."""
    if site is None:
        return False
    ranks = [x.rank for x in site.inputs]
    if site.type.startswith("Select"):
        has_fitting_ranks = max(ranks) == 4 and ranks[0] in (0, 1, 4)
    else:
        has_fitting_ranks = max(ranks) in _IMAGE_RANKS and min(ranks) in (0, 1, max(ranks))
    return has_fitting_ranks and any(map(_follows_a_turned_op, site.inputs))


@hazard("SelectV2", FAILS, since=_TURNS_WHILE_BUILDING_SINCE, modes=DYNAMIC)
def turned_choice(site: Site) -> bool:
    """After a convolution, the build transposes the inputs of this choice as if each had four axes."""
    return any(x.rank < 4 for x in site.inputs) and _is_turned(site)


@hazard(
    f"{_COMPARISONS} LogicalAnd LogicalNot LogicalOr Select SelectV2",
    FAILS,
    since=_TURNS_WHILE_BUILDING_SINCE,
    modes=DYNAMIC,
)
def turned_booleans(site: Site) -> bool:
    """After a convolution, the build transposes this op's booleans, which TF-TRT cannot do."""
    is_turned = _is_turned(site)
    booleans = (x for x in site.inputs if x.dtype == "bool" and x.rank in _IMAGE_RANKS)
    if any(_is_turned(x.as_written()) != is_turned for x in booleans):
        return True
    may_leave_the_engine = site.output is None or site.output.leaves_engine
    return is_turned and may_leave_the_engine and not site.type.startswith("Select")


@turned_choice.repair(data=-1, since=SELECT_SINCE)
@turned_booleans.repair(data=-1, since=SELECT_SINCE)
def layout_barrier(site: Site) -> Replacement:
    """A comparison or a choice reads through ExpandDims and Squeeze, past which no layout is changed."""
    turned = [x for x in site.inputs if x.dtype in NUMBERS and _follows_a_turned_op(x)]
    require(turned and site.attrs.get("incompatible_shape_error", True))

    def hidden(new: Writer, x: Value) -> Value:
        return new.op("Squeeze", new.op("ExpandDims", x, 0), squeeze_dims=[0]) if x in turned else x

    return lambda new: new.op(site.type, *(hidden(new, x) for x in site.inputs))
