"""Ops that choose among elements."""

from typing import List, Union

from ..rules.table import SELECT_SINCE, Replacement
from ..sizes import Size
from ..values import FLOATS, Site, Value, numbers, require
from ..writer import HIGHEST_RANK, Writer
from .table import CRASHES, DYNAMIC, FAILS, hazard

_LONGEST_TOP_K = 3840
_SEARCHED_AXES = 4  # the last ones
_ASKS_FOR_THE_PLUGIN_SINCE = (2, 12)  # the first official wheel that links TensorRT 8


@hazard("SelectV2", FAILS, modes=DYNAMIC)
def choice_between_ranks(site: Site) -> bool:
    """The two values differ in rank, and TF-TRT raises each only to the rank of the condition."""
    condition, first, second = (x.rank for x in site.inputs)
    return max(condition, first) != max(condition, second)


@hazard("SelectV2", FAILS, modes=DYNAMIC)
def choice_with_two_reshapes(site: Site) -> bool:
    """Two of the inputs need a higher rank, and TF-TRT gives both their reshapes one name."""
    rank = max(x.rank for x in site.inputs)
    return sum(x.rank < rank and not x.is_constant for x in site.inputs) > 1


@choice_between_ranks.repair(data=1, since=SELECT_SINCE)
@choice_with_two_reshapes.repair(data=1, since=SELECT_SINCE)
def choice_of_equal_ranks(site: Site) -> Replacement:
    """The inputs of a choice get their missing axes from ExpandDims."""
    rank = max(x.rank for x in site.inputs)
    return lambda new: new.op("SelectV2", *(new.raised(x, rank) for x in site.inputs))


def _rows_chosen(site: Site) -> Size:
    """The length of the condition of a Select that chooses whole rows."""
    condition, x, _ = site.inputs
    require(condition.rank == 1 < x.rank and not condition.is_constant)
    return condition.dims[0]


@hazard("Select", FAILS, modes=DYNAMIC)
def choice_of_few_rows(site: Site) -> bool:
    """TF-TRT gives this Select's condition one axis for each of its rows, and leaves the other axes unset."""
    return numbers([_rows_chosen(site)])[0] < site.inputs[1].rank - 1


@hazard("Select", CRASHES, modes=DYNAMIC)
def choice_of_many_rows(site: Site) -> Union[bool, str]:
    """TF-TRT gives this Select's condition one axis for each of its rows, and has room for only 8."""
    rows = _rows_chosen(site)
    return not isinstance(rows, int) or (rows >= HIGHEST_RANK and "what the other axes overwrite in memory")


@choice_of_few_rows.repair(data=1, since=SELECT_SINCE)
@choice_of_many_rows.repair(data=1, since=SELECT_SINCE)
def choice_by_rows(site: Site) -> Replacement:
    """A Select of whole rows becomes a SelectV2."""
    condition, first, second = site.inputs

    def replacement(new: Writer) -> Value:
        by_row = new.ensured_like(condition, first, [0])  # Select does not broadcast
        for axis in range(1, first.rank):
            by_row = new.op("ExpandDims", by_row, axis)
        return new.op("SelectV2", by_row, first, new.ensured_like(second, first, range(first.rank)))

    return replacement


@hazard("TopKV2", FAILS)
def long_top_k(site: Site) -> bool:
    """TensorRT finds at most the top 3,840 elements."""
    return site.inputs[0].dtype in FLOATS and site.inputs[1].integer > _LONGEST_TOP_K


@hazard("ArgMax ArgMin", FAILS)
def search_along_an_early_axis(site: Site) -> bool:
    """TensorRT searches only along one of the last four axes."""
    x, axis = site.inputs
    return site.attrs.get("output_type") == "int32" and x.axis(axis.integer) < x.rank - _SEARCHED_AXES


@search_along_an_early_axis.repair(dtypes=FLOATS)
def search_along_the_last_axis(site: Site) -> Replacement:
    """The axis of an ArgMax or an ArgMin moves to the end."""
    x = site.inputs[0]
    axis = x.axis(site.inputs[1].integer)
    order: List[int] = [*range(axis), *range(axis + 1, x.rank), axis]
    return lambda new: new.op(site.type, new.op("Transpose", x, order), x.rank - 1, output_type="int32")


@hazard("GatherV2", FAILS, modes=DYNAMIC)
def negative_batch_dims(site: Site) -> bool:
    """TF-TRT passes a gather's negative batch_dims on to TensorRT, which takes none."""
    return bool(site.attrs.get("batch_dims", 0) < 0)


@negative_batch_dims.repair()
def batch_dims_from_the_front(site: Site) -> Replacement:
    """A gather's batch_dims is counted from the front."""
    batch_dims = site.attrs["batch_dims"] + site.inputs[1].rank
    return lambda new: new.op("GatherV2", *site.inputs, batch_dims=batch_dims)


@hazard("CombinedNonMaxSuppression", FAILS, since=_ASKS_FOR_THE_PLUGIN_SINCE, modes=DYNAMIC)
def missing_nms_plugin(site: Site) -> Union[bool, str]:
    """Combined NMS needs the plugin EfficientNMS_TFTRT_TRT, which TensorFlow's official wheels lack."""
    if site.build.has_nms_plugin is None:
        return "the build of TensorFlow, which tftrt-board doctor can ask"
    return not site.build.has_nms_plugin
