"""Inputs to compare two models on: the user's examples, or seeded random ones that the model accepts."""

import itertools
from typing import Any, Callable, Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence, Tuple

import numpy as np
import tensorflow as tf

from .rewriting import Rewritten
from .values import Site, Unproven, Value

Arrays = Dict[str, Any]  # by key
Shapes = Dict[str, Tuple[int, ...]]

_WANTED = 3
# Each triple has a batch size, and two sizes that the other open axes take in turn.
# The later triples are for models that refuse the earlier ones.
_SIZES = (
    *((2, 32, 64), (1, 37, 45), (3, 64, 32), (1, 96, 128), (2, 7, 5), (1, 16, 16), (1, 1, 1), (1, 3, 3)),
    *((1, 224, 224), (1, 256, 256), (1, 512, 512), (4, 32, 32), (8, 8, 8), (1, 4000, 1), (1, 16000, 1)),
)
_MOST_ELEMENTS = 20_000_000  # in one input whose sizes are ours to choose
_KEEP_IDS = ("Cast", "Reshape", "ExpandDims", "Squeeze", "Transpose", "StridedSlice", "Slice")
_WORDS = (b"a", b"the", b"0", b"1", b"2")


class CannotRun(Exception):
    """The model itself refuses the inputs."""


class Sample(NamedTuple):
    inputs: Arrays
    outputs: Arrays  # of the model as it was


def run(function: Callable[..., Any], inputs: Arrays) -> Arrays:
    outputs = function(**{key: tf.constant(array) for key, array in inputs.items()})
    return {key: np.asarray(tensor.numpy()) for key, tensor in outputs.items()}


def first_line(error: Exception) -> str:
    """The line of an error that gives its cause. TensorFlow puts a stack trace before that line."""
    lines = [line.strip() for line in str(error).splitlines()]
    node = max((index for index, line in enumerate(lines) if line.startswith("Node: ")), default=-1)
    return next(filter(None, lines[node + 1 :]), type(error).__name__)


def from_examples(
    function: Any, specs: Mapping[str, Any], feeds: Sequence[Mapping[str, Any]]
) -> List[Sample]:
    samples = []
    for feed in feeds:
        with np.load(feed["file"], allow_pickle=False) as arrays:
            inputs = {
                key: arrays[feed["arrays"][key]].astype(spec.dtype.as_numpy_dtype)
                for key, spec in specs.items()
            }
        try:
            samples.append(Sample(inputs, run(function, inputs)))
        except tf.errors.OpError as error:
            raise CannotRun(f"it fails on {feed['file']}: {first_line(error)}") from error
    return samples


def at_random(function: Any, specs: Mapping[str, Any], rewritten: Rewritten) -> List[Sample]:
    for key, spec in specs.items():
        if spec.shape.rank is None:
            raise CannotRun(f"it does not declare the rank of its input {key}")
    bounds, generator = _id_bounds(rewritten), np.random.RandomState(0)
    samples: List[Sample] = []
    refusals = []
    for shapes in _candidate_shapes(specs):
        for is_positive in (False, True):
            inputs = {
                key: _values(generator, spec.dtype, shapes[key], bounds.get(key), is_positive)
                for key, spec in specs.items()
            }
            try:
                samples.append(Sample(inputs, _valid_outputs(function, inputs)))
                break
            except (tf.errors.OpError, CannotRun) as error:
                refusals.append(first_line(error))
        if len(samples) == _WANTED:
            break
    if not samples:
        raise CannotRun(f"it fails on every random input that was tried: {refusals[0]}")
    return samples


def _valid_outputs(function: Any, inputs: Arrays) -> Arrays:
    outputs = run(function, inputs)
    if any(array.dtype.kind == "f" and np.isnan(array).any() for array in outputs.values()):
        raise CannotRun("its outputs hold NaN")
    return outputs


def _candidate_shapes(specs: Mapping[str, Any]) -> Iterator[Shapes]:
    """Input shapes to try, all different. At the end the first repeats, so that there are enough samples."""
    seen: List[Shapes] = []
    declared = {key: spec.shape.as_list() for key, spec in specs.items()}
    for (batch, *others), variant in itertools.product(_SIZES, (declared, _agreeing(declared))):
        shapes = {key: _filled_in(dims, batch, others) for key, dims in variant.items()}
        is_small = all(np.prod(shape, dtype=float) <= _MOST_ELEMENTS for shape in shapes.values())
        if shapes not in seen and (is_small or not seen):
            seen.append(shapes)
            yield shapes
    yield from seen[:1] * (_WANTED - 1)


def _agreeing(declared: Mapping[str, Sequence[Optional[int]]]) -> Dict[str, List[Optional[int]]]:
    """The shapes with each open size set to what another input has on that axis, as a mask fits its ids."""
    fixed = {axis: dim for dims in declared.values() for axis, dim in enumerate(dims) if dim}
    return {key: [dim or fixed.get(axis) for axis, dim in enumerate(dims)] for key, dims in declared.items()}


def _filled_in(dims: Sequence[Optional[int]], batch: int, others: Sequence[int]) -> Tuple[int, ...]:
    sizes = itertools.cycle(others)
    return tuple(dim if dim is not None else next(sizes) if axis else batch for axis, dim in enumerate(dims))


def _values(
    generator: Any, dtype: Any, shape: Tuple[int, ...], bound: Optional[int], is_positive: bool
) -> Any:
    """A random array. `is_positive` is for a model that takes a root, or reads an integer as a size."""
    if dtype == tf.string:
        values = generator.choice(_WORDS, shape)
    elif bound:
        values = generator.randint(min(bound, 2) if is_positive else bound, size=shape)
    elif dtype == tf.uint8:
        values = generator.randint(256, size=shape)
    elif dtype.is_integer:
        values = generator.randint(1, 4, size=shape) if is_positive else _mask(generator, shape)
    elif dtype.is_bool:
        values = _mask(generator, shape)
    else:
        values = generator.uniform(0.01, 1, shape) if is_positive else generator.normal(size=shape)
    return np.asarray(values).astype(dtype.as_numpy_dtype)


def _mask(generator: Any, shape: Tuple[int, ...]) -> Any:
    """Each row is some ones and then zeros, as padding leaves it."""
    if not shape:
        return generator.randint(2)
    lengths = generator.randint(shape[-1] // 2 + 1, shape[-1] + 2, size=(*shape[:-1], 1))
    return np.arange(shape[-1]) < lengths


def _id_bounds(rewritten: Rewritten) -> Dict[str, int]:
    """For each input whose values index tables, the length of the shortest such table."""
    keys = {name: key for key, name in rewritten.program.inputs.items()}
    bounds: Dict[str, int] = {}
    for site in rewritten.lookups:
        try:
            ids, length = _looked_up(site)
        except Unproven:
            continue
        while ids.origin and ids.origin.type in _KEEP_IDS:
            ids = ids.origin.inputs[0]
        if ids.name in keys:
            bounds[keys[ids.name]] = min(length, bounds.get(keys[ids.name], length))
    return bounds


def _looked_up(site: Site) -> Tuple[Value, int]:
    if site.type == "OneHot":
        return site.inputs[0], site.inputs[1].integer
    return site.inputs[1], site.inputs[0].length(site.inputs[2].integer)
