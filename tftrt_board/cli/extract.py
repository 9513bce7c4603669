"""`tftrt-board extract`: writes a model's built engines out, for trtexec."""

from __future__ import annotations

import argparse
import re
from pathlib import Path
from typing import Any, Set

from tftrt_board.model.errors import InputError


def add_parser(subparsers: Any) -> None:
    summary = "write a model's built TensorRT engines to files, and print the trtexec command for each"
    parser = subparsers.add_parser("extract", help=summary, description=summary)
    parser.add_argument("model", metavar="MODEL", help="a converted SavedModel or frozen graph")
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="the folder for the engines")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from tftrt_board.analysis.engine_layers.trtexec import trtexec_command
    from tftrt_board.analysis.wording import plural
    from tftrt_board.readers.models import engine_plans

    taken: Set[str] = set()
    commands = []
    for engine, plan in engine_plans(args.model):
        path = Path(args.output).expanduser() / _file_name(engine, taken)
        _write(path, plan)
        commands.append(trtexec_command(str(path)))
    if not commands:
        raise InputError(
            f"{args.model} holds no built engine. TF-TRT saves engines only if converter.build() runs on a "
            "GPU before converter.save(), or in TensorFlow 1 with is_dynamic_op=False."
        )
    print(f"# Wrote {plural(len(commands), 'engine')}. Export the layers with the GPU and the TensorRT")
    print("# version of the conversion, and keep the JSON files in the model's logdir:")
    print("\n".join(commands))
    return 0


def _file_name(engine: str, taken: Set[str]) -> str:
    """An engine's name comes from the file, so it must not choose the folder. It may have several plans."""
    stem = re.sub(r"[^A-Za-z0-9_]", "_", engine.rpartition("/")[2])[-100:] or "engine"
    name, number = f"{stem}.engine", 1
    while name.lower() in taken:
        number += 1
        name = f"{stem}.{number}.engine"
    taken.add(name.lower())
    return name


def _write(path: Path, plan: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(plan)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from error
