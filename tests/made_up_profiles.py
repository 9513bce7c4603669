"""Made-up GPU profiles of a real conversion. No real profile of a TF-TRT engine is public."""

import io
import json

from tensorboard.compat.proto import config_pb2

from tftrt_board.readers.profiles import read_profile
from tools.made_up_profile import COMPUTE, GPU, HOST, Event, copy, kernel, xplane

CASE = "tf2.13-mobilenet-denylist"
SCOPE = "StatefulPartitionedCall/mobilenetv2_0.35_96"
ENGINE = "TRTEngineOp_000_001"
ENGINE_OP = f"PartitionedCall/{ENGINE}:TRTEngineOp"
CONV, PAD = f"{SCOPE}/Conv1/Conv2D", f"{SCOPE}/block_1_pad/Pad"  # in that engine, and native


def read(data):
    return read_profile(io.BytesIO(data), "made-up")


def profile(gpu=(), host=()):
    return read(xplane({HOST: {"tf_Compute/1": host}, GPU: {COMPUTE: gpu}}))


def run_metadata(devices):
    """Each device has (name, label, start, duration) for each of its events."""
    message = config_pb2.RunMetadata()
    for device, events in devices.items():
        stats = message.step_stats.dev_stats.add(device=device)
        for name, label, start, us in events:
            stats.node_stats.add(
                node_name=name, timeline_label=label, all_start_micros=start, all_end_rel_micros=us
            )
    return message.SerializeToString()


def trace(planes):
    """The profiler's JSON: there a host op is called after its type, and its name is in `long_name`."""
    rows = []
    for pid, (plane, lines) in enumerate(planes.items()):
        for tid, (line, events) in enumerate(lines.items()):
            for name, start, us, stats in events:
                args = {"long_name": name} if plane == HOST else stats
                shown = name.rpartition(":")[2] if plane == HOST else name
                rows.append(
                    {"ph": "X", "pid": pid, "tid": tid, "ts": start, "dur": us, "name": shown, "args": args}
                )
            rows.append({"ph": "M", "pid": pid, "tid": tid, "name": "thread_name", "args": {"name": line}})
        rows.append({"ph": "M", "pid": pid, "name": "process_name", "args": {"name": plane}})
    return json.dumps({"displayTimeUnit": "ns", "traceEvents": [*rows, {}]}, indent=1).encode()


SESSION = {
    HOST: {
        "tf_Compute/1": [Event("a:Conv2D", 0, 50), Event("b:Where", 60, 7), Event("Iterator::Map", 0, 900)]
    },
    GPU: {
        COMPUTE: [
            kernel("k1", "a:Conv2D", 10, 20),
            kernel("k2", "a:Conv2D", 40, 10),
            kernel("k3", None, 90, 5),
        ],
        "Stream #14(MemcpyH2D)": [copy("H2D", 50, 4), Event("Memset", 54, 6)],
        "TensorFlow Ops": [Event("a:Conv2D", 10, 40)],
    },
}
