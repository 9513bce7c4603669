"""An engine's layers, as JSON for the tab and as text for the report."""

from __future__ import annotations

from collections import defaultdict
from typing import Callable, DefaultDict, Iterator, List, Literal, Mapping, Optional, Sequence, TypedDict

from tftrt_board.measured.engine_layers.described import (
    SERIALIZED_ENGINE_NOTE,
    DescribedExport,
    DescribedLayer,
    describe_exports,
)
from tftrt_board.measured.engine_layers.traits import (
    REFORMAT,
    UNKNOWN,
    is_fused,
    is_opaque,
    reformatted_layer,
)
from tftrt_board.model.run import Run
from tftrt_board.model.wording import duration_of_ms, listing, percent, plural, shape_list, shortened

_ROWS_IN_TEXT = 5


class ExportTotalsJson(TypedDict):
    engine: Optional[str]  # the TRTEngineOp that it belongs to
    layer_count: int
    total_ms: Optional[float]
    source: str
    fused_count: int  # layers whose names list several of the network's
    reformat_count: int
    from_plan: bool  # read from a serialized engine, whose format is undocumented, and not from an export
    built_for: Optional[str]  # a serialized engine's input shapes, where they are stated
    notes: List[str]


class LayerGroupJson(TypedDict):
    name: str
    count: int
    ms: Optional[float]
    share: float


class ExportSummaryJson(ExportTotalsJson):
    """An export's summary. Shares are of time if there is a profile, and else of the number of layers."""

    times_source: Optional[str]
    iterations: Optional[int]
    detailed: bool
    reformat_share: float
    tensor_core_share: Optional[float]
    types: List[LayerGroupJson]
    precisions: List[LayerGroupJson]


class ReformatJson(TypedDict):
    """Where a reformat was put, going by its name."""

    side: Literal["before", "after"]
    layer: str
    ops: List[str]  # the TensorFlow ops in that layer


class LayerJson(TypedDict):
    name: str
    type: str
    precision: Optional[str]
    tactic: Optional[str]
    tensor_cores: Optional[bool]
    ms: Optional[float]
    ops: List[str]  # in the run's graph: the TensorFlow ops in the layer, or else the layer itself
    opaque: bool  # a ForeignNode, whose name lists only its first op and its last
    fused: bool
    reformat: Optional[ReformatJson]


class ReportedLayersJson(ExportTotalsJson):
    layers: List[LayerJson]


class LayerExportJson(ExportSummaryJson):
    layers: List[LayerJson]


class LayersJson(TypedDict):
    exports: List[LayerExportJson]
    unread: List[str]  # built engines with no export, whose serialized form gave no layers


def layer_totals(run: Run) -> List[ReportedLayersJson]:
    """The report's `engine_layers`."""
    return [{**_totals(export), "layers": _layers(export)} for export in describe_exports(run)]


def layers_view(run: Run) -> LayersJson:
    exports = describe_exports(run)
    return {
        "exports": [{**export_summary(export), "layers": _layers(export)} for export in exports],
        "unread": _unread(run, exports),
    }


def _unread(run: Run, exports: Sequence[DescribedExport]) -> List[str]:
    if not (run.has_serialized_engines and run.graph):
        return []
    shown = {export.engine for export in exports}
    return [name for name, engine in run.graph.engines.items() if engine.built and name not in shown]


def layer_lines(run: Run) -> List[str]:
    exports = describe_exports(run)
    lines = [line for export in exports for line in _lines(export)]
    if unread := _unread(run, exports):
        lines.append(f"The layers of {listing(unread)} could not be read from the serialized engine.")
        lines.append("tftrt-board extract prints the command that exports them on a GPU.")
    return lines


def serialized_engine_notes(export: DescribedExport) -> List[str]:
    return [SERIALIZED_ENGINE_NOTE, *_copies_note(export)] if export.source.serialized else []


def _copies_note(export: DescribedExport) -> List[str]:
    count = export.source.serialized.unlisted_copies if export.source.serialized else 0
    return [f"Not listed: {plural(count, 'step')} named as a tensor's copy."] if count else []


def _totals(export: DescribedExport) -> ExportTotalsJson:
    total_ms = export.source.total_ms
    return {
        "engine": export.engine,
        "layer_count": len(export.layers),
        "total_ms": None if total_ms is None else round(total_ms, 6),
        "source": export.source.path,
        "fused_count": sum(is_fused(row.layer) for row in export.layers),
        "reformat_count": sum(row.kind == REFORMAT for row in export.layers),
        "from_plan": export.source.serialized is not None,
        "built_for": _built_for(export),
        "notes": serialized_engine_notes(export),
    }


def _built_for(export: DescribedExport) -> Optional[str]:
    shapes = export.source.serialized.input_shapes if export.source.serialized else ()
    return shape_list(shapes, "?") or None


def export_summary(export: DescribedExport) -> ExportSummaryJson:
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
        {"name": name, "count": len(rows), "ms": total_ms_of(rows), "share": export.share(rows)}
        for name, rows in ranked
    ]


def _layers(export: DescribedExport) -> List[LayerJson]:
    by_name = {row.layer.name: row for row in export.layers}
    return [_layer(row, _reformat(row, by_name)) for row in export.layers]


def _reformat(row: DescribedLayer, by_name: Mapping[str, DescribedLayer]) -> Optional[ReformatJson]:
    place = reformatted_layer(row.layer)
    if place is None:
        return None
    name, is_before = place
    ops = by_name[name].ops if name in by_name else []
    return {"side": "before" if is_before else "after", "layer": name, "ops": ops}


def _layer(row: DescribedLayer, reformat: Optional[ReformatJson]) -> LayerJson:
    return {
        "name": row.layer.name,
        "type": row.kind,
        "precision": row.precision,
        "tactic": row.layer.tactic,
        "tensor_cores": row.tensor_cores,
        "ms": row.layer.average_ms,
        "ops": row.ops,
        "opaque": is_opaque(row.layer),
        "fused": is_fused(row.layer),
        "reformat": reformat,
    }


def total_ms_of(rows: Sequence[DescribedLayer]) -> Optional[float]:
    times = [row.layer.average_ms for row in rows if row.layer.average_ms is not None]
    return sum(times) if times else None


def headline(totals: ExportTotalsJson) -> str:
    name = shortened(totals["engine"] or totals["source"])
    if totals["built_for"]:
        name += f" for {shortened(totals['built_for'])}"
    if totals["from_plan"]:
        last = "read from the serialized engine (an undocumented format)"
    else:
        last = "no profile" if totals["total_ms"] is None else duration_of_ms(totals["total_ms"])
    return f"{name}: {plural(totals['layer_count'], 'layer')}, {last}"


def export_headline(export: DescribedExport) -> str:
    return headline(_totals(export))


def _lines(export: DescribedExport) -> List[str]:
    summary = export_summary(export)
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
        for row in slowest:
            lines.append(f"{duration_of_ms(row.layer.average_ms or 0):>10}  {shortened(row.label)}")
    else:
        lines += [*_fusion_lines(export), *_copies_note(export)]
    return [headline(summary), *(f"  {line}" for line in lines)]


def _fusion_lines(export: DescribedExport) -> Iterator[str]:
    by_name = {row.layer.name: row for row in export.layers}

    def place(row: DescribedLayer) -> str:
        found = _reformat(row, by_name)
        if found is None or found["layer"] not in by_name:
            return row.layer.name
        return f"{found['side']} {by_name[found['layer']].label}"

    groups = {
        "Fused from several": [row.label for row in export.layers if is_fused(row.layer)],
        "Reformats": [place(row) for row in export.layers if row.kind == REFORMAT],
    }
    for title, labels in groups.items():
        if labels:
            yield f"{title}: {plural(len(labels), 'layer')}"
            yield from (f"  {shortened(label)}" for label in labels[:_ROWS_IN_TEXT])
        if len(labels) > _ROWS_IN_TEXT:
            yield f"  and {len(labels) - _ROWS_IN_TEXT:,} more, which --json lists"
