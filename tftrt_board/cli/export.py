"""`tftrt-board export`: writes the tab as one HTML file."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from tftrt_board.cli.common import add_input_arguments, open_catalog, print_notices
from tftrt_board.model.errors import InputError
from tftrt_board.model.limits import describe_bytes


def add_parser(subparsers: Any) -> None:
    summary = "write the tab as one HTML file that works offline and holds no weights"
    parser = subparsers.add_parser("export", help=summary, description=summary)
    add_input_arguments(parser)
    parser.add_argument("-o", "--output", metavar="FILE", required=True, help="the HTML file to write")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from tftrt_board.views.export import export_runs

    catalog = open_catalog(args)
    listing = catalog.complete_listing()
    page, notices = export_runs(catalog, listing._replace(runs=listing.required_runs()))
    print_notices(notices)
    path, content = Path(args.output).expanduser(), page.encode(errors="replace")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from error
    print(f"Wrote {path} ({describe_bytes(len(content))}).")
    return 0
