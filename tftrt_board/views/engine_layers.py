"""An engine's layers, as JSON for the tab and as text for the report."""

from __future__ import annotations

from collections import defaultdict
from typing import (
    Callable,
    DefaultDict,
    List,
    Optional,
    Sequence,
    TypedDict,
)

from tftrt_board.analysis.counts import percent
from tftrt_board.analysis.engine_layers.compare import align_layers
from tftrt_board.analysis.engine_layers.described import DescribedExport, DescribedLayer, describe_exports
from tftrt_board.analysis.engine_layers.traits import REFORMAT, UNKNOWN, is_opaque
from tftrt_board.analysis.wording import duration, plural, shortened
from tftrt_board.model.run import Run

_ROWS_IN_TEXT = 5


class ExportTotalsJson(TypedDict):
    engine: Optional[str]  # the TRTEngineOp that it belongs to
    layer_count: int
    total_ms: Optional[float]
    source: str


class LayerGroupJson(TypedDict):
    name: str
    count: int
    ms: Optional[float]
    share: float


class ExportSummaryJson(ExportTotalsJson):
    """Shares are of time where there is a profile, and of the number of layers otherwise."""

    times_source: Optional[str]
    iterations: Optional[int]
    detailed: bool
    reformat_share: float
    tensor_core_share: Optional[float]
    types: List[LayerGroupJson]
    precisions: List[LayerGroupJson]


class LayerJson(TypedDict):
    name: str
    type: str
    precision: Optional[str]
    tactic: Optional[str]
    tensor_cores: Optional[bool]
    ms: Optional[float]
    ops: List[str]  # in the run's graph: the TensorFlow ops in the layer, or else the layer itself
    opaque: bool  # a ForeignNode, whose name lists only its first op and its last


class LayerExportJson(ExportSummaryJson):
    layers: List[LayerJson]


class LayersJson(TypedDict):
    exports: List[LayerExportJson]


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


def layer_totals(run: Run) -> List[ExportTotalsJson]:
    """The report's `engine_layers`."""
    return [_totals(export) for export in describe_exports(run)]


def layers_view(run: Run) -> LayersJson:
    exports = describe_exports(run)
    return {
        "exports": [{**_summary(export), "layers": list(map(_layer, export.layers))} for export in exports]
    }


def layers_comparison(a: Run, b: Run) -> Optional[LayersComparisonJson]:
    """All of one run's layers against all of another's. None unless both have some."""
    first, second = describe_exports(a), describe_exports(b)
    if not first or not second:
        return None
    rows = align_layers(_all_layers(first), _all_layers(second))
    return {
        "a": [_summary(export) for export in first],
        "b": [_summary(export) for export in second],
        "rows": [{"sources": row.sources, "a": _side(row.a), "b": _side(row.b)} for row in rows],
    }


def _all_layers(exports: Sequence[DescribedExport]) -> List[DescribedLayer]:
    return [layer for export in exports for layer in export.layers]


def layer_lines(run: Run) -> List[str]:
    return [line for export in describe_exports(run) for line in _lines(export)]


def layers_comparison_lines(comparison: LayersComparisonJson) -> List[str]:
    """The totals of a `layers_comparison`, and the rows whose time changed most."""
    lines = [f"A: {_headline(summary)}" for summary in comparison["a"]]
    lines += [f"B: {_headline(summary)}" for summary in comparison["b"]]
    if any(summary["total_ms"] is None for summary in comparison["a"] + comparison["b"]):
        return lines
    changes = [(row["a"]["ms"] or 0.0, row["b"]["ms"] or 0.0, row["sources"]) for row in comparison["rows"]]
    changes.sort(key=lambda change: -abs(change[0] - change[1]))
    lines.append("Largest changes:")
    for before, after, sources in changes[:_ROWS_IN_TEXT]:
        lines.append(f"{_time(before):>10} -> {_time(after):>8}  {shortened(' + '.join(sources))}")
    return lines


def _totals(export: DescribedExport) -> ExportTotalsJson:
    total_ms = export.source.total_ms
    return {
        "engine": export.engine,
        "layer_count": len(export.layers),
        "total_ms": None if total_ms is None else round(total_ms, 6),
        "source": export.source.path,
    }


def _summary(export: DescribedExport) -> ExportSummaryJson:
    tells_tensor_cores = any(row.tensor_cores is not None for row in export.layers)
    on_tensor_cores = [row for row in export.layers if row.tensor_cores]
    return {
        **_totals(export),
        "times_source": export.source.times_path,
        "iterations": export.source.iterations,
        "detailed": export.source.is_detailed,
        "reformat_share": export.share(row for row in export.layers if row.kind == REFORMAT),
        "tensor_core_share": export.share(on_tensor_cores) if tells_tensor_cores else None,
        "types": _grouped(export, lambda row: row.kind),
        "precisions": _grouped(export, lambda row: row.precision or UNKNOWN),
    }


def _grouped(export: DescribedExport, key: Callable[[DescribedLayer], str]) -> List[LayerGroupJson]:
    groups: DefaultDict[str, List[DescribedLayer]] = defaultdict(list)
    for row in export.layers:
        groups[key(row)].append(row)
    ranked = sorted(groups.items(), key=lambda item: (-export.share(item[1]), item[0]))
    return [
        {"name": name, "count": len(rows), "ms": _ms(rows), "share": export.share(rows)}
        for name, rows in ranked
    ]


def _layer(row: DescribedLayer) -> LayerJson:
    return {
        "name": row.layer.name,
        "type": row.kind,
        "precision": row.precision,
        "tactic": row.layer.tactic,
        "tensor_cores": row.tensor_cores,
        "ms": row.layer.average_ms,
        "ops": row.ops,
        "opaque": is_opaque(row.layer),
    }


def _side(rows: Sequence[DescribedLayer]) -> AlignedSideJson:
    return {
        "layers": [row.layer.name for row in rows],
        "precisions": sorted({row.precision for row in rows if row.precision}),
        "ms": _ms(rows),
    }


def _ms(rows: Sequence[DescribedLayer]) -> Optional[float]:
    times = [row.layer.average_ms for row in rows if row.layer.average_ms is not None]
    return sum(times) if times else None


def _time(ms: float) -> str:
    return duration(1000 * ms)


def _headline(summary: ExportSummaryJson) -> str:
    time = "no profile" if summary["total_ms"] is None else _time(summary["total_ms"])
    name = shortened(summary["engine"] or summary["source"])
    return f"{name}: {plural(summary['layer_count'], 'layer')}, {time}"


def _lines(export: DescribedExport) -> List[str]:
    summary = _summary(export)
    basis = "time" if export.is_timed else "layers"
    lines = []
    for title, ranked in (("type", summary["types"]), ("precision", summary["precisions"])):
        groups = ranked[:_ROWS_IN_TEXT]
        if any(group["name"] != UNKNOWN for group in groups):
            shares = ", ".join(f"{shortened(group['name'])} {percent(group['share'])}" for group in groups)
            lines.append(f"Share of {basis} by {title}: {shares}")
    if summary["tensor_core_share"] is not None:
        lines.append(
            f"Share of {basis} on Tensor Cores, by tactic name: {percent(summary['tensor_core_share'])}"
        )
    if export.is_timed:
        slowest = sorted(export.layers, key=lambda row: -(row.layer.average_ms or 0))[:_ROWS_IN_TEXT]
        lines.append("Slowest layers:")
        lines += [f"{_time(row.layer.average_ms or 0):>10}  {shortened(row.label)}" for row in slowest]
    return [_headline(summary), *(f"  {line}" for line in lines)]
