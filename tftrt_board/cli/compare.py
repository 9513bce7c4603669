"""`tftrt-board compare`: two runs, a run and its original, or all the runs of a logdir."""

from __future__ import annotations

import argparse
import json
from typing import TYPE_CHECKING, Any, List

from tftrt_board.cli import common
from tftrt_board.model.errors import InputError
from tftrt_board.model.run import RunKind

if TYPE_CHECKING:
    from tftrt_board.analysis.analysis import Analysis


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
    comparable = [run for run in runs if run.kind is RunKind.MODEL] or [
        run for run in runs if run.kind is RunKind.ENGINE
    ]
    return [catalog.open(run.name) for run in comparable or runs]


def _only(path: str) -> Analysis:
    first, *others = _open(path)
    if others:
        names = ", ".join(each.run.name for each in (first, *others[:9]))
        raise InputError(f"{path} holds several runs ({names}); give the folder or the file of one")
    return first


def _run(args: argparse.Namespace) -> int:
    from tftrt_board.cli.terminal import print_document
    from tftrt_board.views.comparison import brief_view, comparison_view, fates_view
    from tftrt_board.views.comparison_document import comparison_document
    from tftrt_board.views.report import FORMAT

    runs = [_only(args.a), _only(args.b)] if args.b else _open(args.a)
    result = comparison_view(*runs) if args.b else {}
    result.update(format=FORMAT, runs=[brief_view(each) for each in runs])
    for brief, path in zip(result["runs"], (args.a, args.b) if args.b else ()):
        brief["name"] = path
    first, last = runs[0], runs[-1]
    if args.b and first.kind is RunKind.MODEL and last.kind is RunKind.MODEL and not first.run.is_converted:
        result["original"] = fates_view(last, first.graph)["ops"]
    elif len(runs) == 1:
        result["original"] = fates_view(last)["ops"]
    if args.json:
        print(json.dumps(result))
    else:
        print_document(comparison_document(result))
    return 0
