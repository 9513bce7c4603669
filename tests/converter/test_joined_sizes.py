"""Made-up graphs that concatenate sizes, as tf.tensordot and tf.repeat do.

The verdicts are TensorFlow 2.13's, on the accuracy benchmark's `radiance_field` and `empty_parts` models.
"""

import pytest

from tests.analyses import codes
from tests.graph_builder import Builder
from tftrt_board.model.settings import Change


def gathered(made, shape):
    return made.add("GatherV2", shape, made.ints([0, 1]), made.ints(0))


def sliced(made, shape):
    return made.add("StridedSlice", shape, made.ints([0]), made.ints([2]), made.ints([1]))


def packed(made, shape):
    bounds = made.ints([0]), made.ints([1]), made.ints([1])
    return made.add("Pack", made.add("StridedSlice", shape, *bounds, shrink_axis_mask=1), made.ints(8))


@pytest.mark.parametrize("last_size", [16, -1])
@pytest.mark.parametrize("leading_sizes", [gathered, sliced, packed])
def test_gathered_sizes_hide_the_constant_joined_to_them_from_the_converter_only(leading_sizes, last_size):
    made = Builder()
    x = made.input(-1, 8, 16)
    leading = leading_sizes(made, made.add("Shape", x))
    reshaped = made.add("Reshape", x, made.add("ConcatV2", leading, made.ints([last_size]), made.ints(0)))
    biased = made.add("AddV2", reshaped, made.weights(16))
    made.add("Identity", biased)
    analysis = made.analysis()
    assert analysis.specs[reshaped][0].shape == (-1, 8, 16)
    is_refused = leading_sizes is gathered or last_size == -1
    assert codes(analysis)[biased] == ("needs_dynamic_shape" if is_refused else "segment_too_small")


@pytest.mark.parametrize("position", [0, 1])
@pytest.mark.parametrize(("rows", "code"), [(0, "unsupported_use"), (2, "needs_dynamic_shape")])
def test_no_batch_mode_joins_an_empty_constant(position, rows, code):
    made = Builder()
    parts = [made.input(-1, 4), made.input(-1, 4)]
    parts.insert(position, made.weights(rows, 4))
    joined = made.add("ConcatV2", *parts, made.ints(0))
    made.add("Identity", joined)
    analysis = made.analysis()
    assert codes(analysis)[joined] == code
    prediction = analysis.predict(Change(use_dynamic_shape=True, minimum_segment_size=1))
    assert prediction.ops_in_engines == (rows > 0)
