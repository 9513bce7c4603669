"""What a replacement is estimated to cost in an engine, and what its op costs outside of one.

It is a rule of thumb for a small server GPU, which has not been fitted to times measured in TensorRT.
docs/guides/fixing.md gives the figures.
"""

from typing import Dict, Iterator, List, NamedTuple, Sequence, Set

from .sizes import guessed, least_elements
from .values import INTEGERS, MAX_ENTRIES, Site, Value

_KERNEL_US = 5.0
NATIVE_OP_US = 50.0  # for TensorFlow to run one op beside an engine
_ENGINE_US = 50.0  # to launch one more engine
_BYTES_PER_US = 300e3
_FLOPS_PER_US = 4e6
_DENSE_FLOPS_PER_US = 30e6  # on Tensor Cores
_BYTES_IN_AN_ENGINE, _BYTES_OUTSIDE = 2, 4  # of an element
_BYTES_TO_CROSS = 12  # one pass changes an element's type, and one its layout
_OPEN_BATCH, _OPEN_LENGTH = 8, 64

_FREE = ("ExpandDims", "Reshape", "Shape", "Squeeze")
_READ_IN_PART = ("GatherV2", "Slice", "StridedSlice")
_MOVING = (*_READ_IN_PART, "ConcatV2", "DepthToSpace", "Pack", "Pad", "SpaceToDepth", "Tile", "Transpose")
_DENSE = ("BatchMatMulV2", "Conv2D", "Conv3D", "Conv2DBackpropInput", "Conv3DBackpropInputV2")
_POINTWISE = frozenset(
    """Abs AddV2 Cast ClipByValue Elu Equal Exp Fill FloorDiv Greater Less Log LogicalNot Maximum Minimum Mul
    Pow RealDiv Rsqrt SelectV2 Sqrt Square Sub""".split()  # noqa: SIM905
)


class Written(NamedTuple):
    site: Site
    outputs: Sequence[Value]


class Cost(NamedTuple):
    kernels: int
    microseconds: float


class Estimator:
    """Estimates for one op and its replacements, with the same guess for each open size."""

    def __init__(self, site: Site) -> None:
        self._guesses: Dict[int, int] = {}
        for x in site.inputs:
            self._elements(x)

    def in_an_engine(self, ops: Sequence[Written]) -> Cost:
        """TensorRT fuses a chain of pointwise ops into one kernel, and computes sizes on the host."""
        pointwise: Set[str] = set()
        kernels: List[Written] = []
        for op in ops:
            y = op.outputs[0]
            is_fused = op.site.type in _POINTWISE and any(x.name in pointwise for x in op.site.inputs)
            is_a_size = y.dtype in INTEGERS and self._elements(y) <= MAX_ENTRIES
            if op.site.type in _POINTWISE:
                pointwise.add(y.name)
            if not (is_fused or is_a_size or op.site.type in _FREE):
                kernels.append(op)
        return Cost(len(kernels), sum(self._microseconds(op, _BYTES_IN_AN_ENGINE) for op in kernels))

    def left_native(self, op: Written, replacement: Sequence[Written]) -> Cost:
        """The cost of the op itself, and of those before it that the replacement also stands for."""
        ops = [op, *_also_replaced(op.site, replacement)]
        return Cost(len(ops), sum(self._microseconds(each, _BYTES_OUTSIDE) for each in ops))

    def boundary(self, op: Written) -> float:
        """The microseconds that a native op adds by cutting an engine in two."""
        crossing = [x for x in (*op.site.inputs, *op.outputs) if not x.is_constant]
        traffic = sum(map(self._elements, crossing)) * _BYTES_TO_CROSS
        return NATIVE_OP_US + _ENGINE_US + len(crossing) * _KERNEL_US + traffic / _BYTES_PER_US

    def _microseconds(self, op: Written, element_bytes: int) -> float:
        site, written = op.site, sum(map(self._elements, op.outputs))
        read = written if site.type in _READ_IN_PART else sum(map(self._elements, site.inputs))
        rate = _DENSE_FLOPS_PER_US if site.type in _DENSE else _FLOPS_PER_US
        moving = (read + written) * element_bytes / _BYTES_PER_US
        return _KERNEL_US + moving + self._flops(site, read, written) / rate

    def _flops(self, site: Site, read: int, written: int) -> int:
        if site.type in _MOVING:
            return 0
        if "MatMul" in site.type:
            return 2 * written * least_elements((site.inputs[0].shape or ())[-1:])
        if "Conv" not in site.type:
            return max(read, written)
        kernel = site.inputs[1].shape or ()
        if "Backprop" in site.type:
            return 2 * self._elements(site.inputs[2]) * least_elements(kernel[:-1])
        return 2 * written * least_elements(kernel[:-1] if site.type in _DENSE else kernel[:2])

    def _elements(self, x: Value) -> int:
        dims = enumerate(x.shape or ())
        return least_elements(
            guessed(dim, self._guesses, _OPEN_LENGTH if axis else _OPEN_BATCH) for axis, dim in dims
        )


def _also_replaced(site: Site, replacement: Sequence[Written]) -> Iterator[Written]:
    read = {x.name for op in replacement for x in op.site.inputs if not x.is_constant}
    while read and read.isdisjoint(x.name for x in site.inputs):
        x = site.inputs[0]
        if x.origin is None:
            return
        site = x.origin
        yield Written(site, [x])
