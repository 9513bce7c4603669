"""Slices whose bounds TF-TRT passes on to TensorRT without all of Python's rules."""

from typing import Iterator, Optional, Tuple, Union

from ...model.cuts import NEW_AXIS, RANGE, WHOLE, Cut
from ..rules.slicing import MOST_COUNTED
from ..rules.table import Replacement
from ..sizes import Size
from ..values import Site, Value, numbers, require
from ..writer import GATHERS_CONSTANT_INDICES_SINCE, TILE_SINCE, Writer
from .table import DYNAMIC, FAILS, IMPLICIT, WRONG, hazard

_MASKS_KNOWN_AXES_SINCE = (2, 12)
_LARGEST_INT32 = 2**31 - 1
# An open axis other than the batch is taken to have at least this length, so x[:, :3] gives no alarm.
_SHORTEST_LIKELY = 6


def _ranges(site: Site) -> Iterator[Tuple[int, Size, Cut]]:
    """Each axis that is cut by a range, with its length and that range."""
    if site.inputs[0].rank == 1 and site.attrs.get("shrink_axis_mask"):
        return  # one entry of a shape, as most slices are
    cuts = site.cuts
    require(all(cut.kind != NEW_AXIS for cut in cuts))
    numbers([bound for cut in cuts for bound in (cut.begin, cut.end) if bound is not None])
    for axis, (dim, cut) in enumerate(zip(site.inputs[0].dims, cuts)):
        if cut.kind == RANGE and cut != WHOLE:
            yield axis, dim, cut


def _open_ranges(site: Site) -> Iterator[Tuple[int, Cut]]:
    """The ranges on open axes. Only dynamic-shape mode has such axes, and it refuses a negative begin."""
    return (
        (axis, cut) for axis, dim, cut in _ranges(site) if not isinstance(dim, int) and (cut.begin or 0) >= 0
    )


def _meant(length: int, cut: Cut) -> range:
    return range(length)[cut.begin : cut.end : cut.step]


def _misread(site: Site) -> Optional[Tuple[int, range]]:
    """The first axis of known length on which the engine would read other places, and those places."""
    has_open_axis = site.build.use_dynamic_shape and bool(site.inputs[0].open_axes)
    for axis, length, cut in _ranges(site):
        if isinstance(length, int) and cut.step < 0:
            begin, end, _ = slice(cut.begin, cut.end, cut.step).indices(length)
            if has_open_axis and site.tensorflow >= _MASKS_KNOWN_AXES_SINCE:
                begin, end = 0 if cut.begin is None else begin, length if cut.end is None else end
            places = range(begin, begin - abs(end - begin), cut.step)
            if places != _meant(length, cut):
                return axis, places
    return None


def _rest(site: Site, new: Writer, y: Value, axis: int, remaining: Cut = WHOLE) -> Value:
    """Makes the slice's other cuts, once `y` has been cut along one axis."""
    cuts = site.cuts
    return new.cut(y, [*cuts[:axis], remaining, *cuts[axis + 1 :]])


@hazard("StridedSlice", FAILS)
def backwards_out_of_bounds(site: Site) -> bool:
    """TF-TRT gives this backwards slice the bounds of a forwards one, which lie outside the tensor."""
    misread = _misread(site)
    return misread is not None and min(misread[1], default=0) < 0


@hazard("StridedSlice", WRONG)
def backwards_wrong_length(site: Site) -> bool:
    """TF-TRT gives this backwards slice the bounds of a forwards one, so it comes out with another length."""
    misread = _misread(site)
    return misread is not None and min(misread[1], default=0) >= 0


@backwards_out_of_bounds.repair(since=GATHERS_CONSTANT_INDICES_SINCE)
@backwards_wrong_length.repair(since=GATHERS_CONSTANT_INDICES_SINCE)
def backwards_slice(site: Site) -> Replacement:
    """A backwards slice of an axis of known length becomes a gather."""
    x, misread = site.inputs[0], _misread(site)
    assert misread is not None
    axis = misread[0]
    places = _meant(x.length(axis), site.cuts[axis])
    require(places)
    return lambda new: _rest(site, new, new.gather(x, axis, places), axis)


def _ends_from_the_back(site: Site) -> Iterator[Tuple[int, Cut]]:
    return ((axis, cut) for axis, cut in _open_ranges(site) if (cut.end or 0) < 0)


@hazard("StridedSlice", WRONG, modes=DYNAMIC)
def negative_end(site: Site) -> bool:
    """On an open axis TF-TRT does not count a negative end from the back, so x[:, :-1] has one element."""
    return any(cut.step > 0 for _, cut in _ends_from_the_back(site))


@negative_end.repair()
def slice_before_the_end(site: Site) -> Replacement:
    """A slice that stops short of the end of an open axis, x[:, :-1], is made on the reversed axis."""
    axis, cut = next(each for each in _ends_from_the_back(site) if each[1].step > 0)

    def replacement(new: Writer) -> Value:
        shortened = new.cut_axis(new.reverse(site.inputs[0], axis), axis, Cut(RANGE, -cut.end))
        return _rest(site, new, new.reverse(shortened, axis), axis, cut._replace(end=None))

    return replacement


@hazard("StridedSlice", FAILS, modes=DYNAMIC)
def backwards_to_negative_end(site: Site) -> bool:
    """On an open axis TF-TRT does not count a negative end from the back, so this slice leaves the tensor."""
    return any(cut.step < 0 for _, cut in _ends_from_the_back(site))


@hazard("StridedSlice", WRONG, modes=DYNAMIC)
def empty_slice(site: Site) -> bool:
    """This slice of an open axis ends before it begins, and TF-TRT gives it elements all the same."""
    ranges = (cut for _, cut in _open_ranges(site) if cut.begin is not None and cut.end is not None)
    return any(cut.end >= 0 and (cut.end - cut.begin) * cut.step < 0 for cut in ranges)


@hazard("StridedSlice", WRONG, modes=IMPLICIT)
def slice_of_the_batch(site: Site) -> bool:
    """This slice cuts the batch axis, which TF-TRT overlooks after an ellipsis, and then leaves whole."""
    cut, batch = site.cuts[0], site.inputs[0].dims[0]
    keeps_all = cut == WHOLE or (
        cut.kind == RANGE and isinstance(batch, int) and _meant(batch, cut) == range(batch)
    )
    return bool(site.attrs.get("ellipsis_mask", 0) & 1) and not keeps_all


slice_of_the_batch.own_remedy = "convert in dynamic-shape mode"


def _clipped(site: Site) -> Iterator[Tuple[int, Cut, int]]:
    """The cuts that a short input would clip, each with its axis and the length that it needs."""
    for axis, cut in _open_ranges(site):
        needed = cut.end if cut.step > 0 else None if cut.begin is None else cut.begin + 1
        if needed is not None and needed > (_SHORTEST_LIKELY if axis else 1) and (cut.end or 0) >= 0:
            places = _meant(needed, cut)
            if len(places) > 1:
                yield axis, cut, max(places[0], places[-1]) + 1


@hazard("StridedSlice", FAILS, modes=DYNAMIC)
def slice_past_the_end(site: Site) -> Union[bool, str]:
    """TensorFlow clips this slice to a short input, and TensorRT does not."""
    for axis, _, needed in _clipped(site):
        return f"whether axis {axis} of its input can be shorter than {needed:,}"
    return False


@slice_past_the_end.repair(since=TILE_SINCE)
def clipped_slice(site: Site) -> Replacement:
    """A slice that can reach past the end of an open axis becomes a gather of the elements that exist."""
    x, (axis, cut, _) = site.inputs[0], next(_clipped(site))
    require(cut.step > 0 and (cut.end <= MOST_COUNTED or cut.end >= _LARGEST_INT32))

    def replacement(new: Writer) -> Value:
        y = x
        if cut.end < _LARGEST_INT32:  # which exporters write for "to the end"
            places = new.counting(new.op("Minimum", new.extent(x, axis), cut.end), cut.end)
            y = new.op("GatherV2", x, places, axis)
        return _rest(site, new, y, axis, cut._replace(end=None))

    return replacement
