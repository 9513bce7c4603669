"""`tftrt-board what-if`: the report that other settings are predicted to give."""

from __future__ import annotations

import argparse
from typing import Any

from tftrt_board.cli import common
from tftrt_board.cli.report import add_report_arguments, print_report
from tftrt_board.model.run import Change


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "what-if", help="predict a conversion under other settings, without TensorFlow"
    )
    add_report_arguments(parser)
    change = parser.add_argument_group("changes")
    change.add_argument("--minimum-segment-size", type=common.count, metavar="N")
    change.add_argument(
        "--max-engines", type=common.count, metavar="N", help="the cap on engines; 0 for none"
    )
    mode = change.add_mutually_exclusive_group()
    mode.add_argument("--dynamic-shape", action="store_const", const=True, help="dynamic-shape mode")
    mode.add_argument(
        "--implicit-batch",
        action="store_const",
        const=False,
        dest="dynamic_shape",
        help="implicit batch mode",
    )
    change.add_argument(
        "--assume-supported",
        type=lambda text: text.replace(",", " ").split(),
        action="extend",
        default=[],
        metavar="OP,OP",
        help="op types to take as converted",
    )
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    change = Change(
        args.minimum_segment_size, args.max_engines, args.dynamic_shape, frozenset(args.assume_supported)
    )
    return print_report(args, change)
