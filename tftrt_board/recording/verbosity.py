"""The environment variables that make the converter name each node that it refuses."""

import os
import re
import sys
from typing import Mapping, Optional

VMODULE = "TF_CPP_VMODULE"
MIN_LOG_LEVEL = "TF_CPP_MIN_LOG_LEVEL"
DETAILED_REPORT = "TF_TRT_SHOW_DETAILED_REPORT"

_SEGMENTER_IS_VERBOSE = re.compile(r"(?:^|,)segment=[1-9]")


def vmodule_with_reasons(environ: Mapping[str, str]) -> str:
    """TF_CPP_VMODULE with the segmenter turned up, and the user's other modules as they were."""
    value = environ.get(VMODULE, "")
    if _SEGMENTER_IS_VERBOSE.search(value):
        return value
    others = [entry for entry in value.split(",") if entry and not entry.startswith("segment=")]
    return ",".join([*others, "segment=1"])


def request_reasons() -> None:
    # TensorFlow reads the variable once, while it is imported. Setting it later would only mislead.
    if "tensorflow" not in sys.modules:
        os.environ[VMODULE] = vmodule_with_reasons(os.environ)


def why_no_reasons() -> Optional[str]:
    """What keeps per-node reasons out of this process's log, with the fix."""
    if os.environ.get(MIN_LOG_LEVEL, "0") not in ("", "0"):
        return (
            f"{MIN_LOG_LEVEL}={os.environ[MIN_LOG_LEVEL]} hides the converter's reason for each node. "
            "Set it to 0 before TensorFlow is imported."
        )
    if not _SEGMENTER_IS_VERBOSE.search(os.environ.get(VMODULE, "")):
        return (
            "TensorFlow is already imported, so it is too late to ask the converter for each node's reason. "
            f"Import tftrt_board before tensorflow, or start Python with {VMODULE}=segment=1."
        )
    return None
