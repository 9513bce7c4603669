"""Which of a layer's sizes and values TensorRT does not know while it builds.

Two samples can agree by chance, so each open axis is followed through each layer.
"""

import numpy as np

from tests.dry_build.layers import axes_in

MOVERS = ("shuffle", "strided_slice", "gather", "concatenation")
MOST_SIZES = 64  # in a tensor that is used as a shape


def open_axes(layer, rank):
    kind, given = layer.kind, layer.given
    if kind in ("constant", "shape", "fill", "resize", "strided_slice"):
        return _computed_sizes(layer, rank)
    if kind in _BY_KIND:
        return _BY_KIND[kind](layer, rank)
    axes = list(given["x"].open)
    return [axes[0], False, *axes[2:]] if "maps" in given else axes


def unknown_elements(layer, result):
    """TensorRT folds arithmetic on shapes element by element, so part of a computed shape can be known."""
    inputs = layer.inputs()
    if layer.kind == "shape":
        return np.array(inputs[0].open, bool)
    if result.size > MOST_SIZES:
        return True
    steering = [each for name, each in layer.given.items() if name != "x" and hasattr(each, "unknown")]
    if layer.kind in MOVERS and not any(each.unknown.any() for each in steering):
        return layer.call(lambda name, each: each.unknown if name in ("x", "parts") else each.values[0])[0]
    if layer.kind in ("elementwise", "select"):
        return np.any(np.broadcast_arrays(*(each.unknown for each in inputs)), 0)
    return any(each.unknown.any() for each in inputs)


def _computed_sizes(layer, rank):
    size = layer.given.get("size")
    return [False] * rank if size is None or isinstance(size, list) else list(size.unknown)


def _shuffle(layer, rank):
    x, size = layer.given["x"], layer.given.get("size")
    order = list(layer.given.get("first", range(8))[: len(x.open)])
    axes = [x.open[axis] for axis in order]
    if size is not None:
        computed = _computed_sizes(layer, rank)
        sizes = [size, size] if isinstance(size, list) else size.values
        # The open sizes around a -1 cancel out, unless the samples show otherwise, or cannot show it.
        input_agrees = np.equal(*(each.shape for each in x.values))[order] & np.array(axes, bool)
        sizes_agree = np.equal(*sizes) & np.array(computed, bool)
        cannot_show = input_agrees.any() or sizes_agree.any()
        axes = [
            computed[axis] or (axes[axis] if length == 0 else length == -1 and cannot_show)
            for axis, length in enumerate(sizes[0])
        ]
    return [axes[axis] for axis in layer.given.get("second", range(8))[:rank]]


def _broadcast(layer, rank):
    return [-1 in sizes and max(sizes) <= 1 for sizes in zip(*(each.dims() for each in layer.inputs()))]


def _matmul(layer, rank):
    given = layer.given
    if len(given["x"].open) < len(given["y"].open):  # a vector, in implicit batch mode
        return [False] * rank
    rows, columns = given["x"].open[given["x_op"] - 2], given["y"].open[-1 - given["y_op"]]
    return [*_broadcast(layer, rank)[:-2], rows, columns]


def _concatenation(layer, rank):
    joined = layer.given.get("axis", max(rank - 3, 0))
    by_axis = zip(*(part.open for part in layer.inputs()))
    return [any(parts) if axis == joined else all(parts) for axis, parts in enumerate(by_axis)]


def _einsum(layer, rank):
    operands, result = layer.given["equation"].split("->")
    sizes = [size for each in layer.inputs() for size in each.dims()]
    known = {letter for letter, size in zip(operands.replace(",", ""), sizes) if size >= 0}
    return [letter not in known for letter in result]


def _gather(layer, rank):
    table, indices, axis = layer.given["x"].open, layer.given["indices"].open, layer.given["axis"]
    return [*table[:axis], *indices[layer.given.get("batch_axes", 0) :], *table[axis + 1 :]]


def _reduction(layer, rank):
    reduced, keeps_them = axes_in(layer.given["axes"]), layer.given.get("keep", True)
    axes = enumerate(layer.given["x"].open)
    return [is_open and axis not in reduced for axis, is_open in axes if keeps_them or axis not in reduced]


_BY_KIND = {
    "shuffle": _shuffle,
    "elementwise": _broadcast,
    "select": _broadcast,
    "matmul": _matmul,
    "concatenation": _concatenation,
    "einsum": _einsum,
    "gather": _gather,
    "reduce": _reduction,
    "top_k": _reduction,
    "fully_connected": lambda layer, rank: [*layer.given["x"].open[:-3], False, False, False],
}
