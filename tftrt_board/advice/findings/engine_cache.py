"""`cache_too_small`: engines that are built again for each new input shape."""

from __future__ import annotations

from collections import Counter
from typing import Dict, List, Optional, Sequence

from tftrt_board.advice.findings.builds import can_vary, input_can_vary, is_while_serving, logged_builds
from tftrt_board.advice.findings.context import CheckContext, names
from tftrt_board.advice.findings.events import engines_of, first_quotes
from tftrt_board.advice.findings.phrases import BUILD_BEFORE_SAVING
from tftrt_board.advice.serving import LARGER_CACHE, how_to_log_builds
from tftrt_board.converter.version import is_tf1
from tftrt_board.model.graph import Engine
from tftrt_board.model.log import RuntimeEvent
from tftrt_board.model.run import Finding, Need
from tftrt_board.model.settings import DYNAMIC_SHAPES_SINCE, Settings
from tftrt_board.model.wording import listing, plural


def cache_too_small(context: CheckContext) -> Optional[Finding]:
    rebuilds = _rebuilds(context)
    if rebuilds:
        return _built_again(context, rebuilds)
    # Go by the model's inputs: an engine's are often unknown only because the converter lost track of them.
    # The batch does not count, since an engine serves any smaller one.
    if not input_can_vary(context, from_axis=1):
        return None
    engines = [
        engine
        for engine in context.engines
        if not engine.use_dynamic_shape and engine.cache_size == 1 and not engine.static
        if any(can_vary(context, tensor, from_axis=1) for tensor in engine.inputs)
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


def _rebuilds(context: CheckContext) -> List[RuntimeEvent]:
    """The builds of each engine that one process built repeatedly.

    Two builds for the same shape do not count: they can come from a restart that shares the log.
    """
    builds: Dict[object, List[RuntimeEvent]] = {}
    for event in logged_builds(context):
        builds.setdefault((event.quote.path, event.speaker, event.engine), []).append(event)
    again = (events for events in builds.values() if len(events) > 2 or events[0].detail != events[-1].detail)
    return [event for events in again for event in events]


def _built_again(context: CheckContext, rebuilds: Sequence[RuntimeEvent]) -> Optional[Finding]:
    builds = Counter(event.engine for event in rebuilds)
    engines = engines_of(context, rebuilds)
    has_room = bool(engines) and all(builds[engine.short_name] <= engine.cache_size for engine in engines)
    if any(is_while_serving(context, event) for event in rebuilds):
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
