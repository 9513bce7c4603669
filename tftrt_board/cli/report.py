"""`tftrt-board report`: the verdict, the reasons and the findings, which can also gate a CI job."""

from __future__ import annotations

import argparse
import json
import sys
from typing import TYPE_CHECKING, Any, Callable, Iterator, List, Optional, Set

from tftrt_board.cli import common
from tftrt_board.cli.script import print_script
from tftrt_board.model.errors import InputError, Notice
from tftrt_board.model.run import FINDING_CODES, RunKind
from tftrt_board.model.settings import Change

if TYPE_CHECKING:
    from tftrt_board.analysis.analysis import Analysis
    from tftrt_board.views.blocks import Block
    from tftrt_board.views.report_types import ReportedRunJson


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "report", help="print what was converted, why the rest was not, and what to change"
    )
    output = add_report_arguments(parser)
    output.add_argument(
        "--script", action="store_true", help="print only a program that converts the model by its plan"
    )
    gate = parser.add_argument_group("thresholds (exit status 1 if a run misses one)")
    gate.add_argument(
        "--min-coverage", type=_coverage, metavar="PERCENT", help="the least share of ops: 80, 80%% or 0.8"
    )
    gate.add_argument("--max-engines", type=common.count, metavar="N", help="the most engines")
    gate.add_argument(
        "--fail-on",
        type=_codes,
        action="extend",
        default=[],
        metavar="CODE",
        help="a finding's code (repeatable, or with commas)",
    )
    parser.set_defaults(run=_run)


def add_report_arguments(parser: argparse.ArgumentParser) -> Any:
    """Returns the group of output formats, of which one can be chosen."""
    common.add_input_arguments(parser)
    add_run_arguments(parser)
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print JSON")
    output.add_argument("--markdown", action="store_true", help="print Markdown, for a bug thread")
    return output


def add_run_arguments(parser: Any) -> None:
    parser.add_argument("--run", dest="run_name", metavar="NAME", help="only this run, of those in PATH")
    parser.add_argument("--signature", metavar="KEY", help="of a SavedModel (default: the converted one)")
    parser.add_argument(
        "--input-shape",
        type=common.input_shape,
        action="append",
        default=[],
        metavar="[NAME=]DIMS",
        help="an input's shape, for the FLOP estimate and the script: images=8,224,224,3 (repeatable)",
    )


def _coverage(text: str) -> float:
    number = text.strip().rstrip("%")
    try:
        value = float(number)
    except ValueError:
        value = -1.0
    if not 0 <= value <= 100:
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage from 0 to 100")
    if "%" in text or value > 1:
        return value / 100
    if number == "1":
        raise argparse.ArgumentTypeError("1 could mean 1% or everything; write 1% or 100")
    return value


def _codes(text: str) -> List[str]:
    codes = text.lower().replace("-", "_").replace(",", " ").split()
    for code in codes:
        if code not in FINDING_CODES:
            raise argparse.ArgumentTypeError(
                f"there is no finding {code!r}; the codes are {', '.join(FINDING_CODES)}"
            )
    return codes


def _run(args: argparse.Namespace) -> int:
    if args.script:
        if args.min_coverage is not None or args.max_engines is not None or args.fail_on:
            raise InputError("--script prints no report, so it takes no threshold")
        return print_script(args)
    misses: List[str] = []
    kinds: Set[RunKind] = set()

    def inspect(analysis: Analysis) -> None:
        misses.extend(_misses(args, analysis))
        kinds.add(analysis.kind)

    status = print_report(args, None, inspect)
    if args.min_coverage is not None and RunKind.MODEL not in kinds:
        misses.append(f"{args.path}: coverage is unknown, since there is no model")
    for miss in misses:
        print(common.printable(miss), file=sys.stderr)
    if status:
        return status
    return common.MISSED_THRESHOLD if misses else 0


def _misses(args: argparse.Namespace, analysis: Analysis) -> Iterator[str]:
    name, counts, log = analysis.run.name, analysis.counts, analysis.run.log
    is_model = analysis.kind is RunKind.MODEL
    if args.min_coverage is not None and (is_model or analysis.run.error):
        if counts.coverage is None:
            yield f"{name}: coverage is unknown, since the file does not hold the engines' contents"
        elif counts.coverage < args.min_coverage:
            yield f"{name}: coverage is {counts.coverage:.1%}, below {args.min_coverage:.1%}"
    engines = counts.engine_count if is_model or log is None else len(log.engine_names)
    if args.max_engines is not None and engines > args.max_engines:
        yield f"{name}: {engines} engines are more than {args.max_engines}"
    yield from (
        f"{name}: {each.code}: {each.title}" for each in analysis.findings if each.code in args.fail_on
    )


def print_report(
    args: argparse.Namespace, change: Optional[Change], inspect: Callable[[Analysis], None] = lambda _: None
) -> int:
    from tftrt_board.catalog import Options
    from tftrt_board.cli.terminal import print_document
    from tftrt_board.views.document import run_document
    from tftrt_board.views.markdown import to_markdown
    from tftrt_board.views.report import report_json, run_json

    catalog = common.open_catalog(args)
    listing = catalog.complete_listing()
    options = Options(args.signature, {}, dict(args.input_shape), change)
    notices = list(listing.notices)
    runs: List[ReportedRunJson] = []
    blocks: List[Block] = []
    for entry in common.chosen_runs(listing.runs, args.run_name):
        title = args.path if entry.name == "." else entry.name
        try:
            analysis = catalog.open(entry.name, options)
            if args.json:
                runs.append(run_json(analysis))
            else:
                blocks += run_document(analysis, title, _run_arguments(args, entry.name, len(listing.runs)))
            inspect(analysis)
        except InputError as error:
            notices.append(Notice(title, str(error)))
    if args.json:
        print(json.dumps(report_json(runs, notices)))
    elif blocks and args.markdown:
        print(common.printable(to_markdown(blocks)), end="")
    elif blocks:
        print_document(blocks)
    common.print_notices(notices)
    is_recognised = runs or blocks or not any(notice.is_problem for notice in notices)  # as a raw engine is
    return 0 if is_recognised else common.UNREADABLE


def _run_arguments(args: argparse.Namespace, name: str, run_count: int) -> List[str]:
    """The part of this command line that gives one run, with all that bears on its plan."""
    arguments = [args.path]
    if run_count > 1:
        arguments.append(f"--run={name}")
    for flag, paths in (("--original", args.original), ("--log", args.log)):
        arguments += [f"{flag}={path}" for path in paths]
    if args.signature:
        arguments.append(f"--signature={args.signature}")
    for input_name, dims in args.input_shape:
        prefix = f"{input_name}=" if input_name else ""
        arguments.append(f"--input-shape={prefix}{','.join(map(str, dims))}")
    return arguments
