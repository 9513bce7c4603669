"""An engine's layers, as JSON for the tab and as text for the report."""

from __future__ import annotations

from collections import defaultdict
from typing import Callable, DefaultDict, List, Optional, Sequence

from tftrt_board.analysis.counts import percent
from tftrt_board.analysis.engine_layers.compare import align_layers
from tftrt_board.analysis.engine_layers.described import DescribedExport, DescribedLayer, describe_exports
from tftrt_board.analysis.engine_layers.traits import REFORMAT, UNKNOWN, is_opaque
from tftrt_board.analysis.wording import duration, plural, shortened
from tftrt_board.model.run import Run
from tftrt_board.views.json_types import Json

_ROWS_IN_TEXT = 5


def layer_totals(run: Run) -> List[Json]:
    """The report's `engine_layers`."""
    return [_totals(export) for export in describe_exports(run)]


def layers_view(run: Run) -> Json:
    exports = describe_exports(run)
    return {
        "exports": [{**_summary(export), "layers": list(map(_layer, export.layers))} for export in exports]
    }


def layers_comparison(a: Run, b: Run) -> Optional[Json]:
    """All of one run's layers against all of another's. None unless both have some."""
    first, second = describe_exports(a), describe_exports(b)
    if not first or not second:
        return None
    rows = align_layers(*([row for export in side for row in export.layers] for side in (first, second)))
    return {
        "a": [_summary(export) for export in first],
        "b": [_summary(export) for export in second],
        "rows": [{"sources": row.sources, "a": _side(row.a), "b": _side(row.b)} for row in rows],
    }


def layer_lines(run: Run) -> List[str]:
    return [line for export in describe_exports(run) for line in _lines(export)]


def layers_comparison_lines(comparison: Optional[Json]) -> List[str]:
    """The totals of a `layers_comparison`, and the rows whose time changed most."""
    if comparison is None:
        return []
    lines = [f"{side.upper()}: {_headline(summary)}" for side in "ab" for summary in comparison[side]]
    if any(summary["total_ms"] is None for side in "ab" for summary in comparison[side]):
        return lines
    changes = [(row["a"]["ms"] or 0.0, row["b"]["ms"] or 0.0, row["sources"]) for row in comparison["rows"]]
    changes.sort(key=lambda change: -abs(change[0] - change[1]))
    lines.append("Largest changes:")
    for before, after, sources in changes[:_ROWS_IN_TEXT]:
        lines.append(f"{_time(before):>10} -> {_time(after):>8}  {shortened(' + '.join(sources))}")
    return lines


def _totals(export: DescribedExport) -> Json:
    total_ms = export.source.total_ms
    return {
        "engine": export.engine,
        "layer_count": len(export.layers),
        "total_ms": total_ms and round(total_ms, 6),
        "source": export.source.path,
    }


def _summary(export: DescribedExport) -> Json:
    """Shares are of time where there is a profile, and of the number of layers otherwise."""
    tells = any(row.tensor_cores is not None for row in export.layers)
    return {
        **_totals(export),
        "times_source": export.source.times_path,
        "iterations": export.source.iterations,
        "detailed": export.source.is_detailed,
        "reformat_share": export.share(row for row in export.layers if row.kind == REFORMAT),
        "tensor_core_share": export.share(row for row in export.layers if row.tensor_cores)
        if tells
        else None,
        "types": _grouped(export, lambda row: row.kind),
        "precisions": _grouped(export, lambda row: row.precision or UNKNOWN),
    }


def _grouped(export: DescribedExport, key: Callable[[DescribedLayer], str]) -> List[Json]:
    groups: DefaultDict[str, List[DescribedLayer]] = defaultdict(list)
    for row in export.layers:
        groups[key(row)].append(row)
    ranked = sorted(groups.items(), key=lambda item: (-export.share(item[1]), item[0]))
    return [
        {"name": name, "count": len(rows), "ms": _ms(rows), "share": export.share(rows)}
        for name, rows in ranked
    ]


def _layer(row: DescribedLayer) -> Json:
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


def _side(rows: Sequence[DescribedLayer]) -> Json:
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


def _headline(summary: Json) -> str:
    time = "no profile" if summary["total_ms"] is None else _time(summary["total_ms"])
    name = shortened(summary["engine"] or summary["source"])
    return f"{name}: {plural(summary['layer_count'], 'layer')}, {time}"


def _lines(export: DescribedExport) -> List[str]:
    summary = _summary(export)
    basis = "time" if export.is_timed else "layers"
    lines = [_headline(summary)]
    for title, key in (("type", "types"), ("precision", "precisions")):
        groups = summary[key][:_ROWS_IN_TEXT]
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
    return [lines[0], *(f"  {line}" for line in lines[1:])]
