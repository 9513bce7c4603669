"""What the checks of an engine's layers share, and how their findings for many engines become one."""

from __future__ import annotations

from typing import Callable, Iterator, List, Optional, Sequence

from tftrt_board.measured.engine_layers.described import (
    SERIALIZED_ENGINE_NOTE,
    DescribedExport,
    DescribedLayer,
    describe_exports,
)
from tftrt_board.model.graph import short_engine_name
from tftrt_board.model.run import Finding, Run, Severity
from tftrt_board.model.wording import listing, percent

LayerCheck = Callable[[DescribedExport], Iterator[Finding]]
NOTABLE_SHARE = 0.1
REDUCED_PRECISIONS = ("FP16", "BF16", "INT8", "FP8", "INT4", "FP4")


def worst_of_each(checks: Sequence[LayerCheck], run: Run) -> List[Finding]:
    """One finding for each check, about the engine where it costs most, since engines can be hundreds."""
    exports = describe_exports(run)
    sizes = [export.source.total_ms or 0.0 for export in exports]
    if not all(sizes):
        sizes = [len(export.layers) for export in exports]
    findings = []
    for check in checks:
        found = [
            (finding._replace(cost=finding.cost * size / sum(sizes)), export)
            for export, size in zip(exports, sizes)
            for finding in check(export)
        ]
        found.sort(key=lambda pair: -pair[0].cost)
        if found:
            worst = found[0][0]._replace(cost=sum(finding.cost for finding, _ in found))
            findings.append(_with_others(worst, [export for _, export in found[1:]]))
    return findings


def _with_others(worst: Finding, others: List[DescribedExport]) -> Finding:
    if not others:
        return worst
    names = listing([short_engine_name(export.engine or export.source.path) for export in others])
    return worst._replace(
        message=f"{worst.message} The same holds for {names}.",
        engines=[*worst.engines, *(export.engine for export in others if export.engine)],
    )


def layer_finding(
    export: DescribedExport,
    layers: List[DescribedLayer],
    code: str,
    severity: Severity,
    title: str,
    message: str,
    remedy: str,
    snippet: Optional[str] = None,
) -> Finding:
    return Finding(
        code,
        severity,
        f"{title} ({short_engine_name(export.engine)})" if export.engine else title,
        f"{message} {SERIALIZED_ENGINE_NOTE}" if export.source.serialized else message,
        remedy,
        "layers",
        snippet,
        ops=list(dict.fromkeys(op_id for row in layers for op_id in row.ops)),
        engines=[export.engine] if export.engine else [],
        cost=export.share(layers),
    )


def share_text(export: DescribedExport, layers: List[DescribedLayer]) -> str:
    return f"{percent(export.share(layers))} of the engine's {'time' if export.is_timed else 'layers'}"


def slowest_labels(layers: List[DescribedLayer]) -> str:
    slowest = sorted(layers, key=lambda row: -(row.layer.average_ms or 0))
    return listing([row.label for row in slowest])
