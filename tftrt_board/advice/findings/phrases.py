"""The words and snippets that several findings share."""

from __future__ import annotations

DOCTOR = "tftrt-board doctor"
BUILD_BEFORE_SAVING = "Build the engines before saving, for the input shapes that you serve."
BUILD_AT_RUN_TIME = "Let TensorFlow build the engines at run time."
BUILD_WHERE_SERVED = "Convert and build again on the machine, or in the container, that serves the model."
CONVERT_WITH_A_GPU = (
    "Convert where TensorFlow sees the GPU: check CUDA_VISIBLE_DEVICES, and `--gpus all` for Docker."
)
IMPLICIT_BATCH_LIMITS = (
    "In implicit batch mode, the default, TensorRT cannot work on shapes or across the batch."
)
NO_LAYOUT_PASS_TITLE = "Converted without a visible GPU, it seems, so batch norms stayed native"
NO_LAYOUT_PASS_CAUSE = (
    "This TensorFlow converts batch norms only in NCHW. Grappler's layout pass rewrites them to that, "
    "but only when it sees a GPU"
)
NO_LAYOUT_PASS_REMEDY = f"{CONVERT_WITH_A_GPU} This command lists the GPUs that it sees."


def environment_snippet(**variables: object) -> str:
    lines = [f"os.environ[{name!r}] = {str(value)!r}" for name, value in variables.items()]
    return "\n".join(("import os", *lines))
