"""What each TensorFlow op puts out, from its op registry kept as data (see tools/op_signatures.py)."""

from __future__ import annotations

import functools
import json
import pkgutil
from typing import Any, Collection, Dict, List, Mapping, NamedTuple, Optional

from tftrt_board.model.graph import Op
from tftrt_board.model.limits import MAX_OUTPUTS


class _Output(NamedTuple):
    name: str
    dtype: Optional[str]  # fixed, or the default of `dtype_attr`
    dtype_attr: Optional[str]
    count_attr: Optional[str]

    def dtypes(self, attrs: Mapping[str, Any]) -> List[Optional[str]]:
        dtype = attrs.get(self.dtype_attr, self.dtype) if self.dtype_attr else self.dtype
        if isinstance(dtype, list):
            return [each if isinstance(each, str) else None for each in dtype]
        count = attrs.get(self.count_attr, 1) if self.count_attr else 1
        outputs = min(count, MAX_OUTPUTS) if type(count) is int else 1
        return [dtype if isinstance(dtype, str) else None] * outputs


@functools.lru_cache(maxsize=None)
def _registry() -> Dict[str, List[_Output]]:
    table = json.loads(pkgutil.get_data(__package__, "op_signatures.json") or b"")
    return {op_type: [_Output(*output) for output in outputs] for op_type, outputs in table.items()}


def op_types() -> Collection[str]:
    """Those that have an output."""
    return _registry().keys()


def output_dtypes(op: Op) -> List[Optional[str]]:
    """The type of each output of an op. A custom op is taken to have one, of unknown type."""
    outputs = _registry().get(op.type)
    if outputs is None:
        return [None]
    if len(outputs) == 1:
        return outputs[0].dtypes(op.attrs)
    return [dtype for output in outputs for dtype in output.dtypes(op.attrs)]


def first_port(op_type: str, attrs: Mapping[str, Any], output_name: str) -> int:
    """The first port of a named output. Inside functions, edges give that name in place of a port."""
    port = 0
    for output in _registry().get(op_type, ()):
        if output.name == output_name:
            return port
        port += len(output.dtypes(attrs))
    return 0
