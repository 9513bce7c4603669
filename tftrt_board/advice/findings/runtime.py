"""Findings about engines that are built while the model is served."""

from __future__ import annotations

from collections import Counter
from typing import Dict, List, Optional, Sequence

from tftrt_board.advice.findings.context import MOST_QUOTES, CheckContext, names
from tftrt_board.advice.findings.engines import some_engines
from tftrt_board.advice.findings.events import engines_of, events_of, first_quotes
from tftrt_board.advice.findings.phrases import BUILD_BEFORE_SAVING
from tftrt_board.advice.serving import LARGER_CACHE, how_to_build, how_to_log_builds
from tftrt_board.converter.version import is_tf1
from tftrt_board.model.graph import Engine, Tensor
from tftrt_board.model.log import RuntimeEvent, Sign
from tftrt_board.model.run import Finding, Need
from tftrt_board.model.settings import DYNAMIC_SHAPES_SINCE, Settings
from tftrt_board.model.wording import listing, plural, shape_list

_STALLS = "A build can take minutes, and spoils any timing that includes it."


def _builds(context: CheckContext) -> List[RuntimeEvent]:
    """Less those of engines that fell back, which have a finding and a remedy of their own."""
    broken = {event.engine for event in events_of(context, "fallback")}
    return [event for event in events_of(context, "build") if event.batch != 0 and event.engine not in broken]


def _is_while_serving(context: CheckContext, build: RuntimeEvent) -> bool:
    """converter.build() logs the same line."""
    path, line, _ = build.quote
    for saved in context.quotes(Sign.SAVED):
        if saved.path == path:
            return saved.line < line
    converting = context.quotes(Sign.CONVERTER_RAN, Sign.CONVERTER_MADE)
    return is_tf1(context.run) or all(quote.path != path for quote in converting)


def not_prebuilt(context: CheckContext) -> Optional[Finding]:
    # A preview cannot build anything, so that says nothing about the user's own conversion.
    if context.run.recording.preview or context.run.error:
        return None
    builds = [event for event in _builds(context) if _is_while_serving(context, event)]
    unsaved = events_of(context, "not_built")
    logged = {event.engine for event in (*builds, *unsaved)}
    lacking = [
        engine
        for engine in context.engines
        if engine.builds_at_runtime and not (engine.static or engine.uncalibrated or engine.built)
        if engine.built == () or engine.short_name in logged or None in logged
    ]
    if lacking:
        finding = _unbuilt_in_model(context, lacking)
    elif builds:
        title = f"{plural(len({event.engine for event in builds}), 'engine')} had to be built at run time"
        message = f"{title}, which stalls the first request for each input shape. {_STALLS}"
        finding = _unbuilt(context, title, message, engines_of(context, builds))
    elif unsaved and not context.engines:
        finding = _unbuilt_in_log(context, unsaved)
    else:
        return None
    return finding._replace(quotes=[event.quote for event in (builds or unsaved)[:MOST_QUOTES]])


def _unbuilt(context: CheckContext, title: str, message: str, engines: Sequence[Engine]) -> Finding:
    if is_tf1(context.run):
        need = None
        remedy = (
            "Send one request of each input shape before serving or timing. With is_dynamic_op=False "
            "TensorFlow 1 builds while it converts, but only for fixed shapes, up to max_batch_size."
        )
    else:
        need = Need(BUILD_BEFORE_SAVING, f"{title}.")
        remedy = (
            "Call converter.build() before saving, on the kind of GPU that will serve the model. "
            f"{how_to_build(context.run, engines)} When timing, leave out the first call."
        )
    return Finding(
        "not_prebuilt",
        "info",
        title,
        message,
        remedy,
        "graph" if any(engine.built == () for engine in engines) else "log",
        engines=names(engines),
        cost=0.1 * context.share_in(engines),
        need=need,
    )


def _unbuilt_in_model(context: CheckContext, lacking: Sequence[Engine]) -> Finding:
    subject = some_engines(context, lacking)
    title = f"{subject} will be built on the first request"
    message = [f"{title}. {_STALLS}"]
    serves_one_shape = lacking[0].use_dynamic_shape and _input_can_vary(context, from_axis=0)
    if serves_one_shape:
        title = f"{subject} will serve only the first request's input shape"
        message.append(
            "In dynamic-shape mode that request's shape becomes the only profile, and every other shape, "
            "even a smaller batch, falls back to TensorFlow. A preview that `tftrt-board convert` saved "
            "without a GPU is such a model: it is not for serving."
        )
    emptied = sum(engine.build_was_tried for engine in lacking)
    if emptied:
        message.append(
            f"For {emptied} the asset is empty: building failed, or save_gpu_specific_engines was False."
        )
    if built := [_describe_built(engine) for engine in context.engines if engine.built]:
        message.append(f"Already built: {listing(built, most=5)}.")
    finding = _unbuilt(context, title, " ".join(message), lacking)
    return finding._replace(severity="warning") if emptied or serves_one_shape else finding


def _describe_built(engine: Engine) -> str:
    shapes = (shape_list(plan.input_shapes, "?") for plan in engine.built or ())
    return f"{engine.short_name} for {' and '.join(shapes)}"


def _unbuilt_in_log(context: CheckContext, unsaved: Sequence[RuntimeEvent]) -> Finding:
    named = {event.engine for event in unsaved if event.engine}
    count = len(named) or min(len(unsaved), len(context.log.engine_names) or len(unsaved))
    title = f"{plural(count, 'engine')} will be built on the first request"
    message = (
        f"{plural(count, 'engine')} had not been built when the model was saved, as happens when build() is "
        f"not called. {_STALLS}"
    )
    if context.is_at_least(*DYNAMIC_SHAPES_SINCE):
        message += (
            " In dynamic-shape mode, every shape but the first request's then falls back to TensorFlow."
        )
    return _unbuilt(context, title, message, [])


def _can_vary(context: CheckContext, tensor: Tensor, from_axis: int) -> bool:
    shape = context.spec(tensor).shape
    return shape is not None and any(dim < 0 for dim in shape[from_axis:])


def _input_can_vary(context: CheckContext, from_axis: int) -> bool:
    return any(_can_vary(context, Tensor(op_id, 0), from_axis) for op_id in context.graph.inputs)


def _rebuilds(context: CheckContext) -> List[RuntimeEvent]:
    """Within one process. A second build for the same shape can be a restart that shares the file."""
    builds: Dict[object, List[RuntimeEvent]] = {}
    for event in _builds(context):
        builds.setdefault((event.quote.path, event.speaker, event.engine), []).append(event)
    again = (events for events in builds.values() if len(events) > 2 or events[0].detail != events[-1].detail)
    return [event for events in again for event in events]


def cache_too_small(context: CheckContext) -> Optional[Finding]:
    rebuilds = _rebuilds(context)
    if rebuilds:
        return _built_again(context, rebuilds)
    # An engine's own shapes are often unknown only because the converter lost track of them. The batch
    # does not count, since an engine serves any smaller one.
    if not _input_can_vary(context, from_axis=1):
        return None
    engines = [
        engine
        for engine in context.engines
        if not engine.use_dynamic_shape and engine.cache_size == 1 and not engine.static
        if any(_can_vary(context, tensor, from_axis=1) for tensor in engine.inputs)
    ]
    if not engines:
        return None
    finding = _larger_cache(
        context,
        "Input shapes can vary, but only one is cached",
        f"The inputs of {plural(len(engines), 'engine')} can vary in more than the batch, and "
        "maximum_cached_engines is 1. If requests differ in shape, each change builds the engine again. "
        + how_to_log_builds(context.run),
        engines,
    )
    return finding._replace(evidence="inferred", cost=0.05 * finding.cost)


def _built_again(context: CheckContext, rebuilds: Sequence[RuntimeEvent]) -> Optional[Finding]:
    builds = Counter(event.engine for event in rebuilds)
    engines = engines_of(context, rebuilds)
    has_room = bool(engines) and all(builds[engine.short_name] <= engine.cache_size for engine in engines)
    if any(_is_while_serving(context, event) for event in rebuilds):
        title = f"{plural(len(builds), 'engine')} had to be built again at run time"
        effect = "Each new input shape stalls a request for a build, and a full cache forgets an older one."
    elif has_room:
        return None
    else:
        title = f"{plural(len(builds), 'engine')} had to be built for several shapes"
        effect = "Only as many as maximum_cached_engines are kept and saved: by default, the last one."
    counts = listing([f"{engine} {count} times" for engine, count in builds.items()])
    finding = _larger_cache(context, title, f"The log shows builds of {counts}. {effect}", engines)
    if has_room and not is_tf1(context.run):
        remedy = f"So far the cache has room for these shapes. {BUILD_BEFORE_SAVING}"
        finding = finding._replace(remedy=remedy, need=Need(BUILD_BEFORE_SAVING, f"{title}."))
    return finding._replace(quotes=first_quotes(rebuilds))


def _larger_cache(context: CheckContext, title: str, message: str, engines: Sequence[Engine]) -> Finding:
    size = max([LARGER_CACHE, *(2 * engine.cache_size for engine in engines)])
    remedy = f"Pad or resize inputs to a few fixed shapes, and cache them all: maximum_cached_engines={size}."
    if not is_tf1(context.run):
        remedy += " With a cache of 1, build() keeps only the last shape that it is given."
    if not context.engines and context.is_at_least(*DYNAMIC_SHAPES_SINCE):
        remedy += " In dynamic-shape mode, one engine with a Range profile serves them all instead."
    return Finding(
        "cache_too_small",
        "warning",
        title,
        message,
        remedy,
        "log",
        engines=names(engines),
        cost=context.share_in(engines) or 0.5,
        need=Need(
            "Cache an engine for each input shape that you serve.",
            f"{title}.",
            Settings(maximum_cached_engines=size),
        ),
    )
