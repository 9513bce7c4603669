"""What a log shows of the installation: versions, missing libraries and GPUs."""

from __future__ import annotations

from typing import Match

from tftrt_board.model.log import (
    Quote,
    Sign,
)
from tftrt_board.readers.converter_log.process import Process, rule

_VERSION = r"\(?(\d+(?:(?:\.|, )\d+)+)"


@rule("TensorRT version: ", rf"(Linked|Loaded) TensorRT version: {_VERSION}")
def _tensorrt_version(process: Process, match: Match[str], quote: Quote) -> None:
    is_converter = "(" in match[0]  # Python prints a tuple for each new converter; C++ prints dots later
    if is_converter and match[1] == "Linked":
        process.is_segmented |= Sign.CONVERTER_MADE in process.log.signs
        process.open_conversion()
        process.sign(Sign.CONVERTER_MADE, quote)
    version = match[2].replace(", ", ".")
    if match[1] == "Linked":
        process.log.linked_tensorrt, sign = version, Sign.LINKED_TENSORRT
    else:
        process.log.loaded_tensorrt, sign = version, Sign.LOADED_TENSORRT
    process.sign(Sign.TENSORRT_MISSING if version == "0.0.0" else sign, quote)


@rule("Compiled against", rf"TensorRT mismatch\. Compiled against version {_VERSION}, but loaded {_VERSION}")
@rule("but linked", rf"Loaded TensorRT {_VERSION} (?:but|and) linked TensorFlow against TensorRT {_VERSION}")
def _mismatch(process: Process, match: Match[str], quote: Quote) -> None:
    process.open_conversion()
    linked, loaded = match.groups() if "Compiled" in match[0] else match.groups()[::-1]
    process.log.linked_tensorrt, process.log.loaded_tensorrt = linked, loaded
    process.sign(Sign.TENSORRT_MISSING if "0.0.0" in (linked, loaded) else Sign.VERSION_MISMATCH, quote)


def _sign_rule(keyword: str, sign: Sign, pattern: str, opens: bool) -> None:
    def handle(process: Process, match: Match[str], quote: Quote) -> None:
        if opens:
            process.open_conversion()
        process.sign(sign, quote)

    rule(keyword, pattern)(handle)


_sign_rule("Could not find TensorRT", Sign.TENSORRT_MISSING, r"Could not find TensorRT$", opens=True)
_sign_rule("libnvinfer", Sign.TENSORRT_MISSING, r"Could not load dynamic library 'libnvinfer", opens=True)
_sign_rule(
    "libnvinfer",
    Sign.TENSORRT_MISSING,
    r"libnvinfer\w*\.so[.\d]*: cannot open shared object file",
    opens=True,
)
_sign_rule(
    "built with TensorRT",
    Sign.TENSORRT_MISSING,
    r"(?i)Tensorflow has not been built with TensorRT",
    opens=True,
)
_sign_rule(
    "plan file is not",
    Sign.VERSION_MISMATCH,
    r"The engine plan file is not compatible with this version",
    False,
)
_sign_rule("Version tag", Sign.VERSION_MISMATCH, r"Version tag does not match", opens=False)
_sign_rule(
    "Incompatible TensorRT", Sign.VERSION_MISMATCH, r"Incompatible TensorRT (?:major )?version", opens=False
)
_sign_rule(
    "Calibration with FP32",
    Sign.CONVERTER_RAN,
    r"Calibration with FP32 or FP16 is not implemented",
    opens=True,
)
_sign_rule("any TF GPUs", Sign.NO_GPU, r"Could not find any TF GPUs", opens=False)
_sign_rule("did nothing", Sign.LAYOUT_SKIPPED, r"layout: layout did nothing", opens=False)
_sign_rule(
    "missing QDQ", Sign.INT8_DOWNGRADED, r"Set engine precision to FP16 due to missing QDQ OP", opens=False
)


@rule("ersion", r"(?i)\b(?:tensorflow|tf)[ _]version(?: is)? *[:=]? *v?([12]\.\d+\.\d+)")
def _tensorflow_version(process: Process, match: Match[str], quote: Quote) -> None:
    process.log.tensorflow_version = match[1]
