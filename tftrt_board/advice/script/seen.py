"""The input shapes that a model is known to have had, from its engines' builds and log lines."""

from __future__ import annotations

from typing import Dict, Iterator, List, Sequence, Tuple

from tftrt_board.model.graph import Dims, Engine, Graph
from tftrt_board.model.log import Trigger
from tftrt_board.model.run import Run

_MOST_REQUESTS = 16  # each can cost a build


def seen_requests(run: Run, graph: Graph) -> List[Dict[str, Dims]]:
    """For each request that was seen, the shapes of the model's inputs by `Op.id`.

    An input's shape is known only if an engine reads that input directly.
    """
    requests: List[Dict[str, Dims]] = []
    for engine, shapes in _engine_requests(run, graph):
        request = {
            tensor.op: shape
            for tensor, shape in zip(engine.inputs, shapes)
            if tensor.op in graph.inputs and shape and min(shape) > 0
        }
        if request and request not in requests:
            requests.append(request)
        if len(requests) == _MOST_REQUESTS:
            break
    return requests


def _engine_requests(run: Run, graph: Graph) -> Iterator[Tuple[Engine, Sequence[Dims]]]:
    engines = {engine.short_name: engine for engine in graph.engines.values()}
    for event in run.log.runtime if run.log else ():
        if event.engine in engines and event.trigger is not Trigger.INVALID_SHAPES:
            yield engines[event.engine], event.input_shapes
    for engine in engines.values():
        for built in engine.built or ():
            yield engine, [shape or () for shape in built.input_shapes]
