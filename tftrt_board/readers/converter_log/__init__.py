"""TF-TRT's conversion and run-time log lines of every era, and TF_TRT_SHOW_DETAILED_REPORT's file."""

from __future__ import annotations

from typing import Dict, List

from tftrt_board.model.log import ConversionLog

# Importing the rules registers them.
from tftrt_board.readers.converter_log import conversion_rules, runtime_rules, setup_rules  # noqa: F401
from tftrt_board.readers.converter_log.lines import log_lines
from tftrt_board.readers.converter_log.process import Process

# Every log that has something to tell holds one of these.
MARKERS = (
    "TensorRT",
    "TF-TRT",
    "TRTEngineOp",
    "my_trt_op",
    "libnvinfer",
    "native segment",
    "Engine buffer is full",
    "num_nodes(",
    "subgraph conversion error",
    "creation for segment",
    "|Reason|",
    "|reason|",
    "|REASON|",
)


def read_logs(text: str, path: str) -> List[ConversionLog]:
    """One for each conversion in the text, or one for run-time lines alone."""
    processes: Dict[str, Process] = {}
    for line in log_lines(text):
        if line.speaker not in processes:
            processes[line.speaker] = Process(path, line.speaker)
        processes[line.speaker].feed(line)
    return [log for process in processes.values() for log in process.finish()]
