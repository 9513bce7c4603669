"""Reads a GraphDef from a file without its weights and engine plans, keeping their sizes."""

from __future__ import annotations

from typing import Any, BinaryIO, Callable, List, Mapping, Optional

from google.protobuf.message import DecodeError
from tensorboard.compat.proto import graph_pb2, node_def_pb2

from tftrt_board.model import limits
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import ENGINE_OP
from tftrt_board.model.stored import CALIBRATION_BYTES, ELIDED_BYTES, PLAN_BYTES, PLAN_OFFSET, plan_attr
from tftrt_board.readers import wire
from tftrt_board.readers.wire import Span

# Protobuf parses a message this small faster than Python can step through it.
_SMALL = 4096

_GRAPH_NODE, _GRAPH_LIBRARY, _GRAPH_DEBUG_INFO = 1, 2, 5
_LIBRARY_FUNCTION = 1
_FUNCTION_NODE = 3
_NODE_ATTR = 5
_ENTRY_KEY, _ENTRY_VALUE = 1, 2
_ATTR_LIST, _ATTR_BYTES, _ATTR_TENSOR = 1, 2, 8
_TENSOR_DTYPE_AND_SHAPE = (1, 2)

_Rule = Callable[[Span], Optional[bytes]]


def parse(message_class: Any, data: bytes) -> Any:
    try:
        return message_class.FromString(data)
    except (DecodeError, UnicodeDecodeError) as error:
        raise InputError(
            f"the file is damaged: its {message_class.DESCRIPTOR.name} does not parse"
        ) from error


def read_graph_def(stream: BinaryIO, span: Span) -> Any:
    if span.size > limits.MAX_MODEL_BYTES:
        raise InputError(f"the graph is over the limit of {limits.describe_limit(limits.MAX_MODEL_BYTES)}")
    return parse(graph_pb2.GraphDef, _Stripper(stream).graph(span))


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
        node = parse(node_def_pb2.NodeDef, self._copy(span, {_NODE_ATTR: large_attrs.append}))
        for entry in large_attrs:
            key, value = (wire.find(self._stream, entry, number) for number in (_ENTRY_KEY, _ENTRY_VALUE))
            if key and value:
                self._restore_attr(node, self._keep(key).decode(errors="replace"), value)
        node.attr[ELIDED_BYTES].i = max(span.size - node.ByteSize(), 0)
        return bytes(node.SerializeToString())

    def _restore_attr(self, node: Any, key: str, value: Span) -> None:
        attr = node.attr[key]
        field = next(wire.fields(self._stream, value), None)
        if field is None or field.number == _ATTR_LIST:
            attr.CopyFrom(parse(type(attr), self._keep(value)))
        elif field.number == _ATTR_TENSOR:
            attr.tensor.CopyFrom(parse(type(attr.tensor), self._tensor_header(field.value)))
        elif field.number == _ATTR_BYTES and node.op == ENGINE_OP:
            attr.s = self._engine_bytes(node, key, field.value)

    def _tensor_header(self, tensor: Span) -> bytes:
        end = tensor.start
        for field in wire.fields(self._stream, tensor):
            if field.number not in _TENSOR_DTYPE_AND_SHAPE:  # these two come first
                break
            end = field.value.end
        return self._keep(Span(tensor.start, end))

    def _engine_bytes(self, engine: Any, key: str, content: Span) -> bytes:
        if key == plan_attr(engine):
            engine.attr[PLAN_BYTES].i, engine.attr[PLAN_OFFSET].i = content.size, content.start
        elif key == "calibration_data":
            engine.attr[CALIBRATION_BYTES].i = content.size
        elif key == "serialized_segment" and not self._in_segment:  # a GraphDef, in TensorFlow 1.10 to 1.14
            self._in_segment = True
            segment = self.graph(content)
            self._in_segment = False
            return segment
        return b""
