"""A Session's step statistics: in a RunMetadata message, or as the timeline JSON made from one."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Any, DefaultDict, Dict, List, NamedTuple, Optional

from tensorboard.compat.proto import config_pb2

from tftrt_board.readers.profiles.gpu_events import GpuEvents, GpuWork, no_gpu_events
from tftrt_board.readers.profiles.names import (
    MEMSET,
    EngineSpan,
    OpName,
    annotated_op,
    host_activity,
    transfer_kind,
)
from tftrt_board.readers.profiles.tally import Tally

# Step statistics, a device's statistics, then the device's name.
START = re.compile(rb"(?:\n[\x80-\xff]{0,4}[\x00-\x7f]){3}/(?:job:|device:|host:|[cg]pu:)")

# The devices of single streams repeat the events of these two.
_GPU_EVENTS = re.compile(r"(?:^|[/:])gpu:(\d+)/(stream:all|memcpy)$", re.IGNORECASE)
_EXECUTOR = re.compile(r"[/:_]([cg])pu:\d+$", re.IGNORECASE)
_HOST_LABEL = re.compile(r" = (\w+)\(")


class NodeRun(NamedTuple):
    name: str  # on a GPU: the op, the kernel or both, in a way that changes with the version
    type: str  # empty unless an executor ran it
    label: str
    start: float
    duration: float


def tally_run_metadata(data: bytes, tally: Tally) -> None:
    devices: DefaultDict[str, List[NodeRun]] = defaultdict(list)
    for device in config_pb2.RunMetadata.FromString(data).step_stats.dev_stats:
        devices[device.device].extend(map(_node_run, device.node_stats))
    tally_devices(devices, tally)


def _node_run(stats: Any) -> NodeRun:
    label = stats.timeline_label
    op_type = _HOST_LABEL.search(label)
    return NodeRun(
        stats.node_name,
        op_type[1] if op_type else "",
        label,
        stats.all_start_micros,
        stats.all_end_rel_micros,
    )


def tally_devices(devices: Dict[str, List[NodeRun]], tally: Tally) -> None:
    types: Dict[str, str] = {}
    gpus: DefaultDict[str, DefaultDict[str, List[NodeRun]]] = defaultdict(lambda: defaultdict(list))
    for device, runs in devices.items():
        if stream := _GPU_EVENTS.search(device):
            gpus[f"GPU:{stream[1]}"][stream[2].lower()].extend(runs)
        elif executor := _EXECUTOR.search(device):
            for run in runs:
                types[run.name] = run.type
                tally.add_host_op(OpName(run.name, run.type), run.duration, executor[1] in "gG")
        elif device.startswith("/host:CPU"):
            _tally_engine_spans(runs, tally)
    for gpu, streams in gpus.items():
        tally.add_gpu(gpu, _gpu_events(streams["stream:all"], streams["memcpy"], types))


def _tally_engine_spans(runs: List[NodeRun], tally: Tally) -> None:
    """The host tracer's other events repeat the executors'."""
    for run in runs:
        activity = host_activity(run.name)
        if isinstance(activity, EngineSpan):
            tally.add_engine_span(activity, run.duration)


def _gpu_events(all_streams: List[NodeRun], copies: List[NodeRun], types: Dict[str, str]) -> GpuEvents:
    events = no_gpu_events()
    for run in all_streams:
        work = _gpu_work(run, types)
        # TensorFlow 1.15 has its copies here, and no list of copies.
        if not copies or work.transfer in (None, MEMSET):
            events[work].add(run.start, run.duration)
    for run in copies:
        events[GpuWork("", None, _transfer(run) or "other")].add(run.start, run.duration)
    return events


def _gpu_work(run: NodeRun, types: Dict[str, str]) -> GpuWork:
    annotation, _, kernel = run.name.partition("@@")
    op = annotated_op(annotation)
    if op is None and annotation in types:
        op = OpName(annotation, types[annotation])
    if op is None and run.label.startswith(annotation + ":"):
        op = annotated_op(run.label.partition(" ")[0])
    if op is None:
        kernel = kernel or run.name
    elif not kernel and not run.label.startswith(op.node):
        kernel = run.label.partition(" regs:")[0]
    return GpuWork(kernel, op, _transfer(run))


def _transfer(run: NodeRun) -> Optional[str]:
    """A copy is called `MEMCPYHtoD`, `edge_1_a:MEMCPYHtoD` or `a:Op@@MemcpyHtoD`, or has such a label."""
    after_annotation = run.name.rpartition("@@")[2]
    places = (after_annotation, after_annotation.rpartition(":")[2], run.label)
    return next(filter(None, map(transfer_kind, places)), None)
