"""Nearest-neighbour resizing, of which TF-TRT builds only the oldest kind."""

from typing import List, Union

from ...model.cuts import RANGE, WHOLE, Cut
from ..rules.table import Replacement
from ..sizes import exact_quotient, known
from ..values import FLOATS, Site, Unproven, Value, numbers, require
from ..writer import GATHERS_CONSTANT_INDICES_SINCE, Writer
from .table import WRONG, hazard

_EVERY_SECOND = Cut(RANGE, 1, None, 2)
_SOME_LENGTHS = (97, 100)  # they stand for an open one, which will seldom divide the new size


def _picks_other_pixels(site: Site, old: int, new: int) -> bool:
    """Whether rounding down from each pixel's corner, as TensorRT does, picks another input pixel."""
    if site.attrs.get("align_corners"):  # TensorFlow rounds to the nearest
        span, steps = old - 1, max(new - 1, 1)
        return any(2 * (at * span % steps) >= steps for at in range(new))
    return any((2 * at + 1) * old // (2 * new) != at * old // new for at in range(new))


def _is_whole_multiple(site: Site) -> bool:
    """Whether the size is the image's own times whole numbers, as in Keras's UpSampling2D."""
    x, size = site.inputs
    if size.entries and all(
        isinstance(exact_quotient(new, old), int) for new, old in zip(size.sizes, x.dims[1:])
    ):
        return True
    try:
        factors, own = sorted(size.maker("Mul").inputs, key=lambda each: not each.is_constant)
        return factors.is_constant and own.sizes == x.dims[1:3]
    except Unproven:
        return False


def _may_pick_other_pixels(site: Site) -> Union[bool, str]:
    x, size = site.inputs
    is_aligned = site.attrs.get("align_corners", False)
    require(x.dtype in FLOATS and (is_aligned or site.attrs.get("half_pixel_centers")))
    wanted = known(size.entries or ())
    if wanted:
        lengths = ([dim] if isinstance(dim, int) else _SOME_LENGTHS for dim in x.dims[1:3])
        return any(_picks_other_pixels(site, old, new) for olds, new in zip(lengths, wanted) for old in olds)
    if is_aligned:
        return "the sizes of its input and its output"
    return not _is_whole_multiple(site) and "whether every input is enlarged by a whole factor"


def _is_in_a_pyramid(site: Site) -> bool:
    """Whether the size is an open one of another feature map."""
    cut = site.inputs[1].made_by("StridedSlice")
    shape = cut and cut.inputs[0].made_by("Shape")
    return (
        shape is not None and not shape.inputs[0].is_input and isinstance(_may_pick_other_pixels(site), str)
    )


@hazard("ResizeNearestNeighbor", WRONG)
def nearest_by_corners(site: Site) -> Union[bool, str]:
    """TF-TRT ignores half_pixel_centers, and rounds down with align_corners, so it picks other pixels."""
    return not _is_in_a_pyramid(site) and _may_pick_other_pixels(site)


@hazard("ResizeNearestNeighbor", WRONG)
def nearest_in_a_pyramid(site: Site) -> Union[bool, str]:
    """TF-TRT ignores half_pixel_centers, so it picks other pixels where two feature maps do not divide."""
    return _is_in_a_pyramid(site) and "whether every image's sides are multiples of the network's stride"


nearest_in_a_pyramid.is_usually_harmless = True  # detectors pad their images to such sizes


@nearest_by_corners.repair(since=GATHERS_CONSTANT_INDICES_SINCE)
def nearest_by_gathers(site: Site) -> Replacement:
    """A nearest-neighbour resize between known sizes becomes a gather along each axis."""
    x, size = site.inputs[0], site.inputs[1].integers
    lengths = numbers(x.dims[1:3])
    attrs = {name: site.attrs.get(name, False) for name in ("align_corners", "half_pixel_centers")}

    def replacement(new: Writer) -> Value:
        y = x
        for axis, old, wanted in zip((1, 2), lengths, size):
            numbered = new.reshape(new.constant(range(old), "int32"), [1, old, 1, 1])
            picked: List[int] = new.numpy.ravel(
                new.op(site.type, numbered, [wanted, 1], **attrs).data
            ).tolist()
            y = new.take(y, axis, picked)
        return y

    return replacement


@nearest_by_corners.repair()
@nearest_in_a_pyramid.repair()
def nearest_at_twice_the_size(site: Site) -> Replacement:
    """A nearest-neighbour resize goes to twice its size, where every second corner is a pixel's centre."""
    x, size = site.inputs
    require(not site.attrs.get("align_corners"))

    def replacement(new: Writer) -> Value:
        doubled = new.op(site.type, x, new.op("Mul", size, 2))
        return new.cut(doubled, [WHOLE, _EVERY_SECOND, _EVERY_SECOND])

    return replacement
