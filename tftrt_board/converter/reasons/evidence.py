"""What the files say of how a run was converted."""

from __future__ import annotations

from typing import Dict, Iterator, Set, Tuple

from tftrt_board.converter.reasons.candidate import Rules
from tftrt_board.converter.reasons.converters import usual_tensorrt
from tftrt_board.converter.reasons.judge import message_kind
from tftrt_board.converter.version import tensorflow_release
from tftrt_board.graph.outline import has_unfolded_weights, has_variables
from tftrt_board.model.graph import Graph
from tftrt_board.model.log import ConversionLog, Sign
from tftrt_board.model.memo import memoized
from tftrt_board.model.names import portable_name
from tftrt_board.model.release import parse_release
from tftrt_board.model.run import Run


def rules_of(run: Run, graph: Graph) -> Rules:
    tensorflow = tensorflow_release(run)
    linked = parse_release(run.log.linked_tensorrt if run.log else None)
    engines, settings = graph.engines.values(), run.recording.settings
    precisions = [engine.precision for engine in engines] or [str(settings.precision_mode).upper()]
    modes = [engine.use_dynamic_shape for engine in engines] or [bool(settings.use_dynamic_shape)]
    return Rules(
        tensorflow,
        linked if linked and any(linked) else usual_tensorrt(tensorflow),
        use_dynamic_shape=all(modes),
        int8="INT8" in precisions,
        static_engines=any(engine.static and not engine.use_dynamic_shape for engine in engines),
        after_grappler=_was_converted(run, graph),
    )


def _was_converted(run: Run, graph: Graph) -> bool:
    signs = run.log.signs if run.log else {}
    if graph.engines or Sign.CONVERTER_RAN in signs or Sign.REPORT_FILE in signs:
        return True
    if Sign.TENSORRT_MISSING in signs:
        return False
    if run.is_converted:
        return True
    # Having an original proves little: the user can pair one with a graph that was only frozen.
    return run.original is not None and not has_variables(graph) and not has_unfolded_weights(graph)


@memoized
def logged_converters(log: ConversionLog) -> Tuple[Set[str], Set[str]]:
    """The op types that the log shows to have a converter, and those that it shows to have none."""
    known: Set[str] = set()
    missing: Set[str] = set()
    for op_type, message in set(_messages(log)):
        kind = message_kind(message)
        if kind == "no_converter":
            missing.add(op_type)
        elif kind not in ("device", "graph_output", "unvetted"):
            known.add(op_type)
    for segment in log.segments:
        known.update(segment.nodes.values())
    return known, missing


def _messages(log: ConversionLog) -> Iterator[Tuple[str, str]]:
    yield from ((rejection.op_type, rejection.message) for rejection in log.rejected.values())
    yield from ((row.op_type, row.message) for row in log.op_report if row.message)


def ids_by_logged_name(graph: Graph, log: ConversionLog) -> Dict[str, str]:
    """The `Op.id` for each node name in the log. Importing or calling a graph adds scopes to names."""
    names = [*log.rejected, *(name for segment in log.segments for name in segment.nodes)]
    ids = {name: name for name in names if name in graph.ops}
    # Check the refused names apart: importing renames top-level nodes, but not those inside engines.
    if all(2 * sum(name in ids for name in each) >= len(each) for each in (log.refused_names, names)):
        return ids
    portable = {portable_name(op_id): op_id for op_id in graph.ops}
    return {**{name: portable[key] for name in names if (key := portable_name(name)) in portable}, **ids}
