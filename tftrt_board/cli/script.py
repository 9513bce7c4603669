"""`tftrt-board report --script`: the program that converts one run's model by its plan."""

from __future__ import annotations

import argparse

from tftrt_board.cli import common
from tftrt_board.cli.streams import to_stdout
from tftrt_board.model.errors import InputError
from tftrt_board.model.lines import MultilineError, shell_line
from tftrt_board.model.run import RunKind

_MOST_NAMED = 20


def print_script(args: argparse.Namespace) -> int:
    catalog = common.open_catalog(args)
    listing = catalog.complete_listing()
    runs = common.chosen_runs(listing.required_runs(), args.run_name)
    common.print_notices(listing.notices)
    models = [run.name for run in runs if run.kind is RunKind.MODEL and run.counts]
    if not models:
        raise InputError(f"a script is written for a model, and {args.path} holds none")
    if len(models) > 1:
        choices = [f"  {shell_line([f'--run={name}'])}" for name in models[:_MOST_NAMED]]
        if len(models) > _MOST_NAMED:
            choices.append(f"  …and {len(models) - _MOST_NAMED:,} more")
        raise MultilineError([f"{args.path} holds {len(models):,} runs. Choose one:", *choices])
    planner = catalog.open(models[0], common.run_options(args)).planner
    assert planner is not None
    to_stdout(*planner.script.rstrip("\n").split("\n"))
    return 0
