"""Shapes and types for every tensor, worked out from the inputs, since most files record few."""

from __future__ import annotations

import itertools
from typing import Dict, Iterator, List, Mapping, Optional, Sequence

from tftrt_board.graph.op_signatures import output_dtypes
from tftrt_board.graph.shapes.dims import certain_size
from tftrt_board.graph.shapes.propagate import OutputInfos, Propagation, info_of
from tftrt_board.graph.shapes.tensor_info import UNKNOWN, TensorInfo
from tftrt_board.model.graph import UNKNOWN_DIM, Dims, Graph, Tensor, TensorSpec
from tftrt_board.model.memo import memoized_property


class Shapes(Mapping[str, Sequence[TensorSpec]]):
    """A graph's `Specs`, and the symbolic dimensions behind them. They are worked out on first use."""

    def __init__(self, graph: Graph, input_shapes: Mapping[str, Dims]) -> None:
        self.graph = graph
        self._input_shapes = input_shapes
        self._dtypes: Dict[str, List[Optional[str]]] = {}

    @memoized_property
    def _infos(self) -> OutputInfos:
        return Propagation(self.graph, self._input_shapes).run()

    @memoized_property
    def as_converted(self) -> Shapes:
        """The shapes without the user's input shapes, which the converter never saw."""
        return Shapes(self.graph, {}) if self._input_shapes else self

    def info(self, tensor: Tensor) -> TensorInfo:
        return info_of(self._infos, tensor)

    def dtype(self, tensor: Tensor) -> Optional[str]:
        dtypes = self._dtypes_of(tensor.op)
        return dtypes[tensor.port] if tensor.port < len(dtypes) else None

    def _dtypes_of(self, op_id: str) -> List[Optional[str]]:
        dtypes = self._dtypes.get(op_id)
        if dtypes is None:
            dtypes = self._dtypes[op_id] = output_dtypes(self.graph.ops[op_id])
        return dtypes

    def __getitem__(self, op_id: str) -> List[TensorSpec]:
        outputs = itertools.zip_longest(self._dtypes_of(op_id), self._infos[op_id])
        return [TensorSpec(dtype, _plain((info or UNKNOWN).best)) for dtype, info in outputs]

    def __contains__(self, op_id: object) -> bool:
        return op_id in self.graph.ops

    def __iter__(self) -> Iterator[str]:
        return iter(self.graph.ops)

    def __len__(self) -> int:
        return len(self.graph.ops)


def _plain(info: TensorInfo) -> Optional[Dims]:
    if info.shape is None:
        return None
    return tuple(UNKNOWN_DIM if size is None or size < 0 else size for size in map(certain_size, info.shape))


def infer_specs(graph: Graph, input_shapes: Optional[Mapping[str, Dims]] = None) -> Shapes:
    """The shapes of a graph. `input_shapes`, by `Op.id`, replace what the inputs declare."""
    return Shapes(graph, input_shapes or {})
