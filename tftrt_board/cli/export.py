"""`tftrt-board export`: writes the tab as one HTML file, or a drawing as DOT."""

from __future__ import annotations

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tftrt_board.cli import export_dot
from tftrt_board.cli.common import add_input_arguments, open_catalog, print_notices
from tftrt_board.cli.streams import to_stderr, to_stdout
from tftrt_board.model.errors import InputError
from tftrt_board.model.limits import describe_bytes

if TYPE_CHECKING:
    from tftrt_board.catalog import Catalog, Listing


def add_parser(subparsers: Any) -> None:
    summary = (
        "write the tab as one HTML file that works offline and holds no weights, or a run's graph as DOT"
    )
    parser = subparsers.add_parser("export", help=summary, description=summary)
    add_input_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        required=True,
        help="the file to write: DOT if it ends in .dot or .gv, or else HTML",
    )
    export_dot.add_dot_arguments(parser)
    parser.set_defaults(run=_run)


def _page(catalog: Catalog, listing: Listing) -> str:
    from tftrt_board.views.routes.export import export_runs

    page, notices = export_runs(catalog, listing._replace(runs=listing.required_runs()))
    print_notices(notices)
    return page


def _run(args: argparse.Namespace) -> int:
    from tftrt_board.cli.overwriting import require_not_read
    from tftrt_board.recording import whole

    path = os.path.expanduser(args.output)
    is_dot = Path(path).suffix.lower() in export_dot.SUFFIXES
    if not is_dot and export_dot.has_dot_arguments(args):
        raise InputError(
            "the HTML file holds every run and view. These flags need an output that ends in .dot"
        )
    catalog = open_catalog(args)
    listing = catalog.complete_listing()
    require_not_read([path], [args.path, *args.original, *args.log, *args.profile, *catalog.evidence_paths()])
    text = export_dot.dot_text(args, catalog, listing) if is_dot else _page(catalog, listing)
    content = text.encode(errors="replace")
    whole.write_file(path, content)
    tell = to_stderr if whole.is_stdout(path) else to_stdout
    tell(f"Wrote {path} ({describe_bytes(len(content))}).")
    return 0
