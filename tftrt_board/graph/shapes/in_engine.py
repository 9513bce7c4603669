"""What TensorRT knows of the tensors in one engine while it builds.

Of a tensor that enters the engine it gets only the shape that Grappler knew, and no values. From there it
follows all arithmetic on sizes, as our closer look does.
"""

from __future__ import annotations

from typing import Callable, Dict, Optional, Sequence, Tuple

from tftrt_board.graph.shapes import Shapes
from tftrt_board.graph.shapes.dims import Dim, Shape, Symbol, batch_power, certain_size, settle
from tftrt_board.graph.shapes.propagate import apply_rule
from tftrt_board.graph.shapes.tensor_info import RULES, TensorInfo
from tftrt_board.model.graph import Op, Tensor

_Sizes = Optional[Tuple[Optional[int], ...]]


class EngineShapes:
    def __init__(self, shapes: Shapes, ops: Sequence[Op], is_constant: Callable[[Tensor], bool]) -> None:
        """`ops` are the engine's, in flow order."""
        self._shapes = shapes
        self._less_known: Dict[Tensor, TensorInfo] = {}  # in most engines, none
        self._unknowns: Dict[Dim, Symbol] = {}
        inside = {op.id for op in ops}
        for op in ops:
            for tensor in op.inputs:
                if tensor.op not in inside and not is_constant(tensor):
                    self._note(tensor, self._entering(shapes.info(tensor)))
            if op.type in RULES and not self._less_known.keys().isdisjoint(op.inputs):
                self._work_out_again(op)

    def info(self, tensor: Tensor) -> TensorInfo:
        return self._less_known.get(tensor) or self._shapes.info(tensor).best

    def _entering(self, info: TensorInfo) -> TensorInfo:
        return TensorInfo(info.shape and tuple(map(self._as_declared, info.shape)))

    def _as_declared(self, dim: Dim) -> Dim:
        settled = settle(dim)
        if isinstance(settled, int) or certain_size(settled) is None:
            return settled
        return self._unknowns.setdefault(settled, Symbol())

    def _work_out_again(self, op: Op) -> None:
        inputs = [self._copied(self.info(tensor)) for tensor in op.inputs]
        outputs = [info.best for info in apply_rule(RULES[op.type], op, inputs)]
        if op.type == "Reshape" and outputs and op.inputs[-1] in self._less_known:
            outputs = [_only_as_told(outputs[0], inputs[-1])]
        for port, info in enumerate(outputs):
            self._note(Tensor(op.id, port), info)

    def _copied(self, info: TensorInfo) -> TensorInfo:
        """The rules unify the symbols that they get, which must not reach the graph's own."""

        def copied(dims: Optional[Shape]) -> Optional[Shape]:
            return dims and tuple(map(self._own, dims))

        return TensorInfo(copied(info.shape), copied(info.values))

    def _own(self, dim: Dim) -> Dim:
        size, settled = certain_size(dim), settle(dim)
        if size is not None or isinstance(settled, int):
            return settled if size is None else size
        if settled not in self._unknowns:
            copy = Symbol(settled.size, batch_power(settled))
            self._unknowns.update({settled: copy, copy: copy})
        return self._unknowns[settled]

    def _note(self, tensor: Tensor, info: TensorInfo) -> None:
        best = self._shapes.info(tensor).best
        is_the_same = (_sizes(info.shape), _sizes(info.values)) == (_sizes(best.shape), _sizes(best.values))
        # The graph's own shapes can know what a size gives, from a file's notes, without knowing the size.
        may_be_a_size = self._shapes.dtype(tensor) == "int32"
        if info.shape is not None and (may_be_a_size or not is_the_same):
            self._less_known[tensor] = info


def _only_as_told(reshaped: TensorInfo, target: TensorInfo) -> TensorInfo:
    """Unlike Grappler, TensorRT does not work out an unknown size from the number of elements."""
    if reshaped.shape is None:
        return reshaped
    told = _sizes(target.values) or [None] * len(reshaped.shape)
    dims = (
        Symbol() if size is None and certain_size(dim) is not None else dim
        for dim, size in zip(reshaped.shape, told)
    )
    return TensorInfo(tuple(dims), reshaped.values)


def _sizes(dims: Optional[Shape]) -> _Sizes:
    return None if dims is None else tuple(map(certain_size, dims))
