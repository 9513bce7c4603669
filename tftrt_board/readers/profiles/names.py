"""What the names of profile events mean, in every format."""

import re
from typing import NamedTuple, Optional

MEMSET = "memset"

_OP = re.compile(r"([^:#\s]+):([A-Z_]\w*)(?:$|#|::|@@)")
# "MemcpyH2D" and "MEMCPYDtoH", but not CUDA's kernels, such as "memcpy32_post".
_TRANSFER = re.compile(r"M(?i:em(?:(set)|cpy(?:([hdp])(?:2|to)([hdp]))?))")
_ENDS = {"h": "host", "d": "device", "p": "peer"}
_ENGINE_SPANS = {
    "TRTEngineOp::ExecuteNativeSegment": "fallback",
    "TRTEngineOp::ExecuteCalibration": "calibration",
    "TRTEngineOp::BuildEngine": "build",
}


class OpName(NamedTuple):
    node: str
    type: str


class EngineSpan(NamedTuple):
    kind: str


def annotated_op(annotation: str) -> Optional[OpName]:
    """The outermost op of a GPU event's annotation, such as `a/_1:_Recv#from=a#::#edge_name=e#`."""
    match = _OP.match(annotation)
    return OpName(match[1], match[2]) if match else None


def host_activity(name: str) -> "OpName | EngineSpan | None":
    """None for all else that the host's threads record: the executor, iterators, kernel launches."""
    name = name.partition("#")[0]
    if name in _ENGINE_SPANS:
        return EngineSpan(_ENGINE_SPANS[name])
    return None if "::" in name else annotated_op(name)


def transfer_kind(name: str) -> Optional[str]:
    """A copy's direction, MEMSET, or None for a kernel."""
    match = _TRANSFER.match(name)
    if match is None:
        return None
    if match[1]:
        return MEMSET
    if match[2]:
        return f"{_ENDS[match[2].lower()]} to {_ENDS[match[3].lower()]}"
    return "other"
