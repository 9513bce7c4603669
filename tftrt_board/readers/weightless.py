"""Reads a GraphDef from a file without its weights and serialized engines, keeping their sizes."""

from __future__ import annotations

import io
from typing import Any, BinaryIO, Callable, Dict, List, Mapping, Optional

from tensorboard.compat.proto.attr_value_pb2 import AttrValue

from tftrt_board.model import limits
from tftrt_board.model.attrs import ATTR_ENTRY, Attrs, bytes_attr
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import ENGINE_OP
from tftrt_board.model.graph_def import MESSAGES, GraphDef
from tftrt_board.model.messages import does_not_parse, parse
from tftrt_board.model.stored import (
    CALIBRATION_BYTES,
    ELIDED_BYTES,
    ENGINE_BYTES,
    ENGINE_OFFSET,
    serialized_engine_attr,
    stated_size,
)
from tftrt_board.readers import wire
from tftrt_board.readers.wire import Span

# Protobuf parses a message this small faster than Python can step through it.
_SMALL = 4096

_GRAPH_NODE, _GRAPH_LIBRARY, _GRAPH_DEBUG_INFO = 1, 2, 5
_LIBRARY_FUNCTION = 1
_FUNCTION_SIGNATURE, _FUNCTION_NODE = 1, 3
_SIGNATURE_NAME = 1
_NODE_ATTR = 5
_ENTRY_KEY, _ENTRY_VALUE = 1, 2
_ATTR_LIST, _ATTR_BYTES, _ATTR_TENSOR = 1, 2, 8
_TENSOR_DTYPE_AND_SHAPE = (1, 2)

_Rule = Callable[[Span], Optional[bytes]]


def read_graph_def(stream: BinaryIO, span: Span) -> GraphDef:
    if span.size > limits.MAX_MODEL_BYTES:
        raise InputError(f"the graph is over the limit of {limits.describe_limit(limits.MAX_MODEL_BYTES)}")
    return GraphDef(_Stripper(stream).graph(span), _name_of)


def serialized_engine_span(engine: Any) -> Optional[Span]:
    """Where in the file a TRTEngineOp's serialized engine was left."""
    attrs = Attrs(engine)
    start = stated_size(attrs, ENGINE_OFFSET)
    return Span(start, start + stated_size(attrs, ENGINE_BYTES)) if ENGINE_OFFSET in attrs else None


def small_serialized_engine(engine: Any) -> bytes:
    """A serialized engine that was too small to leave in the file."""
    return bytes_attr(engine, serialized_engine_attr(Attrs(engine)))


def _name_of(function: bytes) -> str:
    stream = io.BytesIO(function)
    try:
        name = wire.find(stream, Span(0, len(function)), _FUNCTION_SIGNATURE, _SIGNATURE_NAME)
        return function[name.start : name.end].decode() if name else ""
    except (InputError, UnicodeDecodeError) as error:
        raise does_not_parse("FunctionDef") from error


def _attr(**value: Any) -> bytes:
    return bytes(AttrValue(**value).SerializeToString())


def _add_attrs(node: Any, values: Mapping[str, bytes]) -> None:
    node.attr.extend(ATTR_ENTRY(key=key, value=value).SerializeToString() for key, value in values.items())


class _Stripper:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._bytes_kept = 0
        self._fields_seen = 0
        self._in_segment = False

    def graph(self, span: Span) -> bytes:
        rules: Mapping[int, _Rule] = {
            _GRAPH_NODE: self._node,
            _GRAPH_LIBRARY: lambda library: self._copy(library, {_LIBRARY_FUNCTION: self._function}),
            _GRAPH_DEBUG_INFO: lambda _: None,
        }
        return self._copy(span, rules)

    def _function(self, span: Span) -> bytes:
        return self._copy(span, {_FUNCTION_NODE: self._node})

    def _copy(self, message: Span, rules: Mapping[int, _Rule]) -> bytes:
        """The message, with each large field that has a rule replaced by the rule's result."""
        parts: List[bytes] = []
        copied_to = message.start
        for number, start, value, _ in wire.fields(self._stream, message):
            self._fields_seen += 1
            if self._fields_seen > limits.MAX_NODES:
                raise wire.too_many_nodes()
            if value.end - value.start > _SMALL and number in rules:
                parts.append(self._keep(Span(copied_to, start)))
                replacement = rules[number](value)
                if replacement is not None:
                    parts.append(wire.encode_sized(number, replacement))
                copied_to = value.end
        parts.append(self._keep(Span(copied_to, message.end)))
        return b"".join(parts)

    def _keep(self, span: Span) -> bytes:
        self._bytes_kept += span.size
        if self._bytes_kept > limits.MAX_STRUCTURE_BYTES:
            limit = limits.describe_limit(limits.MAX_STRUCTURE_BYTES)
            raise InputError(f"even without its weights the graph is over the limit of {limit}")
        return wire.read(self._stream, span)

    def _node(self, span: Span) -> bytes:
        large_attrs: List[Span] = []
        rest = self._copy(span, {_NODE_ATTR: large_attrs.append})
        if not large_attrs:
            return rest
        node = parse(MESSAGES["NodeDef"], rest)
        for entry in large_attrs:
            key, value = (wire.find(self._stream, entry, number) for number in (_ENTRY_KEY, _ENTRY_VALUE))
            if key and value:
                _add_attrs(node, self._stand_ins(node, self._keep(key).decode(errors="replace"), value))
        if (elided := span.size - node.ByteSize()) > 0:
            _add_attrs(node, {ELIDED_BYTES: _attr(i=elided)})
        return bytes(node.SerializeToString())

    def _stand_ins(self, node: Any, key: str, value: Span) -> Dict[str, bytes]:
        """The attributes that take the place of a large one."""
        field = next(wire.fields(self._stream, value), None)
        if field is None or field.number == _ATTR_LIST:
            return {key: self._keep(value)}
        if field.number == _ATTR_TENSOR:
            return {key: wire.encode_sized(_ATTR_TENSOR, self._tensor_header(field.value))}
        if field.number == _ATTR_BYTES and node.op == ENGINE_OP:
            return {key: _attr(s=b""), **self._of_engine_bytes(node, key, field.value)}
        return {key: _attr()}

    def _tensor_header(self, tensor: Span) -> bytes:
        end = tensor.start
        for field in wire.fields(self._stream, tensor):
            if field.number not in _TENSOR_DTYPE_AND_SHAPE:  # these two come first
                break
            end = field.value.end
        return self._keep(Span(tensor.start, end))

    def _of_engine_bytes(self, engine: Any, key: str, content: Span) -> Dict[str, bytes]:
        if key == serialized_engine_attr({**Attrs(engine), key: ""}):
            return {ENGINE_BYTES: _attr(i=content.size), ENGINE_OFFSET: _attr(i=content.start)}
        if key == "calibration_data":
            return {CALIBRATION_BYTES: _attr(i=content.size)}
        if key == "serialized_segment" and not self._in_segment:  # a GraphDef, in TensorFlow 1.10 to 1.14
            self._in_segment = True
            segment = self.graph(content)
            self._in_segment = False
            return {key: _attr(s=segment)}
        return {}
