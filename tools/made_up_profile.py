"""Writes XPlane profiles with invented events: for the demo, the benchmark and tests that need a GPU."""

from collections import defaultdict
from typing import DefaultDict, Dict, Iterable, List, Mapping, NamedTuple, Optional

from tftrt_board.readers.profiles.xplane_schema import XPLANE

HOST, GPU = "/host:CPU", "/device:GPU:0"
COMPUTE = "Stream #13(Compute)"


class Event(NamedTuple):
    name: str
    start_us: float
    us: float
    stats: Mapping[str, str] = {}


def kernel(name: str, op: Optional[str], start_us: float, us: float) -> Event:
    """`op` is "node:Type"."""
    details = {"kernel_details": "regs:32 grid:80,1,1 block:256,1,1"}
    return Event(name, start_us, us, {**details, "tf_op": op} if op else details)


def copy(direction: str, start_us: float, us: float) -> Event:
    return Event(f"Memcpy{direction}", start_us, us, {"memcpy_details": "size:4096 async:1"})


def xplane(planes: Mapping[str, Mapping[str, Iterable[Event]]]) -> bytes:
    """From each plane's events, by the name of their line."""
    stored = [_plane(name, lines) for name, lines in planes.items()]
    return bytes(XPLANE["Space"](planes=stored).SerializeToString())


def _plane(name: str, lines: Mapping[str, Iterable[Event]]) -> bytes:
    event_ids, string_ids = _numbering(), _numbering()
    stats: Dict[tuple, bytes] = {}

    def encoded(event: Event) -> List[bytes]:
        for key, value in event.stats.items():
            if (key, value) not in stats:
                stat = XPLANE["Stat"](metadata_id=string_ids[key], ref=string_ids[value])
                stats[key, value] = stat.SerializeToString()
        return [stats[item] for item in event.stats.items()]

    plane = XPLANE["Plane"](name=name.encode())
    for line_name, events in lines.items():
        line = XPLANE["Line"](name=line_name.encode())
        for event in events:
            times = {"offset_ps": round(event.start_us * 1e6), "duration_ps": round(event.us * 1e6)}
            line.events.add(metadata_id=event_ids[event.name], stats=encoded(event), **times)
        plane.lines.append(line.SerializeToString())
    for entries, ids in ((plane.event_metadata, event_ids), (plane.stat_metadata, string_ids)):
        for text, key in ids.items():
            entries.add(key=key).value.name = text.encode()
    return bytes(plane.SerializeToString())


def _numbering() -> DefaultDict[str, int]:
    ids: DefaultDict[str, int] = defaultdict(lambda: len(ids) + 1)
    return ids
