"""What an engine prints while the model runs."""

from __future__ import annotations

from typing import Match

from tftrt_board.model.log import (
    Quote,
    RuntimeEvent,
)
from tftrt_board.readers.converter_log.process import ENGINE_NAME, Process, rule


def _runtime_rule(keyword: str, kind: str, pattern: str, detail: str) -> None:
    def handle(process: Process, match: Match[str], quote: Quote) -> None:
        found = {key: value or "" for key, value in match.groupdict().items()}
        engine = found.get("engine", "").rpartition("/")[2] or None
        batch = int(found["batch"][:12]) if found.get("batch") else None
        process.add_runtime(RuntimeEvent(kind, engine, detail.format(**found), quote, batch, process.speaker))

    rule(keyword, pattern)(handle)


_NATIVE = rf"(?:Running|[Rr]etrying with) native segment for ?{ENGINE_NAME}"
for _arguments in (
    (
        "buffer is full",
        "batch_exceeded",
        r"Engine buffer is full\. buffer limit= ?\d+, current entries= ?(?P<held>\d+(?:,\d+)*)?[, ]*"
        r"[Rr]equested batch= ?(?P<batch>\d+)",
        "a batch of {batch} arrived, and the engine was built for {held}",
    ),
    (
        "Engine retrieval",
        "fallback",
        rf"Engine retrieval for (?P<what>batch size (?P<batch>\d+)|input shapes: .*?) failed\. {_NATIVE}",
        "no engine could serve {what}",
    ),
    (
        "engine batch",
        "fallback",
        rf"Failed to get engine batch, running native segment for {ENGINE_NAME}",
        "no engine fits the batch",
    ),
    (
        "will be used instead",
        "fallback",
        rf"Engine creation for {ENGINE_NAME} failed\. The native segment will be used instead\. Reason: "
        r"(?P<why>.*)",
        "building the engine failed: {why}",
    ),
    (
        "creation for batch",
        "fallback",
        r"Engine creation for batch size (?P<batch>\d+) failed ?(?P<why>.*)",
        "building the engine for a batch of {batch} failed: {why}",
    ),
    (
        "Found no engine",
        "fallback",
        r"Found no engine in cache matching input shapes",
        "no built engine fits the input, and allow_build_at_runtime is False",
    ),
    (
        "verifying input",
        "fallback",
        rf"{_NATIVE} due to failure in verifying input shapes: (?P<why>.*)",
        "the input shapes do not fit: {why}",
    ),
    (
        "to execute engine",
        "fallback",
        rf"Failed to execute engine[,:] ?(?P<why>.*?) ?{_NATIVE}",
        "running the engine failed {why}",
    ),
    (
        "Executing native",
        "fallback",
        rf"Executing native segment: {ENGINE_NAME}",
        "TensorFlow ran the segment",
    ),
    (
        "Building a new",
        "build",
        rf"Building a new TensorRT engine for {ENGINE_NAME} (?:with )?(?P<what>batch size \d+|input "
        r"shapes: .*)",
        "{what}",
    ),
    (
        "TF-TRT cache",
        "not_built",
        rf"Could not find {ENGINE_NAME} in TF-TRT cache",
        "not built before saving",
    ),
    ("Calibration failed", "calibration_failed", r"Calibration failed: (?P<why>.*)", "{why}"),
):
    _runtime_rule(*_arguments)
