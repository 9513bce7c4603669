"""`tftrt-board compare`: two runs, a run and its original, or all the runs of a logdir."""

from __future__ import annotations

import argparse
import json
from typing import TYPE_CHECKING, Any, List

from tftrt_board.cli import common
from tftrt_board.cli.streams import to_stdout
from tftrt_board.model.errors import InputError
from tftrt_board.model.run import RunKind

if TYPE_CHECKING:
    from tftrt_board.advice.analysis import Analysis


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("compare", help="show what moved between two conversions")
    parser.add_argument(
        "a", metavar="A", help="a run, a model or a layer export; alone, a logdir or a run with its original"
    )
    parser.add_argument("b", metavar="B", nargs="?", help="the one to compare it with")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run=_run)


def _open(path: str) -> List[Analysis]:
    from tftrt_board.catalog import Catalog

    catalog = Catalog({"": path})
    listing = catalog.complete_listing()
    runs = listing.required_runs()
    common.print_notices(listing.notices)
    models = [run for run in runs if run.kind is RunKind.MODEL]
    engines = [run for run in runs if run.kind is RunKind.ENGINE]
    return [catalog.open(run.name) for run in models or engines or runs]


def _only(path: str) -> Analysis:
    runs = _open(path)
    if len(runs) > 1:
        names = ", ".join(each.run.title for each in runs[: common.MOST_NAMED])
        raise InputError(f"{path} holds several runs ({names}); give the folder or the file of one")
    return runs[0]


def _run(args: argparse.Namespace) -> int:
    from tftrt_board.cli.terminal import print_document
    from tftrt_board.views.reports.compare_report import compare_all, compare_json, compare_two
    from tftrt_board.views.reports.comparison_document import comparison_document

    report = (
        compare_two(_only(args.a), _only(args.b), args.a, args.b) if args.b else compare_all(_open(args.a))
    )
    if args.json:
        to_stdout(json.dumps(compare_json(report)))
    else:
        print_document(comparison_document(report))
    return 0
