"""The shapes that a script starts with. The user is asked to edit them, so a guess need only run."""

from __future__ import annotations

from typing import Dict, List, Optional

from tftrt_board.analysis.script.target import Input, Target
from tftrt_board.model.graph import UNKNOWN_DIM
from tftrt_board.model.settings import Settings

Shapes = Dict[str, Optional[List[int]]]  # by input; None where even the rank is unknown

_BATCH = 8
_IMAGE_SIDE = 256  # a network can halve it many times
_CHANNELS = 3
_SAMPLES = 16_000  # a second of speech
_LENGTH = 32


def served_shapes(target: Target, settings: Settings) -> List[Shapes]:
    """In dynamic-shape mode the smallest and the largest. Otherwise an engine serves smaller batches too."""
    batch = _given_batch(target) or settings.max_batch_size or max(target.served_batch, _BATCH)
    largest = {each.name: _filled(each, batch) for each in target.inputs}
    if not settings.use_dynamic_shape:
        return [largest]
    smallest = {each.name: _with_batch_of_one(each, largest[each.name]) for each in target.inputs}
    return [largest] if smallest == largest else [smallest, largest]


def has_open_sizes(target: Target) -> bool:
    return any(each.spec.shape is None or UNKNOWN_DIM in each.spec.shape for each in target.inputs)


def _given_batch(target: Target) -> Optional[int]:
    """One that the user gave for an input holds for the others too."""
    given = (each.given_shape[0] for each in target.inputs if each.given_shape and _has_open_batch(each))
    return next((size for size in given if size != UNKNOWN_DIM), None)


def _has_open_batch(model_input: Input) -> bool:
    declared = model_input.spec.shape
    return declared is None or declared[:1] == (UNKNOWN_DIM,)


def _filled(model_input: Input, batch: int) -> Optional[List[int]]:
    shape = model_input.given_shape or model_input.spec.shape
    if shape is None:
        return None
    return [
        _guess(model_input, len(shape), axis, batch) if size == UNKNOWN_DIM else size
        for axis, size in enumerate(shape)
    ]


def _guess(model_input: Input, rank: int, axis: int, batch: int) -> int:
    if axis == 0:
        return batch
    if rank == 4:
        return _CHANNELS if axis == 3 and model_input.spec.shape == (UNKNOWN_DIM,) * 4 else _IMAGE_SIDE
    is_waveform = rank == 2 and (model_input.spec.dtype or "").startswith("float")
    return _SAMPLES if is_waveform else _LENGTH


def _with_batch_of_one(model_input: Input, shape: Optional[List[int]]) -> Optional[List[int]]:
    return [1, *shape[1:]] if shape and _has_open_batch(model_input) else shape
