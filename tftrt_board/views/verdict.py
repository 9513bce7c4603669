"""A run in a line, and the caption of a picture of it."""

from __future__ import annotations

from typing import List

from tftrt_board.advice.analysis import Analysis
from tftrt_board.advice.hazard_wording import doomed_words
from tftrt_board.converter import logged
from tftrt_board.converter.hazards import Doomed
from tftrt_board.converter.version import planned_release
from tftrt_board.converter.what_if.words import change_words
from tftrt_board.graph.share import Share
from tftrt_board.measured.gpu_verdict import GpuVerdict
from tftrt_board.model.log import ConversionLog
from tftrt_board.model.release import dotted
from tftrt_board.model.run import Run, RunKind, Version
from tftrt_board.model.wording import duration_of_ms, plural


def caption_lines(analysis: Analysis) -> List[str]:
    """What a saved picture says of its run, so that it tells the truth by itself."""
    run = analysis.run
    title, line = run.title, " · ".join(verdict(analysis))
    if run.predicted:
        title += f": predicted with {change_words(analysis.change)}, not converted"
        line = f"Predicted: {line}"
    lines = [title, line]
    if run.recording.preview:
        lines.append("A preview, converted without a GPU")
    if run.note:
        lines.append(run.note)
    return lines + [f"{pairing.source} does not fit this run." for pairing in run.pairings if pairing.doubt]


def verdict(analysis: Analysis) -> List[str]:
    """The headline, then the short facts beside it."""
    run, kind = analysis.run, analysis.kind
    if kind is RunKind.ENGINE:
        return _engine_verdict(run)
    if kind is RunKind.MODEL:
        parts = [*_placement(analysis), *_precisions(run)]
        if not run.is_conversion:
            parts.append("no sign of a conversion")
        if run.is_rewritten:
            parts.append("rewritten by fix")
    elif kind is RunKind.FAILED:
        parts = ["The conversion failed"]
    else:
        parts = ["a script's result with no model beside it"] if run.result else _without_model(run)
    if analysis.gpu_verdict and kind is not RunKind.FAILED:
        parts[:0] = _measured(analysis.gpu_verdict)
    if run.tensorflow:
        parts.append(_tensorflow(run.tensorflow))
    if kind is RunKind.MODEL and (not run.tensorflow or run.tensorflow[:2] != planned_release(run)):
        parts.append(f"{'predicted' if run.predicted else 'planned'} for TF {dotted(planned_release(run))}")
    if kind is not RunKind.MODEL and run.log and run.log.loaded_tensorrt not in (None, "0.0.0"):
        parts.append(f"TensorRT {run.log.loaded_tensorrt} loaded")
    return parts


def _measured(verdict: GpuVerdict) -> List[str]:
    if verdict.fault:
        return [verdict.headline]
    return [verdict.headline, "the outputs agree", *["XLA is faster"] * verdict.loses_to_xla]


def _tensorflow(version: Version) -> str:
    if version.span and version.span[0] != version.span[1]:
        first, last = version.span
        return f"TF {dotted(first)} to {dotted(last)} (estimated)"
    return f"TF {version} (estimated)" if version.estimated else f"TF {version}"


def _placement(analysis: Analysis) -> List[str]:
    counts, share, doomed = analysis.counts, analysis.share, analysis.doomed
    placed = [] if share.value is None else [f"{share} are placed in engines"]
    if analysis.gpu_verdict and analysis.gpu_verdict.fault:
        return [*placed, plural(counts.engine_count, "engine")]
    if any(doomed):
        evidence = ["predicted from the graph"] if doomed.failing or doomed.wrong else []
        return [_doom(counts.engine_count, doomed), *evidence, *placed]
    engines = plural(counts.engine_count, "engine")
    if counts.coverage is None:
        unknown = "their" if counts.unknown_engines == counts.engine_count else "some of their"
        native = plural(counts.ops_native, "native op")
        return [engines, native, f"share unknown: the file does not hold {unknown} contents"]
    of_ops = [] if share.basis == "ops" else [str(Share(counts.coverage, "ops"))]
    return [f"{share} run in TensorRT", *of_ops, engines]


def _doom(engine_count: int, doomed: Doomed) -> str:
    if engine_count == 1 and doomed.failed:
        return "The engine failed to build"
    if engine_count == 1:
        return "The engine will not build" if doomed.failing else "The engine will give wrong results"
    return f"Of {engine_count:,} engines, {doomed_words(doomed)}"


def _precisions(run: Run) -> List[str]:
    precisions = sorted({engine.precision for engine in run.engines if engine.precision})
    return [" and ".join(precisions)] if precisions else []


def _without_model(run: Run) -> List[str]:
    log, alone = run.log or ConversionLog(""), f"{run.kind.value} with no model beside it"
    share, engines, shown = logged.node_share(log), logged.engine_count(log), len(logged.made_engines(log))
    parts = [f"The log puts {share} of the nodes in TensorRT", f"a {alone}"] if share else [f"A {alone}"]
    if engines is not None:
        parts.insert(1, f"{plural(engines, 'engine')} made")
    elif shown:
        parts.insert(1, f"at least {plural(shown, 'engine')} made")
    return parts


def _engine_verdict(run: Run) -> List[str]:
    export = run.engine_exports[0]
    if export.serialized and not export.layers:
        return ["A serialized TensorRT engine", "its layers could not be read"]
    verdict = [f"A TensorRT engine of {plural(len(export.layers), 'layer')}", *_precisions(run)]
    if export.serialized:
        verdict.append("read from the serialized engine, an undocumented format")
    if export.total_ms:
        verdict.append(f"{duration_of_ms(export.total_ms)} over all layers")
    return verdict
