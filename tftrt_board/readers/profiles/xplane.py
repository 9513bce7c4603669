"""`*.xplane.pb`, the profiler's own file from TensorFlow 2.2 on."""

from __future__ import annotations

import re
from typing import Any, Dict, Iterator, List, Tuple

from tftrt_board.readers.profiles.gpu_events import GpuEvents, GpuWork, Intervals, no_gpu_events
from tftrt_board.readers.profiles.names import annotated_op, host_activity, transfer_kind
from tftrt_board.readers.profiles.tally import Tally
from tftrt_board.readers.profiles.xplane_schema import XPLANE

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
    for stored in XPLANE["Space"].FromString(data).planes:
        plane = XPLANE["Plane"].FromString(stored)
        name = _text(plane.name)
        if name.startswith("/device:GPU:"):
            tally.add_gpu(name[len("/device:") :], _gpu_events(plane))
        elif name == "/host:CPU":
            _tally_threads(plane, tally)


def _tally_threads(plane: Any, tally: Tally) -> None:
    names = _names(plane.event_metadata)
    activities = {key: activity for key, name in names.items() if (activity := host_activity(name))}
    for line in _lines(plane):
        events = [
            (event.offset_ps / _PS_PER_US, event.duration_ps / _PS_PER_US, key)
            for event in line.events
            if (key := event.metadata_id) in activities
        ]
        tally.add_thread(_text(line.name), events, activities)


class _GpuPlane:
    def __init__(self, plane: Any) -> None:
        self.events = no_gpu_events()
        self._event_names, self._strings = _names(plane.event_metadata), _names(plane.stat_metadata)
        # A stat's bytes begin with its id, so those that name the op are found without parsing the others.
        self._op_stat_starts = tuple(
            XPLANE["Stat"](metadata_id=key).SerializeToString()
            for name in OP_STATS
            for key, string in self._strings.items()
            if string == name
        )
        self._known: Dict[Tuple[int, bytes], Intervals] = {}
        self._position = 0  # of the stat that named the last op; the next event's is nearly always there

    def add_line(self, line: Any, start_us: float) -> None:
        for event in line.events:
            stats, position = event.stats, self._position
            known = position < len(stats) and self._known.get((event.metadata_id, stats[position]))
            intervals = known or self._look_up(event.metadata_id, stats[:])
            intervals.add(start_us + event.offset_ps / _PS_PER_US, event.duration_ps / _PS_PER_US)

    def _look_up(self, metadata_id: int, stats: List[bytes]) -> Intervals:
        op, naming = None, b""
        candidates = [stat for stat in stats if stat.startswith(self._op_stat_starts)]
        for stat in (each for start in self._op_stat_starts for each in candidates if each.startswith(start)):
            parsed = XPLANE["Stat"].FromString(stat)
            # A reference is a key among the stats' names, which double as a table of strings.
            if op := annotated_op(_text(parsed.text) or self._strings.get(parsed.ref, "")):
                naming, self._position = stat, stats.index(stat)
                break
        if (metadata_id, naming) not in self._known:
            name = self._event_names.get(metadata_id, "")
            self._known[metadata_id, naming] = self.events[GpuWork(name, op, transfer_kind(name))]
        return self._known[metadata_id, naming]


def _gpu_events(plane: Any) -> GpuEvents:
    gpu = _GpuPlane(plane)
    origin_ns = None  # time stamps since 1970 are too long for a float's precision
    for line in _lines(plane):
        if _text(line.name).startswith(STREAM_PREFIX):
            origin_ns = line.timestamp_ns if origin_ns is None else origin_ns
            gpu.add_line(line, (line.timestamp_ns - origin_ns) / 1000)
    return gpu.events


def _lines(plane: Any) -> Iterator[Any]:
    return map(XPLANE["Line"].FromString, plane.lines)


def _names(entries: Any) -> Dict[int, str]:
    return {entry.key: _text(entry.value.name) for entry in entries}


def _text(name: bytes) -> str:
    return name.decode(errors="replace")
