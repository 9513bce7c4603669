"""Protobuf message classes that are declared here, with only the fields that we read.

A field declared as bytes is stepped over, and can be parsed when it is needed. Generated code could not do
that, and is tied to one range of protobuf versions.
"""

from __future__ import annotations

from typing import Any, Dict, Mapping, Sequence, Tuple

from google.protobuf import descriptor_pb2, message_factory
from google.protobuf.message import DecodeError

from tftrt_board.model.errors import InputError

_Field = descriptor_pb2.FieldDescriptorProto
_SCALARS = {
    "int32": _Field.TYPE_INT32,
    "int64": _Field.TYPE_INT64,
    "string": _Field.TYPE_STRING,
    "bytes": _Field.TYPE_BYTES,
}


def declare(schema: str, messages: Mapping[str, Sequence[Tuple[int, str, str]]]) -> Dict[str, Any]:
    """The classes, by name. A field is a number, a name and a type, which ends in * if it repeats."""
    package = f"tftrt_board.{schema}"
    file = descriptor_pb2.FileDescriptorProto(name=f"{package}.proto", package=package, syntax="proto3")
    for name, fields in messages.items():
        message = file.message_type.add(name=name)
        for number, field_name, declared in fields:
            label = _Field.LABEL_REPEATED if declared.endswith("*") else _Field.LABEL_OPTIONAL
            field = message.field.add(name=field_name, number=number, label=label)
            kind = declared.rstrip("*")
            field.type = _SCALARS.get(kind, _Field.TYPE_MESSAGE)
            if kind not in _SCALARS:
                field.type_name = f".{package}.{kind}"
    classes = message_factory.GetMessages([file])
    return {name: classes[f"{package}.{name}"] for name in messages}


def parse(message_class: Any, data: bytes) -> Any:
    try:
        return message_class.FromString(data)
    except (DecodeError, UnicodeDecodeError) as error:
        raise does_not_parse(message_class.DESCRIPTOR.name) from error


def does_not_parse(part: str) -> InputError:
    return InputError(f"the file is damaged: its {part} does not parse")
