"""`tftrt-board report`: the verdict, the reasons and the findings, which can also gate a CI job."""

from __future__ import annotations

import argparse
import json
from typing import TYPE_CHECKING, Any, List, Optional, Sequence

from tftrt_board.cli import common, gate
from tftrt_board.cli.script import print_script
from tftrt_board.cli.streams import to_stderr, to_stdout
from tftrt_board.model.credentials import masked
from tftrt_board.model.errors import InputError, Notice
from tftrt_board.model.release import dotted
from tftrt_board.model.run import RunKind
from tftrt_board.model.settings import Change

if TYPE_CHECKING:
    from tftrt_board.catalog import RunEntry
    from tftrt_board.views.reports.blocks import Block
    from tftrt_board.views.reports.report_types import ReportedRunJson

_MORE = "Add --details for each finding in full, the native ops and the engines."


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "report", help="print what was converted, why the rest was not, and what to change"
    )
    output = add_report_arguments(parser)
    output.add_argument(
        "--script", action="store_true", help="print only a program that converts the model by its plan"
    )
    gate.add_arguments(parser)
    parser.set_defaults(run=_run)


def add_report_arguments(parser: argparse.ArgumentParser) -> Any:
    """Returns the group of output formats, of which one can be chosen."""
    common.add_input_arguments(parser)
    common.add_run_arguments(parser)
    parser.add_argument("--details", action="store_true", help="also print the native ops and the engines")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print JSON")
    output.add_argument("--markdown", action="store_true", help="print Markdown, for a bug thread")
    return output


def _run(args: argparse.Namespace) -> int:
    if not gate.is_asked(args):
        return print_script(args) if args.script else print_report(args, None)
    if args.script:
        raise InputError("--script prints no report, so it takes no threshold")
    return print_report(args, None, gate.Gate(args))


def print_report(
    args: argparse.Namespace, change: Optional[Change], thresholds: Optional[gate.Gate] = None
) -> int:
    from tftrt_board.cli.terminal import print_document
    from tftrt_board.views.reports.document import run_document
    from tftrt_board.views.reports.markdown import to_markdown
    from tftrt_board.views.reports.report import report_json, run_json

    catalog = common.open_catalog(args)
    listing = catalog.complete_listing()
    options = common.run_options(args, change)
    notices = list(listing.notices)
    runs: List[ReportedRunJson] = []
    blocks: List[Block] = []
    is_detailed, is_shortened = args.details or args.markdown, False
    chosen = common.chosen_runs(listing.runs, args.run_name)
    for entry in chosen:
        title = entry.title
        try:
            analysis = catalog.open(entry.name, options)
            if args.json:
                runs.append(run_json(analysis))
            else:
                arguments = _run_arguments(args, _name_to_type(entry, listing.runs), len(listing.runs))
                blocks += run_document(analysis, title, arguments, is_detailed)
                is_shortened |= not is_detailed and analysis.kind is RunKind.MODEL
            if thresholds:
                thresholds.inspect(analysis, title)
        except InputError as error:
            notices.append(Notice(title, str(error)))
            if thresholds:
                thresholds.refuse(title)
    if args.json:
        to_stdout(json.dumps(report_json(runs, notices)))
    elif blocks and args.markdown:
        to_stdout(*to_markdown(blocks).splitlines())
    elif blocks:
        print_document(blocks)
        to_stdout(*["", _MORE] * is_shortened)
    common.print_notices(notices)
    if not (runs or blocks or _has_raw_engine(notices)):
        return common.UNREADABLE
    only = None if args.run_name is None else [entry.name for entry in chosen]
    misses = thresholds.misses(catalog.unread(only, with_logs=bool(args.fail_on))) if thresholds else []
    to_stderr(*misses)
    return common.FAILED if misses else 0


def _has_raw_engine(notices: List[Notice]) -> bool:
    """Whether a serialized engine was found, and no problem.

    Such a file's whole report is its notice, which gives the trtexec command that exports its layers.
    """
    has_problem = any(notice.is_problem for notice in notices)
    return not has_problem and any(notice.is_of_serialized_engine for notice in notices)


def _name_to_type(run: RunEntry, runs: Sequence[RunEntry]) -> str:
    """A run at the root is named ".". Its title says more, unless another run has that too."""
    is_at_root = run.title != run.name
    return run.title if is_at_root and sum(each.title == run.title for each in runs) == 1 else run.name


def _run_arguments(args: argparse.Namespace, name: str, run_count: int) -> List[str]:
    """The part of this command line that gives one run, with all that bears on its plan."""
    arguments = [args.path]
    if run_count > 1:
        arguments.append(f"--run={name}")
    for flag, paths in (("--original", args.original), ("--log", args.log)):
        arguments += [f"{flag}={path}" for path in paths]
    if args.tensorflow:
        arguments.append(f"--tensorflow={dotted(args.tensorflow)}")
    if args.signature:
        arguments.append(f"--signature={args.signature}")
    for input_name, dims in args.input_shape:
        prefix = f"{input_name}=" if input_name else ""
        arguments.append(f"--input-shape={prefix}{','.join(map(str, dims))}")
    return list(map(masked, arguments))
