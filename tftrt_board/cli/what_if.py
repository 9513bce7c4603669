"""`tftrt-board what-if`: the report that other settings are predicted to give."""

from __future__ import annotations

import argparse
from typing import Any

from tftrt_board.cli import common
from tftrt_board.cli.report import add_report_arguments, print_report
from tftrt_board.model.settings import WHAT_IF_SETTINGS, Change


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "what-if", help="predict a conversion under other settings, without TensorFlow"
    )
    add_report_arguments(parser)
    add_change_arguments(parser.add_argument_group("changes"))
    parser.set_defaults(run=lambda args: print_report(args, asked_change(args)))


def add_change_arguments(change: Any) -> None:
    for name, setting in WHAT_IF_SETTINGS.items():
        if setting.opposite_flag:
            either = change.add_mutually_exclusive_group()
            for flag, value, meaning in (
                (setting.flag, setting.flag_value, setting.help),
                (setting.opposite_flag, setting.default, f"the opposite of {setting.flag}"),
            ):
                either.add_argument(flag, dest=name, action="store_const", const=value, help=meaning)
        else:
            change.add_argument(setting.flag, dest=name, type=common.count, metavar="N", help=setting.help)
    change.add_argument(
        "--assume-supported",
        type=lambda text: text.replace(",", " ").split(),
        action="extend",
        default=[],
        metavar="OP,OP",
        help="op types to take as converted",
    )


def asked_change(args: argparse.Namespace) -> Change:
    settings = {name: getattr(args, name) for name in WHAT_IF_SETTINGS}
    return Change(**settings, assume_supported=frozenset(args.assume_supported))
