"""`no_tensor_cores`: engines that leave Tensor Cores unused, going by the names of their kernels."""

from __future__ import annotations

from typing import Iterator

from tftrt_board.advice.findings.layer_checks import (
    NOTABLE_SHARE,
    REDUCED_PRECISIONS,
    layer_finding,
    share_text,
    slowest_labels,
)
from tftrt_board.measured.engine_layers.described import DescribedExport, DescribedLayer
from tftrt_board.measured.engine_layers.traits import is_dense_convolution
from tftrt_board.measured.timing.split import Timing
from tftrt_board.model.run import Finding, Run
from tftrt_board.model.wording import percent, plural

_FEW_TENSOR_CORES = 0.1


def in_profile(run: Run, timing: Timing) -> Iterator[Finding]:
    reduced = {engine.name for engine in run.engines if engine.precision in ("FP16", "INT8")}
    rows = [row for row in timing.ops if row.place == "engine" and row.engine in reduced and row.us]
    if not rows or any(row.tensor_core_us is None for row in rows):
        return
    total = sum(row.us for row in rows)
    share = sum(row.tensor_core_us or 0.0 for row in rows) / total
    if share < _FEW_TENSOR_CORES:
        yield Finding(
            "no_tensor_cores",
            "info",
            f"Only {percent(share)} of the engines' kernel time is on Tensor Cores",
            "This goes by the kernels' names. FP16 and INT8 gain most in convolutions and matrix products on "
            "Tensor Cores.",
            "Make channel counts multiples of 8 (FP16) or 32 (INT8). Depthwise convolutions, element-wise "
            "ops and GPUs before Volta make little or no use of them.",
            "profile",
            engines=[row.engine for row in rows if row.engine],
            cost=timing.share(total),
        )


def in_layers(export: DescribedExport) -> Iterator[Finding]:
    convolutions = [row for row in export.layers if is_dense_convolution(row.layer)]
    layers = [row for row in convolutions if row.tensor_cores is False]
    if layers:
        reduced = [row for row in layers if row.precision in REDUCED_PRECISIONS]
        avoidable = [row for row in reduced if not _reads_an_image(row)]
        yield layer_finding(
            export,
            layers,
            "no_tensor_cores",
            "warning" if export.share(avoidable) >= NOTABLE_SHARE else "info",
            f"{plural(len(layers), 'convolution')} without Tensor Cores: {share_text(export, layers)}",
            f"Going by the names of their tactics, ordinary CUDA cores run {slowest_labels(layers)}.",
            "Make input and output channels multiples of 8 (FP16) or 32 (INT8). A first layer with 3 "
            "channels rarely qualifies, and GPUs before Volta have no Tensor Cores."
            if reduced
            else f"{_how_to_use_fp16(export)} In FP32, only Ampere and later GPUs use Tensor Cores.",
        )


def _reads_an_image(row: DescribedLayer) -> bool:
    shapes = [tensor.shape for tensor in row.layer.inputs[:1] if tensor.shape]
    return any(shape[-3:].count(3) == 1 for shape in shapes)


def _how_to_use_fp16(export: DescribedExport) -> str:
    if export.engine:
        return "Try precision_mode='FP16', and check the model's accuracy."
    return "Build in FP16: up to TensorRT 10 with trtexec --fp16, and from 11 from a model with FP16 types."
