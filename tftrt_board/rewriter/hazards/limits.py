"""What no tensor of an engine may be."""

from ..values import Site, Value
from ..writer import HIGHEST_RANK
from .arithmetic import BINARY
from .table import FAILS, hazard

_ENLARGING = (
    f"{BINARY} BatchMatMul BatchMatMulV2 ConcatV2 Conv2D Conv2DBackpropInput Conv3D Conv3DBackpropInputV2 "
    "DepthwiseConv2dNative Einsum Fill GatherV2 MatMul Pack Pad ResizeBilinear ResizeNearestNeighbor Tile"
)
_MOST_ELEMENTS = 2**31 - 1


def _output(site: Site) -> Value:
    assert site.output is not None
    return site.output


@hazard("ExpandDims Pack Reshape", FAILS, needs_engine=True)
def too_many_axes(site: Site) -> bool:
    """This op's output has more axes than the 8 that TensorRT allows."""
    implicit_axes = 0 if site.build.use_dynamic_shape else 1
    return _output(site).rank - implicit_axes > HIGHEST_RANK


@hazard(_ENLARGING, FAILS, needs_engine=True)
def too_many_elements(site: Site) -> bool:
    """This op's output has 2^31 elements or more, which is beyond TensorRT's limit."""
    return _output(site).least_elements > _MOST_ELEMENTS


@hazard("Identity Snapshot StopGradient", FAILS, needs_engine=True)
def constant_output(site: Site) -> bool:
    """This op hands a constant out of its engine, and TF-TRT takes only computed tensors as outputs."""
    return _output(site).leaves_engine and site.inputs[0].is_constant


@hazard("AvgPool MaxPool Pad", FAILS, needs_engine=True)
def int8_tensor(site: Site) -> bool:
    """TF-TRT cannot hand an int8 tensor to an engine, so it never runs this one."""
    return site.inputs[0].dtype == "int8"
