"""Makes up a large GPU profile, in the proportions of a real one: 2,000 ops, called again and again."""

import gzip
import json
import math
from pathlib import Path
from typing import Dict, Iterator, List

from tools.made_up_profile import COMPUTE, GPU, HOST, Event, kernel, xplane

_OPS = [f"model/block_{index // 20}/layer_{index % 20}/Conv2D:Conv2D" for index in range(2000)]
_STEP_US = 20
_OTHER_STATS = {"correlation_id": "1", "context_id": "$$1", "group_id": "0", "is_eager": "0"}


def write_large_profile(path: Path, size: int = 100_000_000) -> None:
    """An XPlane of at least `size` bytes, or for a `.json.gz` path a trace that unpacks to as many."""
    encode = _trace if path.name.endswith(".json.gz") else xplane
    bytes_per_call = (len(encode(_planes(4))) - len(encode(_planes(2)))) / 2
    data = encode(_planes(math.ceil(size / bytes_per_call)))
    path.write_bytes(gzip.compress(data, 1) if encode is _trace else data)


def _planes(calls: int) -> Dict[str, Dict[str, Iterator[Event]]]:
    return {HOST: {"tf_Compute/1": _host_events(calls)}, GPU: {COMPUTE: _kernels(calls)}}


def _host_events(calls: int) -> Iterator[Event]:
    for index, op in enumerate(_OPS * calls):
        yield Event(op, index * _STEP_US, 9, {"is_eager": "0"})
        yield Event("cudaLaunchKernel", index * _STEP_US + 2, 5, {"correlation_id": "1"})


def _kernels(calls: int) -> Iterator[Event]:
    for index, op in enumerate(_OPS * calls):
        event = kernel(f"sm80_xmma_fprop_tensor16x8x16_{index % 50}", op, index * _STEP_US + 8, 15)
        yield event._replace(stats={**_OTHER_STATS, **event.stats})


def _trace(planes: Dict[str, Dict[str, Iterator[Event]]]) -> bytes:
    rows: List[dict] = []
    for pid, (plane, lines) in enumerate(planes.items()):
        rows.append({"ph": "M", "pid": pid, "name": "process_name", "args": {"name": plane}})
        for tid, (line, events) in enumerate(lines.items()):
            place = {"pid": pid, "tid": tid}
            rows.append({"ph": "M", **place, "name": "thread_name", "args": {"name": line}})
            rows.extend(
                {"ph": "X", **place, "ts": start, "dur": us, "name": name, "args": stats}
                for name, start, us, stats in events
            )
    return json.dumps({"traceEvents": rows}, separators=(",", ":")).encode()
