"""Findings about the inside of an engine."""

from __future__ import annotations

from typing import Callable, Iterator, List, Optional, Sequence

from tftrt_board.measured.engine_layers.described import (
    PLAN_NOTE,
    DescribedExport,
    DescribedLayer,
    describe_exports,
)
from tftrt_board.measured.engine_layers.traits import is_dense_convolution, is_opaque, is_reformat
from tftrt_board.model.graph import short_engine_name
from tftrt_board.model.run import Finding, Run, Severity
from tftrt_board.model.wording import listing, percent, plural

_HEAVY_REFORMAT_TIME = 0.1
_HEAVY_REFORMAT_COUNT = 0.25
_NOTABLE = 0.1
_DOMINANT_TIME = 0.25
_REDUCED = ("FP16", "BF16", "INT8", "FP8", "INT4", "FP4")


def layer_findings(run: Run) -> List[Finding]:
    """For each kind of problem, the engine where it costs most. A model may have hundreds of engines."""
    exports = describe_exports(run)
    sizes = [export.source.total_ms or 0.0 for export in exports]
    if not all(sizes):
        sizes = [len(export.layers) for export in exports]
    findings = []
    for check in _CHECKS:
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


def _reformatting(export: DescribedExport) -> Iterator[Finding]:
    layers = [row for row in export.layers if is_reformat(row.layer)]
    threshold = _HEAVY_REFORMAT_TIME if export.is_timed else _HEAVY_REFORMAT_COUNT
    if export.share(layers) < threshold or not (export.is_timed or len(layers) > 2):
        return
    if export.source.plan:
        yield _finding(
            export,
            layers,
            "heavy_reformatting",
            "info",
            f"Reformats make up {_share_text(export, layers)}",
            f"The engine has {plural(len(layers), 'layer')} named as reformats, which TensorRT puts between "
            "layers that work in different layouts or precisions. Names do not tell what they cost, and some "
            "copy nothing.",
            "Time the layers before you change the model: trtexec --exportProfile does that"
            + (", on the files that tftrt-board extract writes." if export.engine else "."),
        )
    else:
        yield _finding(
            export,
            layers,
            "heavy_reformatting",
            "warning",
            f"Reformatting makes up {_share_text(export, layers)}",
            f"The engine has {plural(len(layers), 'reformat layer')}. Each only copies a tensor into another "
            "layout or precision, because two neighbouring layers work in different formats.",
            "See what the slowest of them feed. Keep neighbouring layers at one precision, make channel "
            "counts multiples of 8 (FP16) or 32 (INT8), and in a quantized model give both inputs of an "
            "addition their Q/DQ nodes.",
        )


def _fp32_layers(export: DescribedExport) -> Iterator[Finding]:
    layers = [row for row in export.layers if row.precision == "FP32" and row.computes]
    if export.precision in _REDUCED and layers:
        yield _finding(
            export,
            layers,
            "fp32_layers",
            "warning" if export.share(layers) >= _NOTABLE else "info",
            f"FP32 layers in an {export.precision} engine: {_share_text(export, layers)}",
            f"FP32 tensors go into {_examples(layers)}. TensorRT keeps a layer in FP32 when it has no "
            "faster kernel for it, or when the network asks for that.",
            f"{_fp32_advice(export)} A few at the engine's inputs and outputs are normal.",
        )


def _fp32_advice(export: DescribedExport) -> str:
    if export.precision != "INT8":
        return "Look for casts to FP32, precision constraints and FP32-only plugins at these layers."
    ranges = "Give these layers a calibrated range or Q/DQ nodes."
    if export.engine:  # TF-TRT's INT8 allows FP16 already
        return ranges
    return f"{ranges} Allow FP16 as well: up to TensorRT 10, with trtexec --int8 --fp16."


def _how_to_use_fp16(export: DescribedExport) -> str:
    if export.engine:
        return "Try precision_mode='FP16', and check the model's accuracy."
    return "Build in FP16: up to TensorRT 10 with trtexec --fp16, and from 11 from a model with FP16 types."


def _missed_tensor_cores(export: DescribedExport) -> Iterator[Finding]:
    convolutions = [row for row in export.layers if is_dense_convolution(row.layer)]
    layers = [row for row in convolutions if row.tensor_cores is False]
    if layers:
        reduced = [row for row in layers if row.precision in _REDUCED]
        avoidable = [row for row in reduced if not _reads_an_image(row)]
        yield _finding(
            export,
            layers,
            "no_tensor_cores",
            "warning" if export.share(avoidable) >= _NOTABLE else "info",
            f"{plural(len(layers), 'convolution')} without Tensor Cores: {_share_text(export, layers)}",
            f"Going by the names of their tactics, ordinary CUDA cores run {_examples(layers)}.",
            "Make input and output channels multiples of 8 (FP16) or 32 (INT8). A first layer with 3 "
            "channels rarely qualifies, and GPUs before Volta have no Tensor Cores."
            if reduced
            else f"{_how_to_use_fp16(export)} In FP32, only Ampere and later GPUs use Tensor Cores.",
        )


def _reads_an_image(row: DescribedLayer) -> bool:
    shapes = [tensor.shape for tensor in row.layer.inputs[:1] if tensor.shape]
    return any(shape[-3:].count(3) == 1 for shape in shapes)


def _opaque_node(export: DescribedExport) -> Iterator[Finding]:
    layers = [row for row in export.layers if is_opaque(row.layer)]
    if export.share(layers) >= (_DOMINANT_TIME if export.is_timed else 0.5):
        yield _finding(
            export,
            layers,
            "opaque_foreign_node",
            "info",
            f"ForeignNode layers hide {_share_text(export, layers)}",
            f"TensorRT compiled a whole subgraph into one layer, and reports nothing of its inside: "
            f"{_examples(layers)}.",
            "Nsight Systems shows the kernels in it. For an implicit-batch engine add --batch, or trtexec "
            "runs a batch of 1. TensorRT 10 lists the kernels as layers when trtexec builds the engine with "
            "--profilingVerbosity=detailed.",
            "nsys profile trtexec --loadEngine=ENGINE",
        )


def _names_only(export: DescribedExport) -> Iterator[Finding]:
    if export.source.is_detailed or export.source.plan:
        return
    remedy = (
        "Build the engine again with --profilingVerbosity=detailed, and export its layers with "
        "--exportLayerInfo. Both need TensorRT 8.2 or newer, and the first has no effect on an engine that "
        "is already built."
    )
    snippet: Optional[str] = (
        "trtexec --onnx=MODEL.onnx --profilingVerbosity=detailed --exportLayerInfo=layers.json "
        "--exportProfile=profile.json"
    )
    if export.engine:
        snippet = None
        remedy = (
            "Detail needs --profilingVerbosity=detailed when the engine is built, and TF-TRT has no such "
            "setting. A TensorFlow profile of the model shows Tensor Core use instead, by the kernels' names."
        )
    title = (
        "A profile without its layer information" if export.source.times_only else "A names-only layer export"
    )
    message = "It has the layers' names, but not their types, precisions, tensors or tactics."
    yield _finding(export, [], "names_only_export", "info", title, message, remedy, snippet)


_CHECKS: Sequence[Callable[[DescribedExport], Iterator[Finding]]] = (
    _reformatting,
    _fp32_layers,
    _missed_tensor_cores,
    _opaque_node,
    _names_only,
)


def _finding(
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
        f"{message} {PLAN_NOTE}" if export.source.plan else message,
        remedy,
        "layers",
        snippet,
        ops=list(dict.fromkeys(op_id for row in layers for op_id in row.ops)),
        engines=[export.engine] if export.engine else [],
        cost=export.share(layers),
    )


def _share_text(export: DescribedExport, layers: List[DescribedLayer]) -> str:
    return f"{percent(export.share(layers))} of the engine's {'time' if export.is_timed else 'layers'}"


def _examples(layers: List[DescribedLayer]) -> str:
    slowest = sorted(layers, key=lambda row: -(row.layer.average_ms or 0))
    return listing([row.label for row in slowest])
