"""`tftrt-board extract`: writes a model's built engines out, for trtexec."""

from __future__ import annotations

import argparse
import os
import re
from collections import Counter
from typing import Any, List, Set

from tftrt_board.cli.streams import to_stdout
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import short_engine_name
from tftrt_board.model.release import LAST_TENSORFLOW, Release, dotted, parse_release


def add_parser(subparsers: Any) -> None:
    summary = "write a model's built TensorRT engines to files, and print the trtexec command for each"
    parser = subparsers.add_parser("extract", help=summary, description=summary)
    parser.add_argument("model", metavar="MODEL", help="a converted SavedModel or frozen graph")
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="the folder for the engines")
    parser.add_argument(
        "--tensorrt",
        metavar="VERSION",
        type=_release,
        help="the TensorRT that built the engines, such as 7.2; by default the one usual for the model",
    )
    parser.set_defaults(run=_run)


def _release(text: str) -> Release:
    release = parse_release(text if "." in text else f"{text}.0")
    if release is None:
        raise argparse.ArgumentTypeError(f"{text!r} is not a version such as 8.5")
    return release


def _run(args: argparse.Namespace) -> int:
    from tftrt_board.cli.overwriting import require_not_read
    from tftrt_board.converter.reasons.converters import usual_tensorrt
    from tftrt_board.converter.version import tensorflow_version
    from tftrt_board.graph.flatten import flatten
    from tftrt_board.measured.engine_layers import trtexec
    from tftrt_board.model.wording import plural
    from tftrt_board.readers.files import join
    from tftrt_board.readers.models import read_model, read_serialized_engines
    from tftrt_board.recording import whole

    model = read_model(args.model)
    graph = flatten(model).graph
    engines = {engine.short_name: engine for engine in graph.engines.values()}
    tensorflow = tensorflow_version(model, graph, None)
    tensorrt = args.tensorrt or usual_tensorrt(tensorflow[:2] if tensorflow else LAST_TENSORFLOW)
    taken: Set[str] = set()
    written: Counter[str] = Counter()
    paths, commands = [], []
    with whole.Batch() as batch:
        for name, serialized in read_serialized_engines(args.model):
            path = join(os.path.expanduser(args.output), _file_name(name, taken))
            batch.add(path, serialized)
            engine = engines.get(short_engine_name(name))
            batch_size = trtexec.implicit_batch_size(engine, written[name]) if engine else None
            written[name] += 1
            paths.append(path)
            commands.append(trtexec.trtexec_command(path, tensorrt, batch_size))
        require_not_read(paths, _files_of(args.model))
    if not commands:
        raise InputError(
            f"{args.model} holds no built engine. TF-TRT saves engines only if converter.build() runs on a "
            "GPU before converter.save(), or in TensorFlow 1 with is_dynamic_op=False."
        )
    to_stdout(f"# Wrote {plural(len(commands), 'engine')}. Export the layers with the GPU and the TensorRT")
    to_stdout("# version of the conversion, and keep the JSON files in the model's logdir.")
    to_stdout(f"# The flags are for TensorRT {dotted(tensorrt)}; for another, give --tensorrt VERSION.")
    if tensorrt < trtexec.LAYER_INFO_SINCE:
        to_stdout(
            f"# Before {dotted(trtexec.LAYER_INFO_SINCE)}, trtexec exports only the layers' names and times."
        )
    to_stdout(*commands)
    return 0


def _file_name(engine: str, taken: Set[str]) -> str:
    """A file name for one build of an engine, which is added to `taken`.

    The engine's name comes from the model's file, so it is cleaned of anything that could name a folder.
    """
    stem = re.sub(r"[^A-Za-z0-9_]", "_", short_engine_name(engine))[-100:] or "engine"
    name, number = f"{stem}.engine", 1
    while name.lower() in taken:
        number += 1
        name = f"{stem}.{number}.engine"
    taken.add(name.lower())
    return name


def _files_of(model: str) -> List[str]:
    """The files that the model is read from. Its folder may also hold engines that were extracted before."""
    from tftrt_board.readers.models import locate

    graph, companions = locate(model)
    return [file.path for file in (graph, *companions)]
