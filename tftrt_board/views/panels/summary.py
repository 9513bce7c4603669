"""What stands above every panel: the verdict, the reduction and the strip."""

from __future__ import annotations

from typing import Dict, List, Optional, TypedDict

from tftrt_board.advice.analysis import Analysis
from tftrt_board.converter.what_if.words import change_words
from tftrt_board.graph.counts import StepKey
from tftrt_board.graph.share import Basis
from tftrt_board.model.run import RunKind
from tftrt_board.views.graph.strip import Strip, strip
from tftrt_board.views.panels.gpu_result import GpuResultJson, gpu_result_json
from tftrt_board.views.panels.log import log_view
from tftrt_board.views.panels.release import AssumedReleaseJson, assumed_release
from tftrt_board.views.shared import (
    CountsJson,
    MeasurementJson,
    PairingJson,
    counts_json,
    measurements_json,
    pairings_json,
)
from tftrt_board.views.verdict import caption_lines, verdict


class StepJson(TypedDict):
    key: StepKey
    label: str
    nodes: int


class SummaryJson(TypedDict):
    name: str
    title: str
    kind: RunKind
    has_graph: bool
    headline: str
    facts: List[str]
    judged_by: Basis
    is_doomed: bool  # the headline says that an engine or the outputs are of no use
    caption: List[str]  # the lines above a saved picture
    counts: Optional[CountsJson]
    reduction: List[StepJson]
    strip: Strip
    signature: Optional[str]
    signatures: List[str]
    pairings: List[PairingJson]
    settings: Dict[str, str]
    measurements: List[MeasurementJson]
    gpu_result: Optional[GpuResultJson]
    assumed_tensorflow: Optional[AssumedReleaseJson]
    has_timing: bool
    has_engine_layers: bool
    has_layer_times: bool
    has_log_tables: bool  # a log alone that tells of segments, refused ops or run-time events
    is_rewritten: bool  # by `fix`
    preview: bool
    predicted: bool
    change_label: Optional[str]  # what a prediction assumes, in words
    note: Optional[str]
    notes: List[str]  # what to know before relying on a prediction
    error: Optional[str]


def summary_view(analysis: Analysis) -> SummaryJson:
    run, recording = analysis.run, analysis.run.recording
    is_model = run.kind is RunKind.MODEL
    headline, *facts = verdict(analysis)
    return {
        "name": run.name,
        "title": run.title,
        "kind": run.kind,
        "has_graph": run.graph is not None and (is_model or bool(run.graph.ops)),
        "headline": headline,
        "facts": facts,
        "judged_by": analysis.share.basis,
        "is_doomed": bool(analysis.gpu_verdict.fault) if analysis.gpu_verdict else any(analysis.doomed),
        "caption": caption_lines(analysis),
        "counts": counts_json(analysis.counts) if is_model else None,
        "reduction": [
            {"key": step.key, "label": step.label, "nodes": step.nodes} for step in analysis.reduction
        ],
        "strip": strip(analysis) if is_model else [],
        "signature": run.signature,
        "signatures": run.signatures,
        "pairings": pairings_json(run),
        "settings": {key: str(value) for key, value in sorted(recording.settings.to_json().items())},
        "measurements": [] if run.predicted else measurements_json(run),
        "gpu_result": gpu_result_json(analysis),
        "assumed_tensorflow": assumed_release(run),
        "has_timing": run.profile is not None or run.original_profile is not None,
        "has_engine_layers": bool(run.engine_exports) or run.has_serialized_engines,
        "has_layer_times": any(export.total_ms for export in run.engine_exports),
        "has_log_tables": run.kind == "log" and any(log_view(run).values()),
        "is_rewritten": run.is_rewritten,
        "preview": recording.preview,
        "predicted": run.predicted,
        "change_label": change_words(analysis.change) if run.predicted else None,
        "note": run.note,
        "notes": analysis.notes,
        "error": run.error,
    }
