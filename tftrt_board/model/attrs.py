"""A node's attributes as plain values."""

from __future__ import annotations

import functools
import math
import struct
from typing import Any, Iterator, Mapping, Optional, Tuple

from tensorboard.compat.proto import attr_value_pb2, types_pb2

from tftrt_board.model.graph import Constant, Dims, TensorSpec
from tftrt_board.model.messages import declare, parse

ELIDED_PREFIX = "_tftrt_board_"  # starts our own attributes, which stand in for dropped data
ATTR_ENTRY = declare("attrs", {"AttrEntry": [(1, "key", "string"), (2, "value", "bytes")]})["AttrEntry"]

_LONGEST_SHARED = 256  # bytes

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


def _decode(serialized: bytes) -> Tuple[str, Any]:
    entry = parse(ATTR_ENTRY, serialized)
    value = parse(attr_value_pb2.AttrValue, entry.value)
    kind = value.WhichOneof("value")
    return entry.key, _DECODERS[kind](getattr(value, kind)) if kind else None


# Thousands of nodes have a few hundred different attributes between them.
_decode_once = functools.lru_cache(maxsize=8192)(_decode)


def _decode_all(entries: Tuple[bytes, ...]) -> Mapping[str, Any]:
    return dict([_decode_once(each) if len(each) <= _LONGEST_SHARED else _decode(each) for each in entries])


_decode_all_once = functools.lru_cache(maxsize=8192)(_decode_all)


class Attrs(Mapping[str, Any]):
    """A node's decoded attributes. Nodes share the values, so a list among them must never be changed."""

    __slots__ = ("_values",)

    def __init__(self, owner: Any) -> None:
        """`owner` is a message of `graph_def.MESSAGES`, whose `attr` is a list of bytes."""
        entries = tuple(owner.attr[:])
        is_short = sum(map(len, entries)) <= _LONGEST_SHARED
        self._values = _decode_all_once(entries) if is_short else _decode_all(entries)

    def get(self, key: str, default: Any = None) -> Any:
        value = self._values.get(key)
        return default if value is None else value

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __contains__(self, key: object) -> bool:
        return key in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(key for key in self._values if not key.startswith(ELIDED_PREFIX)))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def bytes_attr(node: Any, key: Optional[str]) -> bytes:
    """The raw bytes of a string attribute, such as a serialized engine. Empty if the node lacks it."""
    values = {entry.key: entry.value for entry in (parse(ATTR_ENTRY, each) for each in node.attr)}
    return bytes(parse(attr_value_pb2.AttrValue, values.get(key, b"")).s)
