"""TF-TRT's conversion and run-time log lines of every era, and TF_TRT_SHOW_DETAILED_REPORT's file."""

from __future__ import annotations

from typing import Dict, List

from tftrt_board.model.log import ConversionLog

# Importing the rules registers them.
from tftrt_board.readers.converter_log import conversion_rules, crash_rules, runtime_rules, setup_rules  # noqa: F401
from tftrt_board.readers.converter_log.lines import log_lines
from tftrt_board.readers.converter_log.process import Process, first_rule, words_of_rules
from tftrt_board.readers.converter_log.tracebacks import is_traceback_line
from tftrt_board.readers.converter_log.wrapping import Unwrapper

# Every log that has something to tell holds one of these.
MARKERS = (
    "TensorRT",
    "TF-TRT",
    "TRTEngine",
    "tf2tensorrt",
    "DefaultLogger",
    "contrib/tensorrt",
    "contrib.tensorrt",
    "trt_convert",
    "TrtGraphConverter",
    "create_inference_graph",
    "tensorrt candidate",
    "device is not a GPU",
    "calibration_input_fn",
    "getInferLibVersion",
    "onconverted OP",
    "OPs Converted",
    "Engine retrieval",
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
# Words that are common in what a message quotes, such as a refusal's reason.
_OTHER_WORDS = """
    TRTEngineOp StatefulPartitionedCall PartitionedCall Specified device support supported implicit explicit
    mode requires dimension dimensions constant must tensor data shape build Internal line File a INTERNAL
    Unimplemented one option
"""
_VOCABULARY = words_of_rules().union(_OTHER_WORDS.split())


def _is_known(text: str) -> bool:
    return first_rule(text) is not None or is_traceback_line(text)


def read_logs(text: str, path: str) -> List[ConversionLog]:
    """One for each conversion in the text, or one for run-time lines alone."""
    processes: Dict[str, Process] = {}
    for line in Unwrapper(list(log_lines(text)), _is_known, _VOCABULARY).messages():
        if line.speaker not in processes:
            processes[line.speaker] = Process(path, line.speaker)
        processes[line.speaker].feed(line)
    return [log for process in processes.values() for log in process.finish()]
