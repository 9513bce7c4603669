"""`tftrt-board fix`: rewrite a model so that its engines build and hold more of it, with the same outputs."""

from __future__ import annotations

import argparse
import json
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, Mapping

from tftrt_board.cli import common
from tftrt_board.cli.progress import long_step
from tftrt_board.cli.streams import to_stderr, to_stdout
from tftrt_board.model.lines import MultilineError
from tftrt_board.model.settings import SETTINGS
from tftrt_board.recording.sweep import parse_value

if TYPE_CHECKING:
    from tftrt_board.fixing.given_model import GivenModel
    from tftrt_board.model.run import Recording


def add_parser(subparsers: Any) -> None:
    summary = "rewrite a model so that its engines build and hold more of it, with the same outputs"
    parser = subparsers.add_parser("fix", help=summary, description=summary)
    path = os.path.expanduser
    parser.add_argument(
        "model", metavar="MODEL", type=path, help="an unconverted SavedModel, or a frozen graph"
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=path,
        metavar="DIR",
        help="a new or empty folder, for the rewritten model and the script that converts it",
    )
    parser.add_argument("--logdir", type=path, help="record the conversions before and after, for the tab")
    common.add_example_argument(
        parser, "compare the outputs on this batch of real inputs, not on random ones"
    )
    common.add_shape_argument(
        parser, "fix an input's sizes, such as 'images=?,224,224,3', where ? stays open", can_be_open=True
    )
    parser.add_argument(
        "--keep-native",
        action="append",
        default=[],
        type=_op_name,
        metavar="NAME",
        help="keep this op, or every op of this scope, in TensorFlow under any settings (repeatable)",
    )
    parser.add_argument(
        "--drop-asserts", action="store_true", help="drop the model's Assert and CheckNumerics ops"
    )
    default = SETTINGS["precision_mode"].default
    parser.add_argument(
        "--precision-mode",
        default=default,
        metavar="P",
        help=f"FP32, FP16 or INT8, for the conversions and the script (default: {default})",
    )
    parser.add_argument(
        "--signature", metavar="KEY", help="the signature to rewrite (default: serving_default)"
    )
    common.add_python_argument(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.set_defaults(run=_run)


def _op_name(text: str) -> str:
    """The name as people paste it: a tensor's has a port, and a scope's may end in a slash."""
    name = re.sub(r":\d+$", "", text.strip()).strip("/")
    if not name:
        raise argparse.ArgumentTypeError("it needs the name of an op or a scope")
    return name


def _run(args: argparse.Namespace) -> int:
    from tftrt_board.cli.terminal import print_document
    from tftrt_board.fixing import destination
    from tftrt_board.fixing.fixer import Fixer, FixFailed
    from tftrt_board.fixing.given_model import fixed_shapes, narrowed, read_given_model
    from tftrt_board.fixing.summary import Summary
    from tftrt_board.recording import folders, whole
    from tftrt_board.recording.feeds import read_feeds
    from tftrt_board.recording.toolchain import Toolchain
    from tftrt_board.rewriter.choices import Choices

    folders.require_local(args.output, "-o")
    precision, output = parse_value("precision_mode", args.precision_mode), Path(args.output)
    given = read_given_model(args.model, args.signature)
    shapes = fixed_shapes(given.inputs, args.input_shape)
    examples = read_feeds(narrowed(given.inputs, shapes), (), args.example)
    choices = Choices(drop_asserts=args.drop_asserts, named=args.keep_native)
    destination.require_outside(args.output, "-o", given.path)
    destination.require_outside(args.logdir, "--logdir", given.path)
    folders.require_unused(output)
    with long_step("Checking TensorFlow and TensorRT"):
        toolchain = Toolchain(args.python)
    with whole.workspace(output) as scratch:
        destination.require_writable_logdir(args.logdir, output)
        try:
            result = Fixer(given, toolchain, precision, shapes, examples, choices, scratch, long_step).run()
        except FixFailed as failure:
            to_stderr(f"tftrt-board: {failure}", "No model was written.")
            if args.logdir and failure.runs:
                to_stderr(f"The converter's log is in the runs under {_record(args, given, failure.runs)}.")
            return common.FAILED
        destination.deliver(result.model, result.script, scratch, output)
    if args.logdir:
        _record(args, given, result.runs)
    summary = Summary(result, given, shapes)
    if args.json:
        to_stdout(*json.dumps(summary.to_json(), indent=2).splitlines())
    else:
        print_document(summary.document(args.output, args.logdir and common.viewing_command(args.logdir)))
    return 0


def _record(args: argparse.Namespace, given: GivenModel, runs: Mapping[str, Recording]) -> str:
    from tftrt_board.readers.files import join
    from tftrt_board.recording import folders
    from tftrt_board.recording.writer import KeptLocally, write_recording

    name = folders.claim(args.logdir, f"{common.runs_folder(args.logdir, given.name, given.path)}/fix")
    failures = []
    for role, recording in runs.items():
        try:
            write_recording(join(args.logdir, f"{name}/{role}"), recording)
        except KeptLocally as kept:  # the next run must be kept too
            failures.append(str(kept))
    if failures:
        raise MultilineError(failures)
    return join(args.logdir, name)
