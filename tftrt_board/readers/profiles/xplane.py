"""`*.xplane.pb`, the profiler's own file from TensorFlow 2.2 on."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache
from typing import Any, DefaultDict, Dict, Iterator, List, Optional, Tuple

from tftrt_board.readers.profiles.names import OpName, annotated_op, host_activity, transfer_kind
from tftrt_board.readers.profiles.tally import GpuWork, HostEvent, Interval, Tally
from tftrt_board.readers.profiles.xplane_schema import message_class

# A plane, perhaps its id, then its name.
START = re.compile(
    rb"\n[\x80-\xff]{0,4}[\x00-\x7f](?:\x08[\x80-\xff]{0,9}[\x00-\x7f])?"
    rb"\x12.(?:/host:|/device:|Task Env|Host )",
    re.DOTALL,
)
# The stats that can name a GPU event's op, the best first.
OP_STATS = ("tf_op", "level 0", "annotation")
# A GPU's other lines are derived from its streams, and would count their time again.
STREAM_PREFIX = "Stream #"
_PS_PER_US = 1e6


def tally_xplane(data: bytes, tally: Tally) -> None:
    for stored in message_class("Space").FromString(data).planes:
        plane = message_class("Plane").FromString(stored)
        name = _text(plane.name)
        if name.startswith("/device:GPU:"):
            tally.add_gpu(name[len("/device:") :], _gpu_events(plane))
        elif name == "/host:CPU":
            for thread, events in _host_threads(plane):
                tally.add_thread(thread, events)


def _host_threads(plane: Any) -> Iterator[Tuple[str, List[HostEvent]]]:
    named = {key: host_activity(name) for key, name in _names(plane.event_metadata).items()}
    activities = {key: activity for key, activity in named.items() if activity}
    for line in _lines(plane):
        yield (
            _text(line.name),
            [
                (event.offset_ps / _PS_PER_US, event.duration_ps / _PS_PER_US, activities[event.metadata_id])
                for event in line.events
                if event.metadata_id in activities
            ],
        )


def _gpu_events(plane: Any) -> Dict[GpuWork, List[Interval]]:
    event_names, stat_names = _names(plane.event_metadata), _names(plane.stat_metadata)
    # A stat's bytes begin with its id, so those that name the op are found without parsing the others.
    op_stat_starts = tuple(
        message_class("Stat")(metadata_id=key).SerializeToString()
        for key, name in stat_names.items()
        if name in OP_STATS
    )
    events: DefaultDict[GpuWork, List[Interval]] = defaultdict(list)

    @lru_cache(maxsize=1 << 17)
    def intervals_of(metadata_id: int, *op_stats: bytes) -> List[Interval]:
        name = event_names.get(metadata_id, "")
        return events[GpuWork(name, _op_of(op_stats, stat_names), transfer_kind(name))]

    origin_ns = None  # time stamps since 1970 are too long for a float's precision
    for line in _lines(plane):
        if _text(line.name).startswith(STREAM_PREFIX):
            origin_ns = line.timestamp_ns if origin_ns is None else origin_ns
            line_start = (line.timestamp_ns - origin_ns) / 1000
            for event in line.events:
                op_stats = [stat for stat in event.stats[:] if stat.startswith(op_stat_starts)]
                intervals_of(event.metadata_id, *op_stats).append(
                    (line_start + event.offset_ps / _PS_PER_US, event.duration_ps / _PS_PER_US)
                )
    return events


def _op_of(stats: Tuple[bytes, ...], stat_names: Dict[int, str]) -> Optional[OpName]:
    values = {}
    for stat in map(message_class("Stat").FromString, stats):
        # A reference is a key among the stats' names, which double as a table of strings.
        values[stat_names.get(stat.metadata_id)] = _text(stat.text) or stat_names.get(stat.ref, "")
    return next(filter(None, (annotated_op(values.get(name, "")) for name in OP_STATS)), None)


def _lines(plane: Any) -> Iterator[Any]:
    return map(message_class("Line").FromString, plane.lines)


def _names(entries: Any) -> Dict[int, str]:
    return {entry.key: _text(entry.value.name) for entry in entries}


def _text(name: bytes) -> str:
    return name.decode(errors="replace")
