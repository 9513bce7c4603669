"""Two runs' engine layers side by side, as JSON and as text."""

from __future__ import annotations

import textwrap
from typing import List, Optional, Sequence, TypedDict

from tftrt_board.measured.engine_layers.compare import align_layers
from tftrt_board.measured.engine_layers.described import DescribedExport, DescribedLayer, describe_exports
from tftrt_board.measured.engine_layers.likeness import Side, why_unlike
from tftrt_board.model.run import Run
from tftrt_board.model.wording import duration_of_ms, shortened
from tftrt_board.views.panels.engine_layers.one_run import (
    ExportSummaryJson,
    export_summary,
    headline,
    total_ms_of,
)

_ROWS_IN_TEXT = 5
_LINE_WIDTH = 100
_AS_FAST = 1.005


class AlignedSideJson(TypedDict):
    layers: List[str]
    precisions: List[str]
    ms: Optional[float]


class AlignedRowJson(TypedDict):
    sources: Sequence[str]
    a: AlignedSideJson
    b: AlignedSideJson


class LayersComparisonJson(TypedDict):
    a: List[ExportSummaryJson]
    b: List[ExportSummaryJson]
    rows: List[AlignedRowJson]
    speedup: Optional[float]  # A's total over B's, where both measure the same work
    no_speedup_reason: Optional[str]


def layers_comparison(a: Run, b: Run) -> Optional[LayersComparisonJson]:
    """All of one run's layers against all of another's. None unless both have some."""
    first, second = describe_exports(a), describe_exports(b)
    if not first or not second:
        return None
    if all(any(export.is_timed for export in exports) for exports in (first, second)):
        # Serialized engines have no times, which would keep the timed exports from being compared.
        first, second = (
            [each for each in exports if not each.source.serialized] for exports in (first, second)
        )
    rows = align_layers(_all_layers(first), _all_layers(second))
    sides = Side(a.graph, first), Side(b.graph, second)
    reason = why_unlike(*sides, rows)
    return {
        "a": [export_summary(export) for export in first],
        "b": [export_summary(export) for export in second],
        "rows": [{"sources": row.sources, "a": _side(row.a), "b": _side(row.b)} for row in rows],
        "speedup": None if reason else sides[0].total_ms / sides[1].total_ms,
        "no_speedup_reason": reason and f"No ratio of the layers' times is given: {reason}",
    }


def _all_layers(exports: Sequence[DescribedExport]) -> List[DescribedLayer]:
    return [layer for export in exports for layer in export.layers]


def _side(rows: Sequence[DescribedLayer]) -> AlignedSideJson:
    return {
        "layers": [row.layer.name for row in rows],
        "precisions": sorted({row.precision for row in rows if row.precision}),
        "ms": total_ms_of(rows),
    }


def layers_comparison_lines(comparison: LayersComparisonJson) -> List[str]:
    """The totals of a `layers_comparison`, and the rows whose time changed most."""
    lines = [f"A: {headline(summary)}" for summary in comparison["a"]]
    lines += [f"B: {headline(summary)}" for summary in comparison["b"]]
    if not comparison["speedup"]:
        return lines + textwrap.wrap(comparison["no_speedup_reason"] or "", _LINE_WIDTH)
    lines.append(f"By the sum of its layers' times, B is {_ratio_text(comparison['speedup'])}.")
    changes = [(row["a"]["ms"] or 0.0, row["b"]["ms"] or 0.0, row["sources"]) for row in comparison["rows"]]
    changes.sort(key=lambda change: -abs(change[0] - change[1]))
    lines.append("Largest changes:")
    for before, after, sources in changes[:_ROWS_IN_TEXT]:
        times = f"{duration_of_ms(before):>10} -> {duration_of_ms(after):>8}"
        lines.append(f"{times}  {shortened(' + '.join(sources))}")
    return lines


def _ratio_text(speedup: float) -> str:
    ratio = max(speedup, 1 / speedup)
    return "as fast" if ratio < _AS_FAST else f"{ratio:.2f} × {'faster' if speedup > 1 else 'slower'}"
