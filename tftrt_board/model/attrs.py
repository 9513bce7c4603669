"""A node's attributes as plain values, decoded when asked for, since most never are."""

from __future__ import annotations

import math
import struct
from typing import Any, Iterator, Mapping, Optional, Tuple

from tensorboard.compat.proto import types_pb2

from tftrt_board.model.graph import Constant, Dims, TensorSpec
from tftrt_board.model.stored import ELIDED_PREFIX

_PYTHON_NAMES = {"float": "float32", "double": "float64", "half": "float16"}
_PROTO_NAMES = {number: name[3:].lower().replace("_ref", "") for name, number in types_pb2.DataType.items()}
_DTYPES = {number: _PYTHON_NAMES.get(name, name) for number, name in _PROTO_NAMES.items()}

# dtype: (struct code, TensorProto field, most elements that are structure rather than weights)
_READABLE = {
    "int32": ("i", "int_val", 64),
    "int64": ("q", "int64_val", 32),
    "bool": ("?", "bool_val", 1),
    "float32": ("f", "float_val", 1),
    "float64": ("d", "double_val", 1),
}


def dtype_name(number: int) -> str:
    return _DTYPES.get(number) or f"dtype{number}"


def dims(shape: Any) -> Optional[Dims]:
    return None if shape.unknown_rank else tuple([max(dim.size, -1) for dim in shape.dim])


def is_weight(tensor: Any) -> bool:
    readable = _READABLE.get(dtype_name(tensor.dtype))
    return readable is None or not 0 <= math.prod(dims(tensor.tensor_shape) or ()) <= readable[2]


def _values(tensor: Any, dtype: str, count: int) -> Optional[Tuple[Any, ...]]:
    code, field, most = _READABLE.get(dtype, ("", "", -1))
    if not 0 <= count <= most:
        return None
    content = tensor.tensor_content
    if content:
        layout = f"<{count}{code}"
        return struct.unpack(layout, content) if struct.calcsize(layout) == len(content) else None
    # TensorFlow leaves out trailing repeats, and stores nothing at all for zeros.
    listed = getattr(tensor, field)[:count] or [0]
    return tuple(listed + listed[-1:] * (count - len(listed)))[:count]


def _constant(tensor: Any) -> Constant:
    dtype, shape = dtype_name(tensor.dtype), dims(tensor.tensor_shape) or ()
    return Constant(dtype, shape, _values(tensor, dtype, math.prod(shape)))


_DECODERS: Mapping[str, Any] = {
    "s": lambda raw: raw.decode(errors="replace"),
    "i": int,
    "f": float,
    "b": bool,
    "type": dtype_name,
    "shape": lambda shape: TensorSpec(None, dims(shape)),
    "tensor": _constant,
    "func": lambda function: function.name,
    "placeholder": str,
    "list": lambda lists: [
        _DECODERS[field.name](item) for field, items in lists.ListFields() for item in items
    ],
}


class Attrs(Mapping[str, Any]):
    __slots__ = ("_node",)

    def __init__(self, node: Any) -> None:
        self._node = node

    def get(self, key: str, default: Any = None) -> Any:
        attrs = self._node.attr
        if key not in attrs:  # indexing a protobuf map would add the key
            return default
        value = attrs[key]
        kind = value.WhichOneof("value")
        return _DECODERS[kind](getattr(value, kind)) if kind else default

    def __getitem__(self, key: str) -> Any:
        if key not in self:
            raise KeyError(key)
        return self.get(key)

    def __contains__(self, key: object) -> bool:
        return key in self._node.attr

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(key for key in self._node.attr if not key.startswith(ELIDED_PREFIX)))

    def __len__(self) -> int:
        return sum(1 for _ in self)
