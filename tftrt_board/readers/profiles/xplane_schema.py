"""Message classes for the part of TensorFlow's XSpace that holds time, which TensorBoard does not ship."""

from tftrt_board.model.messages import declare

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

XPLANE = declare("xplane", _MESSAGES)
