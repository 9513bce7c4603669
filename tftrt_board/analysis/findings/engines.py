"""Findings about the state in which engines were saved."""

from __future__ import annotations

from typing import Optional, Sequence

from tftrt_board.analysis.findings import snippets
from tftrt_board.analysis.findings.context import MOST_QUOTES, CheckContext, names
from tftrt_board.analysis.wording import listing, plural
from tftrt_board.model.graph import CALIBRATION_OP, Engine, TensorSpec
from tftrt_board.model.log import Sign
from tftrt_board.model.run import Finding


def _some(context: CheckContext, engines: Sequence[Engine]) -> str:
    """As the subject of a sentence whose verb has no plural form, such as "will"."""
    if len(engines) < len(context.engines):
        return f"{len(engines)} of {len(context.engines)} engines"
    return "The engine" if len(engines) == 1 else f"The {len(engines)} engines"


def never_runs(context: CheckContext) -> Optional[Finding]:
    stuck = [
        engine
        for engine in context.engines
        if engine.built == () and (engine.static or not engine.builds_at_runtime)
    ]
    if not stuck:
        return None
    why = "are static" if stuck[0].static else "were saved with allow_build_at_runtime=False"
    return Finding(
        "never_runs",
        "error",
        f"{_some(context, stuck)} can never run in TensorRT",
        f"The model holds no built plan for them, and they {why}, so none will be built. TensorFlow runs "
        "their ops itself.",
        "Build the engines before saving, with inputs of the shapes that you serve.",
        "graph",
        snippets.conversion(context, is_dynamic_op=True)
        if snippets.is_tf1(context)
        else snippets.conversion(context, builds=True),
        engines=names(stuck),
        cost=context.share_in(stuck),
    )


def int8_uncalibrated(context: CheckContext) -> Optional[Finding]:
    waiting = [engine for engine in context.engines if engine.uncalibrated]
    failures = [event.quote for event in context.log.runtime if event.kind == "calibration_failed"]
    quotes = [*failures[:MOST_QUOTES], *context.quotes(Sign.INT8_DOWNGRADED)]
    is_calibration_graph = not context.engines and any(op.type == CALIBRATION_OP for op in context.native)
    if not (waiting or is_calibration_graph or quotes):
        return None
    if waiting or is_calibration_graph:
        title = "INT8 was never calibrated, so TensorFlow runs the ops"
        message = (
            "The model has no calibration table. Until it has, it only collects ranges, while its ops run "
            "natively."
        )
    elif failures:
        title, message = (
            "INT8 calibration failed",
            "The log shows that calibration failed, so no INT8 engine was built.",
        )
    else:
        title = "INT8 fell back to FP16"
        message = (
            "INT8 needs calibration or quantization nodes in the graph. It had neither, so the engines use "
            "FP16."
        )
    return Finding(
        "int8_uncalibrated",
        "error" if waiting or is_calibration_graph or failures else "warning",
        title,
        message,
        "Calibrate on a few hundred real inputs before saving, or use FP16.",
        "log" if quotes and not waiting else "graph",
        snippets.conversion(context, precision_mode="INT8", use_calibration=True)
        if context.is_at_least(1, 13)
        else snippets.conversion(context, precision_mode="INT8"),
        engines=names(waiting),
        quotes=quotes,
        cost=context.share_in(waiting) + 1.1 * is_calibration_graph,
    )


def _describe_built(engine: Engine) -> str:
    shapes = (
        ", ".join(str(TensorSpec(None, shape)) or "?" for shape in plan.input_shapes)
        for plan in engine.built or ()
    )
    return f"{engine.short_name} for {' and '.join(shapes)}"


def not_prebuilt(context: CheckContext) -> Optional[Finding]:
    events = [event for event in context.log.runtime if event.kind == "not_built"]
    logged = {event.engine for event in events}
    lacking = [
        engine
        for engine in context.engines
        if not (engine.static or engine.uncalibrated or engine.built)
        and engine.builds_at_runtime
        and (engine.built == () or engine.short_name in logged)
    ]
    # A preview cannot build anything, so that says nothing about the user's own conversion.
    if context.run.recording.preview or not (lacking or (events and not context.engines)):
        return None
    built = [_describe_built(engine) for engine in context.engines if engine.built]
    emptied = sum(engine.build_was_tried for engine in lacking)
    subject = _some(context, lacking) if lacking else plural(len(logged), "engine")
    message = (
        f"{subject} will be built on the first request, which can take minutes and spoils any timing that "
        "includes it."
    )
    if emptied:
        message += (
            f" For {emptied} the asset is empty: building failed, or save_gpu_specific_engines was False."
        )
    if built:
        message += f" Already built: {listing(built, most=5)}."
    return Finding(
        "not_prebuilt",
        "warning" if emptied else "info",
        f"{subject} will be built on the first request",
        message,
        "Build before saving, on the kind of GPU that will serve the model. When timing, leave out the "
        "first call.",
        "graph" if any(engine.built == () for engine in lacking) else "log",
        snippets.conversion(context, is_dynamic_op=False)
        if snippets.is_tf1(context)
        else snippets.conversion(context, builds=True),
        engines=names(lacking),
        quotes=[event.quote for event in events[:MOST_QUOTES]],
        cost=0.1 * context.share_in(lacking),
    )


def fp32_only(context: CheckContext) -> Optional[Finding]:
    if {engine.precision for engine in context.engines} != {"FP32"}:
        return None
    return Finding(
        "fp32_only",
        "info",
        "The engines use FP32 only",
        "FP32 is the default. Most of TensorRT's gain on a GPU with Tensor Cores comes from FP16 or INT8.",
        "Convert with FP16, and check the model's accuracy.",
        "graph",
        snippets.conversion(context, precision_mode="FP16"),
        engines=names(context.engines),
        cost=0.3 * context.share_in(context.engines),
    )
