"""How to get from a built engine, which only TensorRT can open, to exports that this can read."""

from __future__ import annotations

import shlex
from typing import Optional

from tftrt_board.model.graph import Engine
from tftrt_board.model.release import Release, dotted

LAYER_INFO_SINCE = (8, 2)  # trtexec stops at a flag that it does not know


def trtexec_command(path: str, tensorrt: Release = LAYER_INFO_SINCE, batch: Optional[int] = None) -> str:
    """The command that exports the layers of the engine at `path`, to files beside it."""
    words = ["trtexec", f"--loadEngine={shlex.quote(path)}"]
    if batch:
        words.append(f"--batch={batch}")
    words.append(f"--exportProfile={shlex.quote(f'{path}.profile.json')}")
    if tensorrt >= LAYER_INFO_SINCE:
        words.append(f"--exportLayerInfo={shlex.quote(f'{path}.layers.json')}")
        words += ["--profilingVerbosity=detailed", "--separateProfileRun"]
    return " ".join(words)


def implicit_batch_size(engine: Engine, build_number: int) -> Optional[int]:
    """The value for trtexec's --batch, without which it times a batch of 1. None with dynamic shapes."""
    if engine.use_dynamic_shape:
        return None
    builds = engine.built or ()
    shapes = builds[build_number].input_shapes if build_number < len(builds) else ()
    built_for = shapes[0][0] if shapes and shapes[0] and shapes[0][0] > 0 else None
    return (engine.max_batch_size or built_for) if engine.static else built_for


def how_to_export(path: str) -> str:
    return (
        "is a built TensorRT engine. To export its layers, run this command with the GPU and the TensorRT "
        f"version that built it. Before TensorRT {dotted(LAYER_INFO_SINCE)}, leave out its last three flags. "
        f"For an implicit-batch engine, add --batch=N: {trtexec_command(path)}"
    )
