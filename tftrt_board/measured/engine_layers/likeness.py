"""Whether two runs' layer times measure the same work, so that a ratio of them means something."""

from __future__ import annotations

from collections import Counter
from typing import List, NamedTuple, Optional, Sequence

from tftrt_board.measured.engine_layers.compare import Aligned
from tftrt_board.measured.engine_layers.described import DescribedExport, DescribedLayer
from tftrt_board.measured.engine_layers.graph import layers_graph
from tftrt_board.measured.engine_layers.traits import NO_OP, REFORMAT, is_opaque
from tftrt_board.model.graph import Graph, TensorSpec, is_converter_made
from tftrt_board.model.names import portable_name
from tftrt_board.model.wording import listing, percent, plural

# Two builds of one network differ in a few shuffles and copies that have names of their own.
_MOST_UNMATCHED_TIME = 0.02


class Side(NamedTuple):
    graph: Optional[Graph]
    exports: Sequence[DescribedExport]

    @property
    def total_ms(self) -> float:
        return sum(export.source.total_ms or 0.0 for export in self.exports)

    @property
    def input_shapes(self) -> List[str]:
        """The engine's input shapes, where its export states them. Empty for a side of several engines."""
        if len(self.exports) != 1:
            return []
        (engine,) = layers_graph(self.exports[0].source).engines.values()
        return sorted(str(TensorSpec(None, spec.shape)) for spec in engine.input_specs if spec.shape)

    @property
    def ops(self) -> Optional[Counter[str]]:
        """The model's ops in the exported engines, if all are known."""
        if self.graph is None or not all(export.engine for export in self.exports):
            return None
        engines = [self.graph.engines[export.engine or ""] for export in self.exports]
        if not all(engine.contents_known for engine in engines):
            return None
        members = (self.graph.ops[op_id] for engine in engines for op_id in engine.members)
        return Counter(
            portable_name(op.name) for op in members if not (op.is_plumbing or is_converter_made(op))
        )


def why_unlike(a: Side, b: Side, rows: Sequence[Aligned]) -> Optional[str]:
    """Why the two sides' total times cannot be compared, or None if they can."""
    untimed = [name for name, side in zip("AB", (a, b)) if not all(each.is_timed for each in side.exports)]
    if untimed:
        return f"{' and '.join(untimed)} {'have' if untimed[1:] else 'has'} layers with no times."
    return _other_ops(a, b) or _other_layers(a, b, rows) or _other_shapes(a, b)


def _other_ops(a: Side, b: Side) -> Optional[str]:
    ops_a, ops_b = a.ops, b.ops
    if ops_a is None or ops_b is None or ops_a == ops_b:
        return None
    in_a, in_b, in_both = (sum(ops.values()) for ops in (ops_a, ops_b, ops_a & ops_b))
    return (
        f"the exports cover different parts of the model. A's exported engines hold {plural(in_a, 'op')} and "
        f"B's {in_b:,}, with {in_both:,} in common."
    )


def _other_shapes(a: Side, b: Side) -> Optional[str]:
    shapes_a, shapes_b = a.input_shapes, b.input_shapes
    if not (shapes_a and shapes_b) or shapes_a == shapes_b:
        return None
    return f"the engines take different shapes, {listing(shapes_a)} in A and {listing(shapes_b)} in B."


def _other_layers(a: Side, b: Side, rows: Sequence[Aligned]) -> Optional[str]:
    # A ForeignNode does not name its ops, so the other side's would seem to have no match.
    if a.ops and b.ops and any(is_opaque(layer.layer) for row in rows for layer in (*row.a, *row.b)):
        return None
    shares = (
        sum(_own_work_ms(row.a) for row in rows if not _is_timed(row.b)) / a.total_ms,
        sum(_own_work_ms(row.b) for row in rows if not _is_timed(row.a)) / b.total_ms,
    )
    unmatched = [
        f"{percent(share)} of {name}'s time"
        for name, share in zip("AB", shares)
        if share > _MOST_UNMATCHED_TIME
    ]
    if unmatched:
        lacking = f"Layers that the other has no time for take {' and '.join(unmatched)}."
        return f"the exports cover different work. {lacking}"
    return None


def _is_timed(layers: List[DescribedLayer]) -> bool:
    return any(row.layer.average_ms is not None for row in layers)


def _own_work_ms(layers: List[DescribedLayer]) -> float:
    """The layers' time without reformats and no-ops, which are a cost of the build and not of the network."""
    return sum(row.layer.average_ms or 0.0 for row in layers if row.kind not in (REFORMAT, NO_OP))
