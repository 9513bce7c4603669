"""What a log shows of the installation: versions, missing libraries and GPUs."""

from __future__ import annotations

from typing import Match

from tftrt_board.model.log import (
    Quote,
)
from tftrt_board.readers.converter_log.process import Process, rule

_VERSION = r"\(?(\d+(?:(?:\.|, )\d+)+)"


@rule("TensorRT version: ", rf"(Linked|Loaded) TensorRT version: {_VERSION}")
def _tensorrt_version(process: Process, match: Match[str], quote: Quote) -> None:
    is_converter = "(" in match[0]  # Python prints a tuple for each new converter; C++ prints dots later
    if is_converter and match[1] == "Linked":
        process.is_segmented |= "converter_made" in process.log.signs
        process.open_conversion()
        process.sign("converter_made", quote)
    version = match[2].replace(", ", ".")
    setattr(process.log, f"{match[1].lower()}_tensorrt", version)
    process.sign("tensorrt_missing" if version == "0.0.0" else f"{match[1].lower()}_tensorrt", quote)


@rule("Compiled against", rf"TensorRT mismatch\. Compiled against version {_VERSION}, but loaded {_VERSION}")
@rule("but linked", rf"Loaded TensorRT {_VERSION} (?:but|and) linked TensorFlow against TensorRT {_VERSION}")
def _mismatch(process: Process, match: Match[str], quote: Quote) -> None:
    process.open_conversion()
    linked, loaded = match.groups() if "Compiled" in match[0] else match.groups()[::-1]
    process.log.linked_tensorrt, process.log.loaded_tensorrt = linked, loaded
    process.sign("tensorrt_missing" if "0.0.0" in (linked, loaded) else "version_mismatch", quote)


def _sign_rule(keyword: str, name: str, pattern: str, opens: bool) -> None:
    def handle(process: Process, match: Match[str], quote: Quote) -> None:
        if opens:
            process.open_conversion()
        process.sign(name, quote)

    rule(keyword, pattern)(handle)


_sign_rule("Could not find TensorRT", "tensorrt_missing", r"Could not find TensorRT$", opens=True)
_sign_rule("libnvinfer", "tensorrt_missing", r"Could not load dynamic library 'libnvinfer", opens=True)
_sign_rule(
    "libnvinfer", "tensorrt_missing", r"libnvinfer\w*\.so[.\d]*: cannot open shared object file", opens=True
)
_sign_rule(
    "built with TensorRT", "tensorrt_missing", r"(?i)Tensorflow has not been built with TensorRT", opens=True
)
_sign_rule(
    "plan file is not", "version_mismatch", r"The engine plan file is not compatible with this version", False
)
_sign_rule("Version tag", "version_mismatch", r"Version tag does not match", opens=False)
_sign_rule(
    "Incompatible TensorRT", "version_mismatch", r"Incompatible TensorRT (?:major )?version", opens=False
)
_sign_rule(
    "Calibration with FP32", "converter_ran", r"Calibration with FP32 or FP16 is not implemented", opens=True
)
_sign_rule("any TF GPUs", "no_gpu", r"Could not find any TF GPUs", opens=False)
_sign_rule("did nothing", "layout_skipped", r"layout: layout did nothing", opens=False)
_sign_rule(
    "missing QDQ", "int8_downgraded", r"Set engine precision to FP16 due to missing QDQ OP", opens=False
)


@rule("ersion", r"(?i)\b(?:tensorflow|tf)[ _]version(?: is)? *[:=]? *v?([12]\.\d+\.\d+)")
def _tensorflow_version(process: Process, match: Match[str], quote: Quote) -> None:
    process.log.tensorflow_version = match[1]
