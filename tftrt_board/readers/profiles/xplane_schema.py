"""Message classes for the part of TensorFlow's XSpace that holds time.

TensorBoard does not ship this schema, and generated code is tied to one range of protobuf versions.
The classes live in a pool of their own, so they cannot clash with TensorFlow's.
"""

from functools import lru_cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_Field = descriptor_pb2.FieldDescriptorProto
_SCALARS = {"int64": _Field.TYPE_INT64, "bytes": _Field.TYPE_BYTES}

# Names are bytes, since protobuf would refuse a whole file for one that is not UTF-8. Planes, lines and
# stats are bytes too, and are parsed when needed: only one line's events are in memory at a time.
_MESSAGES = {
    "Space": [(1, "planes", "bytes*")],
    "Plane": [
        (2, "name", "bytes"),
        (3, "lines", "bytes*"),
        (4, "event_metadata", "Entry*"),
        (5, "stat_metadata", "Entry*"),
    ],
    "Entry": [(1, "key", "int64"), (2, "value", "Metadata")],
    "Metadata": [(2, "name", "bytes")],
    "Line": [(2, "name", "bytes"), (3, "timestamp_ns", "int64"), (4, "events", "Event*")],
    "Event": [
        (1, "metadata_id", "int64"),
        (2, "offset_ps", "int64"),
        (3, "duration_ps", "int64"),
        (4, "stats", "bytes*"),
    ],
    "Stat": [(1, "metadata_id", "int64"), (5, "text", "bytes"), (7, "ref", "int64")],
}


@lru_cache(maxsize=None)
def message_class(name: str) -> Any:
    descriptor = _pool().FindMessageTypeByName(name)
    if hasattr(message_factory, "GetMessageClass"):  # from protobuf 4.22
        return message_factory.GetMessageClass(descriptor)
    factory: Any = message_factory.MessageFactory(_pool())
    return factory.GetPrototype(descriptor)


@lru_cache(maxsize=None)
def _pool() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="xplane.proto", syntax="proto3")
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for number, field_name, declared in fields:
            label = _Field.LABEL_REPEATED if declared.endswith("*") else _Field.LABEL_OPTIONAL
            field = message.field.add(name=field_name, number=number, label=label)
            kind = declared.rstrip("*")
            field.type = _SCALARS.get(kind, _Field.TYPE_MESSAGE)
            if kind not in _SCALARS:
                field.type_name = f".{kind}"
    pool: Any = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(file.SerializeToString())
    return pool
