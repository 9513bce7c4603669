"""The words and snippets that several findings share."""

from __future__ import annotations

from typing import Sequence

from tftrt_board.advice.findings.context import CheckContext
from tftrt_board.model.graph import Engine

DOCTOR = "tftrt-board doctor"
BUILD_BEFORE_SAVING = "Build the engines before saving, for the input shapes that you serve."
BUILD_AT_RUN_TIME = "Let TensorFlow build the engines at run time."
BUILD_WHERE_SERVED = "Convert and build again on the machine, or in the container, that serves the model."
CONVERT_WITH_A_GPU = (
    "Convert where TensorFlow sees the GPU: check CUDA_VISIBLE_DEVICES, and `--gpus all` for Docker."
)
ASK_THE_PLAN = "The plan of the real run weighs that against the engines that it adds."


def environment_snippet(**variables: object) -> str:
    lines = [f"os.environ[{name!r}] = {str(value)!r}" for name, value in variables.items()]
    return "\n".join(("import os", *lines))


def some_engines(context: CheckContext, engines: Sequence[Engine]) -> str:
    """A sentence's subject, such as "2 of 5 engines". It can be singular, so use "will" or "can"."""
    if len(engines) < len(context.engines):
        return f"{len(engines)} of {len(context.engines)} engines"
    return "The engine" if len(engines) == 1 else f"The {len(engines)} engines"
