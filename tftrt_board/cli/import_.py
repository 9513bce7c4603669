"""`tftrt-board import`: `log_graph` from the shell."""

from __future__ import annotations

import argparse
import os
import warnings
from pathlib import Path
from typing import Any

from tftrt_board.cli.common import viewing_command
from tftrt_board.cli.streams import to_stderr, to_stdout


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("import", help="write a converted model as a small run without weights")
    parser.add_argument("model", metavar="MODEL", help="a SavedModel, a frozen graph or a .meta file")
    parser.add_argument("--logdir", metavar="DIR", required=True, help="the run's folder")
    parser.add_argument("--original", metavar="PATH", help="the model before conversion")
    parser.add_argument("--log", metavar="FILE", help="the converter's log")
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    from tftrt_board.recording.log_graph import log_graph

    log = Path(args.log) if args.log else None  # a string could be taken for the log's text
    with warnings.catch_warnings(record=True) as doubts:
        warnings.simplefilter("always", UserWarning)
        path = log_graph(args.logdir, args.model, args.original, log)
    to_stderr(*(str(doubt.message) for doubt in doubts))
    to_stdout(f"Wrote {os.path.basename(path)}. To see it: {viewing_command(args.logdir)}")
    return 0
