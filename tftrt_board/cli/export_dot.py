"""`tftrt-board export -o FILE.dot`: one run's picture, or one engine's layers, for Graphviz."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any, List, Optional

from tftrt_board.cli import common
from tftrt_board.cli.what_if import add_change_arguments, asked_change
from tftrt_board.model.errors import InputError
from tftrt_board.model.wording import listing

if TYPE_CHECKING:
    from tftrt_board.advice.analysis import Analysis
    from tftrt_board.catalog import Catalog, Listing

SUFFIXES = (".dot", ".gv")


def add_dot_arguments(parser: argparse.ArgumentParser) -> None:
    group: Any = parser.add_argument_group("for a DOT file")
    common.add_run_arguments(group)
    group.add_argument("--view", choices=("segments", "layers"), help="of the graph (default: segments)")
    group.add_argument(
        "--open",
        dest="opened",
        action="append",
        default=[],
        metavar="BOX",
        help="draw what is inside this engine or name scope, or inside `all` (repeatable)",
    )
    group.add_argument(
        "--engine-layers",
        nargs="?",
        const="",
        metavar="ENGINE",
        help="draw the layers that TensorRT made of an engine, in place of the graph",
    )
    add_change_arguments(parser.add_argument_group("for a DOT file of a what-if"))


def has_dot_arguments(args: argparse.Namespace) -> bool:
    named = (args.run_name, args.signature, args.view, args.engine_layers)
    return any(each is not None for each in named) or bool(
        args.input_shape or args.opened or asked_change(args)
    )


def dot_text(args: argparse.Namespace, catalog: Catalog, found: Listing) -> str:
    from tftrt_board.views.reports.dot.picture import picture_dot

    if args.engine_layers is not None and (args.view or args.opened or asked_change(args)):
        raise InputError("--engine-layers draws a built engine, so it takes no --view, --open or what-if")
    analysis = _open_run(args, catalog, found)
    if args.engine_layers is not None:
        return _engine_layers(analysis, args.engine_layers)
    view = args.view or "segments"
    return picture_dot(analysis, view, _open_ids(analysis, view, args.opened))


def _open_run(args: argparse.Namespace, catalog: Catalog, found: Listing) -> Analysis:
    names = [run.name for run in common.chosen_runs(found.required_runs(), args.run_name)]
    common.print_notices(found.notices)
    if len(names) > 1:
        raise InputError(f"a DOT file shows one run. Choose with --run: {listing(names, common.MOST_NAMED)}")
    return catalog.open(names[0], common.run_options(args, asked_change(args) or None))


def _open_ids(analysis: Analysis, view: str, asked: List[str]) -> Optional[List[str]]:
    """The ids of the boxes that --open names, and of the boxes around them. None if it names none."""
    from tftrt_board.views.graph.hierarchy import hierarchy_of

    groups = [box for box in hierarchy_of(analysis, view).boxes.values() if box.children]
    ids = []
    for name in asked:
        fitting = [box for box in groups if name in ("all", box.id) or f"/{box.name}".endswith(f"/{name}")]
        if not fitting:
            known = listing([box.name or box.id for box in groups if box.parent], common.MOST_NAMED)
            raise InputError(f"the {view} view has no box {name!r} to open. It has {known or 'none'}")
        for box in fitting:
            ids.append(box.id)
            while box.parent:
                box = box.parent
                ids.append(box.id)
    return ids or None


def _engine_layers(analysis: Analysis, asked: str) -> str:
    from tftrt_board.measured.engine_layers.described import describe_exports
    from tftrt_board.views.reports.dot.layers import layers_dot

    exports = describe_exports(analysis.run)
    if not exports:
        raise InputError("this run has no layer export, and no built engine whose layers can be read")
    names = [export.engine or export.source.path for export in exports]
    fitting = [name for name in dict.fromkeys(names) if not asked or f"/{name}".endswith(f"/{asked}")]
    if len(fitting) != 1:
        known = listing(list(dict.fromkeys(names)), common.MOST_NAMED)
        raise InputError(f"--engine-layers must name one of the engines with layers: {known}")
    return layers_dot(analysis, exports[names.index(fitting[0])])
