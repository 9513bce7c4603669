"""Findings about the inside of an engine: reformats, FP32 layers, and layers that tell nothing."""

from __future__ import annotations

from typing import Iterator, Optional

from tftrt_board.advice.findings.layer_checks import (
    NOTABLE_SHARE,
    REDUCED_PRECISIONS,
    layer_finding,
    share_text,
    slowest_labels,
)
from tftrt_board.measured.engine_layers.described import DescribedExport
from tftrt_board.measured.engine_layers.traits import is_opaque, is_reformat
from tftrt_board.model.run import Finding
from tftrt_board.model.wording import plural

_HEAVY_REFORMAT_TIME = 0.1
_HEAVY_REFORMAT_COUNT = 0.25
_DOMINANT_TIME = 0.25


def heavy_reformatting(export: DescribedExport) -> Iterator[Finding]:
    layers = [row for row in export.layers if is_reformat(row.layer)]
    threshold = _HEAVY_REFORMAT_TIME if export.is_timed else _HEAVY_REFORMAT_COUNT
    if export.share(layers) < threshold or not (export.is_timed or len(layers) > 2):
        return
    if export.source.serialized:
        yield layer_finding(
            export,
            layers,
            "heavy_reformatting",
            "info",
            f"Reformats make up {share_text(export, layers)}",
            f"The engine has {plural(len(layers), 'layer')} named as reformats, which TensorRT puts between "
            "layers that work in different layouts or precisions. Names do not tell what they cost, and some "
            "copy nothing.",
            "Time the layers before you change the model: trtexec --exportProfile does that"
            + (", on the files that tftrt-board extract writes." if export.engine else "."),
        )
    else:
        yield layer_finding(
            export,
            layers,
            "heavy_reformatting",
            "warning",
            f"Reformatting makes up {share_text(export, layers)}",
            f"The engine has {plural(len(layers), 'reformat layer')}. Each only copies a tensor into another "
            "layout or precision, because two neighbouring layers work in different formats.",
            "See what the slowest of them feed. Keep neighbouring layers at one precision, make channel "
            "counts multiples of 8 (FP16) or 32 (INT8), and in a quantized model give both inputs of an "
            "addition their Q/DQ nodes.",
        )


def fp32_layers(export: DescribedExport) -> Iterator[Finding]:
    layers = [row for row in export.layers if row.precision == "FP32" and row.computes]
    if export.precision in REDUCED_PRECISIONS and layers:
        yield layer_finding(
            export,
            layers,
            "fp32_layers",
            "warning" if export.share(layers) >= NOTABLE_SHARE else "info",
            f"FP32 layers in an {export.precision} engine: {share_text(export, layers)}",
            f"FP32 tensors go into {slowest_labels(layers)}. TensorRT keeps a layer in FP32 when it has no "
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


def opaque_foreign_node(export: DescribedExport) -> Iterator[Finding]:
    layers = [row for row in export.layers if is_opaque(row.layer)]
    if export.share(layers) >= (_DOMINANT_TIME if export.is_timed else 0.5):
        yield layer_finding(
            export,
            layers,
            "opaque_foreign_node",
            "info",
            f"ForeignNode layers hide {share_text(export, layers)}",
            f"TensorRT compiled a whole subgraph into one layer, and reports nothing of its inside: "
            f"{slowest_labels(layers)}.",
            "Nsight Systems shows the kernels in it. For an implicit-batch engine add --batch, or trtexec "
            "runs a batch of 1. TensorRT 10 lists the kernels as layers when trtexec builds the engine with "
            "--profilingVerbosity=detailed.",
            "nsys profile trtexec --loadEngine=ENGINE",
        )


def names_only_export(export: DescribedExport) -> Iterator[Finding]:
    if export.source.is_detailed or export.source.serialized:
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
    yield layer_finding(export, [], "names_only_export", "info", title, message, remedy, snippet)
