import math

import tensorflow as tf

from .draw import FLOATS, Input, Open, draws


def _blocks(draw):
    """The sides of a block, the margins of each axis, and how many blocks lie along it."""
    blocks = [draw.randint(2, 3) for _ in range(draw.randint(1, 3))]
    return (
        blocks,
        [[draw.randint(0, 1), draw.randint(0, 2)] for _ in blocks],
        [draw.randint(2, 3) for _ in blocks],
    )


@draws
def space_to_batch(draw):
    blocks, margins, counts = _blocks(draw)
    lengths = [block * count - sum(margin) for block, margin, count in zip(blocks, margins, counts)]
    x = Input([draw.dim(), *lengths, *[2] * draw.flip()], draw.choice(FLOATS))
    return lambda x: tf.space_to_batch(x, blocks, margins), x


@draws
def batch_to_space(draw):
    blocks, crops, counts = _blocks(draw)
    block_size = math.prod(blocks)
    batch = draw.choice([2 * block_size, Open(multiple=block_size)])
    x = Input([batch, *counts, *[2] * draw.flip()], draw.choice(FLOATS))
    return lambda x: tf.batch_to_space(x, blocks, crops), x
