"""Shapes and types for every tensor, worked out from the inputs, since most files record few."""

from __future__ import annotations

import itertools
from functools import cached_property
from typing import Any, Dict, Iterator, List, Mapping, Optional, Sequence

from tftrt_board.analysis.op_signatures import output_dtypes
from tftrt_board.analysis.shapes.dims import certain_size
from tftrt_board.analysis.shapes.facts import UNKNOWN, Fact
from tftrt_board.analysis.shapes.propagate import Facts, Propagation, fact_of
from tftrt_board.model.graph import UNKNOWN_DIM, Dims, Graph, Specs, Tensor, TensorSpec


class Shapes(Mapping[str, Sequence[TensorSpec]]):
    """`Specs`, with the symbolic dimensions behind them. Nothing is worked out until it is asked for."""

    def __init__(self, graph: Graph, input_shapes: Mapping[str, Dims]) -> None:
        self.graph = graph
        self._input_shapes = input_shapes
        self._dtypes: Dict[str, List[Optional[str]]] = {}
        self.memo: Dict[str, Any] = {}  # for analyses that rest on these shapes

    @cached_property
    def _facts(self) -> Facts:
        return Propagation(self.graph, self._input_shapes).run()

    @cached_property
    def as_converted(self) -> Shapes:
        """The same without the user's input shapes, which the converter never saw."""
        return Shapes(self.graph, {}) if self._input_shapes else self

    def fact(self, tensor: Tensor) -> Fact:
        return fact_of(self._facts, tensor)

    def dtype(self, tensor: Tensor) -> Optional[str]:
        dtypes = self._dtypes_of(tensor.op)
        return dtypes[tensor.port] if tensor.port < len(dtypes) else None

    def _dtypes_of(self, op_id: str) -> List[Optional[str]]:
        dtypes = self._dtypes.get(op_id)
        if dtypes is None:
            dtypes = self._dtypes[op_id] = output_dtypes(self.graph.ops[op_id])
        return dtypes

    def __getitem__(self, op_id: str) -> List[TensorSpec]:
        outputs = itertools.zip_longest(self._dtypes_of(op_id), self._facts[op_id])
        return [TensorSpec(dtype, _plain((fact or UNKNOWN).best)) for dtype, fact in outputs]

    def __contains__(self, op_id: object) -> bool:
        return op_id in self.graph.ops

    def __iter__(self) -> Iterator[str]:
        return iter(self.graph.ops)

    def __len__(self) -> int:
        return len(self.graph.ops)


def _plain(fact: Fact) -> Optional[Dims]:
    if fact.shape is None:
        return None
    return tuple(UNKNOWN_DIM if size is None or size < 0 else size for size in map(certain_size, fact.shape))


def infer_specs(graph: Graph, input_shapes: Optional[Mapping[str, Dims]] = None) -> Shapes:
    """`input_shapes` are the user's, by `Op.id`. They replace what the inputs declare."""
    return Shapes(graph, input_shapes or {})


def shapes_behind(specs: Specs, graph: Graph) -> Shapes:
    return specs if isinstance(specs, Shapes) and specs.graph is graph else infer_specs(graph)
