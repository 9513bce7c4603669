"""Findings about what engines do when the model runs."""

from __future__ import annotations

from collections import Counter
from typing import Dict, List, Optional, Sequence

from tftrt_board.analysis.findings import snippets
from tftrt_board.analysis.findings.context import MOST_QUOTES, CheckContext, names
from tftrt_board.analysis.wording import listing, plural
from tftrt_board.model.graph import Engine, Tensor
from tftrt_board.model.log import Quote, RuntimeEvent
from tftrt_board.model.run import Finding

_LARGER_CACHE = 16


def _events(context: CheckContext, kind: str) -> List[RuntimeEvent]:
    return [event for event in context.log.runtime if event.kind == kind]


def _engines_of(context: CheckContext, events: Sequence[RuntimeEvent]) -> List[Engine]:
    named = {event.engine for event in events}
    return [engine for engine in context.engines if engine.short_name in named]


def _first_of_each(events: Sequence[RuntimeEvent]) -> List[Quote]:
    return sorted({(event.engine, event.detail): event.quote for event in reversed(events)}.values())[
        :MOST_QUOTES
    ]


def runtime_fallback(context: CheckContext) -> Optional[Finding]:
    events = _events(context, "fallback")
    if not events:
        return None
    first: Dict[Optional[str], str] = {}
    for event in events:
        first.setdefault(event.engine, event.detail.strip().rstrip("."))
    engines = _engines_of(context, events)
    count = len(first.keys() - {None}) or 1
    causes = " ".join(
        f"For {engine or 'an unnamed engine'}, {why}." for engine, why in list(first.items())[:MOST_QUOTES]
    )
    return Finding(
        "runtime_fallback",
        "error",
        f"{plural(count, 'engine')} fell back to TensorFlow at run time",
        f"Converted is not the same as run in TensorRT. {causes} The log may not show them all.",
        "Build the engines for every input shape that you serve. If building fails on one op type, keep it "
        "out with TF_TRT_OP_DENYLIST. While testing, make a fallback an error."
        if context.is_at_least(2, 3)
        else "Let TensorFlow build an engine for each input shape at run time, and keep several.",
        "log",
        snippets.environment(TF_TRT_ALLOW_ENGINE_NATIVE_SEGMENT_EXECUTION=0)
        if context.is_at_least(2, 3)
        else snippets.conversion(context, maximum_cached_engines=_LARGER_CACHE, is_dynamic_op=True),
        engines=names(engines),
        quotes=_first_of_each(events),
        cost=context.share_in(engines) or 0.5,
    )


def batch_exceeded(context: CheckContext) -> Optional[Finding]:
    events = [event for event in context.log.runtime if _is_batch_exceeded(context, event)]
    if not events:
        return None
    largest = max(events, key=lambda event: event.batch or 0)
    engines = _engines_of(context, events)
    return Finding(
        "batch_exceeded",
        "error",
        f"A batch of {largest.batch} is above what the engine was built for",
        f"At run time {largest.detail}. TensorFlow ran the segment itself. The batch is the first dimension "
        "of the engine's input, which in a detector can be the number of boxes.",
        f"Convert with a maximum batch size of at least {largest.batch}.",
        "log",
        snippets.conversion(context, max_batch_size=largest.batch)
        if snippets.is_tf1(context)
        else snippets.conversion(context, builds=True),
        engines=names(engines),
        quotes=_first_of_each(events),
        cost=1.0,  # ahead of the fallback that it causes
    )


def _is_batch_exceeded(context: CheckContext, event: RuntimeEvent) -> bool:
    if event.kind != "fallback" or event.batch is None:
        return event.kind == "batch_exceeded"
    limits = [engine.max_batch_size for engine in _engines_of(context, [event]) if engine.static]
    return any(limit is not None and event.batch > limit for limit in limits)


def _varies(context: CheckContext, tensor: Tensor) -> bool:
    """In more than the batch: an engine serves any smaller batch."""
    shape = context.spec(tensor).shape
    return shape is not None and any(dim < 0 for dim in shape[1:])


def _rebuilds(context: CheckContext) -> List[RuntimeEvent]:
    """Within one process. A second build for the same shape can be a restart that shares the file."""
    builds: Dict[object, List[RuntimeEvent]] = {}
    for event in _events(context, "build"):
        builds.setdefault((event.quote.path, event.speaker, event.engine), []).append(event)
    again = (events for events in builds.values() if len(events) > 2 or events[0].detail != events[-1].detail)
    return [event for events in again for event in events]


def cache_too_small(context: CheckContext) -> Optional[Finding]:
    rebuilds = _rebuilds(context)
    rebuilt = Counter(event.engine for event in rebuilds)
    engines = _engines_of(context, rebuilds)
    if rebuilds:
        title = f"{plural(len(rebuilt), 'engine')} had to be built again at run time"
        counts = listing([f"{engine} {count} times" for engine, count in rebuilt.items()])
        message = (
            f"The log shows builds of {counts}. Each new input shape stalls a request for a build, and a "
            "full cache forgets an older one."
        )
    else:
        # An engine's own shapes are often unknown only because the converter lost track of them.
        if not any(_varies(context, Tensor(op_id, 0)) for op_id in context.graph.inputs):
            return None
        engines = [
            engine
            for engine in context.engines
            if not engine.use_dynamic_shape and engine.cache_size == 1 and not engine.static
            if any(_varies(context, tensor) for tensor in engine.inputs)
        ]
        if not engines:
            return None
        title = "Input shapes can vary, but only one is cached"
        message = (
            f"The inputs of {plural(len(engines), 'engine')} can vary in more than the batch, and "
            "maximum_cached_engines is 1. If requests differ in shape, each change builds the engine again."
        )
    return Finding(
        "cache_too_small",
        "warning",
        title,
        message,
        "Pad or resize inputs to a few fixed shapes, and cache an engine for each."
        + (
            " Dynamic-shape mode serves a range of shapes with one engine."
            if context.is_at_least(2, 5)
            else ""
        ),
        "log" if rebuilds else "inferred",
        snippets.conversion(
            context,
            maximum_cached_engines=max(_LARGER_CACHE, 2 * max((e.cache_size for e in engines), default=0)),
        ),
        engines=names(engines),
        quotes=_first_of_each(rebuilds),
        cost=(context.share_in(engines) or 0.5) * (1.0 if rebuilds else 0.05),
    )
