"""Moving blocks of an image into the batch and back, where no one convolution stands for both moves."""

from ..sizes import least_elements
from ..values import FLOATS, Site, Value, numbers, require
from ..writer import HIGHEST_RANK, Writer
from .padding import pad
from .table import Replacement, rule


@rule("SpaceToBatchND", dtypes=FLOATS)
def space_to_batch(site: Site) -> Replacement:
    """SpaceToBatchND of a known size becomes a reshape and a transpose."""
    x, blocks, amounts = site.inputs[0], site.inputs[1].integers, site.inputs[2].integers
    count = len(blocks)
    require(x.rank + count <= HIGHEST_RANK and least_elements(numbers(x.dims[1:])))
    margins = list(zip(range(1, count + 1), amounts[::2], amounts[1::2]))
    lengths = [(x.length(axis) + before + after) // blocks[axis - 1] for axis, before, after in margins]
    rest = numbers(x.dims[count + 1 :])

    def replacement(new: Writer) -> Value:
        pairs = [size for pair in zip(lengths, blocks) for size in pair]
        y = new.reshape(pad(new, x, margins), [-1, *pairs, *rest])
        of_blocks, of_lengths = range(2, 2 * count + 1, 2), range(1, 2 * count, 2)
        y = new.op("Transpose", y, [*of_blocks, 0, *of_lengths, *range(2 * count + 1, y.rank)])
        return new.reshape(y, [-1, *lengths, *rest])

    return replacement


@rule("BatchToSpaceND", dtypes=FLOATS)
def batch_to_space(site: Site) -> Replacement:
    """BatchToSpaceND of a known size becomes a reshape and a transpose."""
    x, blocks, crops = site.inputs[0], site.inputs[1].integers, site.inputs[2].integers
    count, dims = len(blocks), numbers(x.dims[1:])
    require(x.rank + count <= HIGHEST_RANK and least_elements(dims))
    lengths = [length * block for length, block in zip(dims, blocks)]

    def replacement(new: Writer) -> Value:
        y = new.reshape(x, [*blocks, -1, *dims])
        pairs = [axis for index in range(count) for axis in (count + 1 + index, index)]
        y = new.op("Transpose", y, [count, *pairs, *range(2 * count + 1, y.rank)])
        y = new.reshape(y, [-1, *lengths, *dims[count:]])
        for axis, (length, before, after) in enumerate(zip(lengths, crops[::2], crops[1::2]), 1):
            y = new.part(y, axis, before, length - after) if before or after else y
        return y

    return replacement
