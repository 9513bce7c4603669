"""Normalization by the statistics of the input itself."""

from typing import Sequence

from ..values import FLOATS, LARGEST_HALF, Site, Value, require
from ..writer import Writer
from .padding import pad
from .table import Replacement, rule

_SMALLEST_HALF = 2.0**-14  # FP16's smallest normal number. A GPU may take a smaller one for 0
# Below this, no form keeps a constant row from 0/0 in FP16.
_SMALLEST_EPSILON = 4 * _SMALLEST_HALF**3
_WIDEST_RADIUS = 8
_MOST_CHANNELS = 384  # with more, and one of two powers, TensorFlow keeps a running sum that spreads NaN


@rule("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", dtypes=FLOATS)
def layer_normalization(site: Site) -> Replacement:
    """A batch norm in training mode, which is how Keras computes LayerNormalization, becomes a mean, a
    variance and a scale, in a form that stays within FP16's range."""
    x, scale, offset = site.inputs[:3]
    epsilon = site.attrs.get("epsilon", 1e-4)
    require(site.attrs.get("is_training", True) and site.used_outputs <= {0})
    require(epsilon >= _SMALLEST_EPSILON)
    rank = x.rank
    channels = site.channel_axis(rank)
    # In a float16 model these two are float32, and only a constant can be cast for free.
    scale, offset = _unfilled(scale), _unfilled(offset)
    require(all(each.dtype == x.dtype or each.is_constant for each in (scale, offset)))

    def replacement(new: Writer) -> Value:
        y = _standardized(new, x, [axis for axis in range(rank) if axis != channels], epsilon)
        y = new.op("Mul", y, new.along(new.cast(scale, x.dtype), channels, rank))
        return new.op("AddV2", y, new.along(new.cast(offset, x.dtype), channels, rank))

    return replacement


def _unfilled(vector: Value) -> Value:
    """The number that a Fill repeats, or else the vector.

    Keras fills to a length that depends on the batch.
    """
    fill = vector.made_by("Fill")
    return fill.inputs[1] if fill else vector


def _standardized(new: Writer, x: Value, axes: Sequence[int], epsilon: float) -> Value:
    """(x - mean) / sqrt(variance + epsilon), with nothing on the way that FP16 cannot hold.

    Halving keeps the difference in range. Dividing by the largest difference keeps the squares at 1 or
    less. The sum under the root is then far from 0: either a square is 1, or epsilon's share is large.
    """
    halved = new.op("Mul", x, 0.5)
    centred = new.op("Sub", halved, new.op("Mean", halved, axes, keep_dims=True))
    root_of_epsilon = epsilon**0.5 / 2
    least_spread = max(root_of_epsilon, _SMALLEST_HALF)
    spread = new.op("Maximum", new.op("Max", new.op("Abs", centred), axes, keep_dims=True), least_spread)
    scaled = new.op("RealDiv", centred, spread)
    # The root of a tiny epsilon is itself too small for FP16, so it comes in two factors.
    epsilons_share = new.op("Square", new.op("RealDiv", least_spread, spread))
    if root_of_epsilon < least_spread:
        epsilons_share = new.op("Mul", epsilons_share, (root_of_epsilon / least_spread) ** 2)
    mean_square = new.op("Mean", new.op("Square", scaled), axes, keep_dims=True)
    return new.op("Mul", scaled, new.op("Rsqrt", new.op("AddV2", mean_square, epsilons_share)))


@rule("LRN", dtypes=FLOATS)
def local_response(site: Site) -> Replacement:
    """Local response normalization becomes sums of neighbouring channels, in a form that stays within FP16's
    range."""
    x, radius = site.inputs[0], site.attrs.get("depth_radius", 5)
    bias, alpha, beta = site.attrs.get("bias", 1.0), site.attrs.get("alpha", 1.0), site.attrs.get("beta", 0.5)
    channels = x.length(3)
    require(radius <= _WIDEST_RADIUS and 0 < alpha <= 1 and 0 < beta <= 1 and bias >= _SMALLEST_HALF)
    require(channels <= _MOST_CHANNELS or beta not in (0.5, 1))
    least_peak = (bias / alpha) ** 0.5
    require(min(alpha**0.5, 1 / least_peak) >= _SMALLEST_HALF)

    def replacement(new: Writer) -> Value:
        """x / (bias + alpha * sum of squares) ** beta, with each window divided by its peak first."""
        padded = pad(new, new.op("Abs", x), [(3, radius, radius)])
        window = [new.part(padded, 3, start, start + channels) for start in range(2 * radius + 1)]
        window.append(new.constant(least_peak, x.dtype))  # its square stands for the bias
        # A finite peak lets an infinite neighbour give 0, as it does in the op, and not NaN.
        peak = new.op("Minimum", new.chained("Maximum", window), LARGEST_HALF)
        squares = [new.op("Square", new.op("RealDiv", each, peak)) for each in window]
        root = new.op("Sqrt", new.chained("AddV2", squares))
        # Half the power at a time, since the whole can be too small for FP16.
        by_peak = new.op("Pow", new.op("Mul", peak, alpha**0.5), -beta)
        factor = new.op("Mul", by_peak, new.op("Pow", root, -beta))
        y = new.op("Mul", new.op("Mul", x, factor), factor)
        return new.op("AddV2", y, _nan_from_other_windows(new, x, radius))

    return replacement


def _nan_from_other_windows(new: Writer, x: Value, radius: int) -> Value:
    """NaN in each channel that has NaN or an infinity outside its window, and otherwise 0.

    TensorFlow's kernel sums the windows by a product with a band matrix, which has that effect.
    """
    places = new.numpy.arange(x.length(3))
    band = new.constant(abs(places[:, None] - places) <= radius, x.dtype)
    return new.op("Minimum", new.op("BatchMatMulV2", new.op("Abs", x), band), 0)
