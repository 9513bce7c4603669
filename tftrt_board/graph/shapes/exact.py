"""Sizes that a model computes in ways that the shape rules do not follow: with floats, signs or tables.

The numbers behind such a size are worked out on demand, for an op whose shape would stay open. The
converter learns nothing from this.
"""

from __future__ import annotations

import contextlib
import math
from typing import Callable, Dict, List, Optional, Sequence, Set

from tftrt_board.graph.op_signatures import output_dtypes
from tftrt_board.graph.shapes.accessors import Undecided, at, exactly, known
from tftrt_board.graph.shapes.dims import Dim, Symbol, batch_power, certain_size, hidden, size_per_example
from tftrt_board.graph.shapes.folding import FOLDS, Entry, OpOutput, Small, fold
from tftrt_board.graph.shapes.tensor_info import MAX_VALUES, TensorInfo
from tftrt_board.model.graph import Constant, Graph, Op, Tensor

_MAX_DEPTH = 100
# An unknown batch is tried as 1 and as this number, which is one more than a prime. The two leave different
# remainders, so only what does not depend on the batch comes out the same.
_LARGE_BATCH = 1_000_004
_BATCH_POWERS = (0, 1, 2)

_FIRST, _SECOND, _LAST, _LATER, _EVERY = slice(1), slice(1, 2), slice(-1, None), slice(1, None), slice(None)
# The inputs whose values shape an op's output.
SIZE_INPUTS: Dict[str, slice] = {
    op_type: inputs
    for op_types, inputs in (
        ("Fill RandomStandardNormal RandomUniform Split TruncatedNormal", _FIRST),
        ("Conv2DBackpropInput Conv3DBackpropInputV2 DepthwiseConv2dNativeBackpropInput", _FIRST),
        ("All Any ArgMax ArgMin Max Mean Min Prod Sum", _SECOND),
        ("BroadcastTo ExpandDims MirrorPad OneHot Pad PadV2 Reshape Tile TopKV2 Transpose", _SECOND),
        ("ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor ScaleAndTranslate", _SECOND),
        ("IRFFT IRFFT2D IRFFT3D RFFT RFFT2D RFFT3D", _SECOND),
        ("ConcatV2 CropAndResize GatherV2 ScatterNd UnsortedSegmentSum", _LAST),
        ("BatchToSpaceND Slice SpaceToBatchND SplitV StridedSlice", _LATER),
        ("Range", _EVERY),
    )
    for op_type in op_types.split()
}

_InfoOf = Callable[[Tensor], TensorInfo]


class _Values:
    """The entries of small tensors, at one batch size."""

    def __init__(self, graph: Graph, info_of: _InfoOf, batch: int) -> None:
        self._ops = graph.ops
        self._info_of = info_of
        self._batch = batch
        self.found: Dict[Tensor, Optional[Small]] = {}
        self.met_the_batch = False

    def read_by(self, op: Op, tensor: Tensor, depth: int = 0) -> Optional[Small]:
        producer = self._ops.get(tensor.op)
        # A While's body is wired to the loop's first values, which later iterations do not share.
        if producer is None or producer.owner != op.owner or depth > _MAX_DEPTH:
            return None
        if tensor not in self.found:
            self.found[tensor] = None  # ends a cycle
            with contextlib.suppress(Undecided):
                self.found[tensor] = self._work_out(producer, tensor, depth)
        return self.found[tensor]

    def _work_out(self, op: Op, tensor: Tensor, depth: int) -> Small:
        info = self._info_of(tensor).best
        shape = tuple(known(certain_size(dim)) for dim in info.dims)
        count = math.prod(size or 1 for size in shape)
        if min(shape, default=0) < 0 or count > MAX_VALUES:
            raise Undecided
        entries = self._followed(op, info) or [None] * math.prod(shape)
        if None in entries and op.type in FOLDS:
            inputs = [known(self.read_by(op, each, depth + 1)) for each in op.inputs]
            return fold(OpOutput(op, inputs, tensor.port, shape), at(output_dtypes(op), tensor.port))
        return Small(shape, exactly(math.prod(shape), entries))

    def _followed(self, op: Op, info: TensorInfo) -> Sequence[Entry]:
        """The entries that a Const holds or the shape rules have found, with no arithmetic done here."""
        constant = op.attrs.get("value") if op.type == "Const" else None
        if isinstance(constant, Constant):
            return [value if math.isfinite(value) else None for value in constant.values or ()]
        return [self._entry(dim) for dim in info.values or ()]

    def _entry(self, dim: Dim) -> Entry:
        size, power = size_per_example(dim), batch_power(dim)
        if size is None or power not in _BATCH_POWERS:
            return None
        self.met_the_batch |= power > 0
        return int(size * self._batch**power)


class ExactSizes:
    def __init__(self, graph: Graph, info_of: _InfoOf) -> None:
        self._graph = graph
        self._one = _Values(graph, info_of, 1)
        self._many = _Values(graph, info_of, _LARGE_BATCH)
        self._untaken: Dict[Tensor, bool] = {}
        self._consulted: Set[str] = set()

    def forget(self) -> Set[str]:
        """Drop the cached values, after shapes have changed. Returns the ops whose values were ever read."""
        for found in (self._one.found, self._many.found, self._untaken):
            self._consulted.update(tensor.op for tensor in found)
            found.clear()
        return self._consulted

    def inputs_of(self, op: Op, inputs: Sequence[TensorInfo]) -> Optional[List[TensorInfo]]:
        """The op's inputs with their exact values, for a second try of its rule. None if none was found.

        They are copies, because a rule unifies the sizes of its inputs.
        """
        positions = range(len(inputs))[SIZE_INPUTS[op.type]]
        found = {
            position: self._integers(op, op.inputs[position])
            for position in positions
            if inputs[position].known_integers is None
        }
        if not any(found.values()):
            return None
        return [found.get(position) or _copy(info.best) for position, info in enumerate(inputs)]

    def _integers(self, op: Op, tensor: Tensor) -> Optional[TensorInfo]:
        one = self._one.read_by(op, tensor)
        many = self._many.read_by(op, tensor) if one and self._one.met_the_batch else one
        if one is None or many is None or (one.entries and all(entry is None for entry in one.entries)):
            return None
        return TensorInfo(one.shape, tuple(map(_as_dim, one.entries, many.entries)))

    def is_untaken(self, tensor: Tensor, depth: int = 0) -> bool:
        """Whether a tensor is in a branch that these sizes rule out."""
        op = self._graph.ops.get(tensor.op)
        if op is None or op.type == "Merge" or depth > _MAX_DEPTH:
            return False
        if op.type == "Switch":
            condition = self._integers(op, op.inputs[-1]) if op.inputs else None
            return condition is not None and condition.known_integers == (1 - tensor.port,)
        if tensor not in self._untaken:
            self._untaken[tensor] = False  # ends a cycle
            self._untaken[tensor] = any(self.is_untaken(each, depth + 1) for each in op.inputs)
        return self._untaken[tensor]


def _as_dim(for_one: Entry, for_many: Entry) -> Dim:
    if for_one is not None and for_one == int(for_one):
        for power in _BATCH_POWERS:
            if for_many == for_one * _LARGE_BATCH**power:
                return Symbol(int(for_one), power) if power else int(for_one)
    return Symbol()


def _copy(info: TensorInfo) -> TensorInfo:
    if info.shape is None:
        return TensorInfo()
    shape = tuple(hidden(dim) if (size := certain_size(dim)) is None else size for dim in info.shape)
    return TensorInfo(shape, info.known_integers)
