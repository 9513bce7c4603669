"""Findings about engines whose ops TensorFlow ran itself. Each engine gets one cause, and its remedy."""

from __future__ import annotations

import re
from typing import Dict, List, Optional, Sequence

from tftrt_board.advice.findings.context import MOST_QUOTES, CheckContext, names
from tftrt_board.advice.findings.events import engines_of, events_of, first_quotes
from tftrt_board.advice.findings.library_errors import library_remedy
from tftrt_board.advice.findings.phrases import environment_snippet
from tftrt_board.advice.serving import Remedy, for_unserved_shapes, how_to_keep_out
from tftrt_board.converter import logged
from tftrt_board.converter.version import is_tf1
from tftrt_board.model.graph import short_engine_name
from tftrt_board.model.log import RuntimeEvent, Sign, Trigger
from tftrt_board.model.run import Finding, Need
from tftrt_board.model.settings import Settings
from tftrt_board.model.wording import plural

_BOX_SCOPE = re.compile(r"(?i)NonMaxSuppression|nms|post_?process|proposal|anchor|boxes|SecondStage")
_MOST_NODES_TO_GIVE_UP = 50
_LARGEST_USUAL_BATCH = 64


def runtime_fallback(context: CheckContext) -> Optional[Finding]:
    events = events_of(context, "fallback")
    if not events:
        return None
    causes = _root_causes(context)
    engines = engines_of(context, events)
    count = len({event.engine for event in events} - {None}) or 1
    explained = " ".join(_explain(context, event) for event in causes[:MOST_QUOTES])
    remedies = _remedies(context, causes)
    texts = list(dict.fromkeys(remedy.text for remedy in remedies))
    # The variable has no effect on a fallback for an input's shape that is not valid.
    can_forbid = context.is_at_least(2, 3) and any(
        event.trigger is not Trigger.INVALID_SHAPES for event in causes
    )
    if can_forbid:
        texts.append("While testing, this makes a fallback an error.")
    errors = [event.tensorrt_error for event in causes if event.tensorrt_error]
    return Finding(
        "runtime_fallback",
        "error",
        f"{plural(count, 'engine')} fell back to TensorFlow at run time",
        f"Converted is not the same as run in TensorRT. {explained} The log may not show them all.",
        " ".join(texts),
        "log",
        environment_snippet(TF_TRT_ALLOW_ENGINE_NATIVE_SEGMENT_EXECUTION=0) if can_forbid else None,
        engines=names(engines),
        quotes=sorted({*errors[:MOST_QUOTES], *first_quotes(events)})[:MOST_QUOTES],
        cost=context.share_in(engines) or 0.5,
        need=_joint_need(remedies),
    )


def batch_exceeded(context: CheckContext) -> Optional[Finding]:
    events = [event for event in context.log.runtime if _exceeds_batch(context, event)]
    if not events:
        return None
    largest = max(events, key=lambda event: event.batch or 0)
    remedies = _remedies(context, events)
    title = "A batch is above what the engine was built for"
    if largest.batch:
        title = f"A batch of {largest.batch} is above what the engine was built for"
    return Finding(
        "batch_exceeded",
        "error",
        title,
        f"At run time {largest.detail}. The batch is the first dimension of the engine's own input, which "
        "in a detector can be the number of boxes.",
        " ".join(dict.fromkeys(remedy.text for remedy in remedies)),
        "log",
        engines=names(engines_of(context, events)),
        quotes=first_quotes(events),
        cost=1.0,  # ahead of the fallback that it causes
        need=_joint_need(remedies),
    )


def _joint_need(remedies: Sequence[Remedy]) -> Optional[Need]:
    """A finding has one need, so this has the steps and the settings of them all."""
    needs = [remedy.need for remedy in remedies if remedy.need]
    if not needs:
        return None
    settings = Settings()
    for need in needs:
        settings = settings.overridden_by(need.settings)
    steps, whys = " ".join(need.step for need in needs), " ".join(need.why for need in needs)
    return Need(steps, whys, settings, batch=max(need.batch for need in needs))


def _root_causes(context: CheckContext) -> List[RuntimeEvent]:
    """Each engine's first event that gives a reason. After a failed build, later ones only follow."""
    causes: Dict[Optional[str], RuntimeEvent] = {}
    for event in events_of(context, "fallback", "batch_exceeded"):
        known = causes.get(event.engine)
        if known is None or (known.kind == "fallback" and known.trigger is Trigger.UNSTATED):
            causes[event.engine] = event
    return list(causes.values())


def _explain(context: CheckContext, event: RuntimeEvent) -> str:
    engine = event.engine or "an unnamed engine"
    if _is_in_loop(context, event):
        engine += ", which is inside a while loop"
    sentence = f"For {engine}, {event.detail.strip().rstrip('.')}."
    if event.tensorrt_error and event.batch != 0:
        return f"{sentence} The cause is TensorRT's error: {event.tensorrt_error.text.rstrip('.')}."
    return sentence


def _exceeds_batch(context: CheckContext, event: RuntimeEvent) -> bool:
    if event.kind != "fallback" or event.batch is None:
        return event.kind == "batch_exceeded"
    if event.batch and event.tensorrt_error and "engine max batch size was" in event.tensorrt_error.text:
        return True
    limits = [engine.max_batch_size for engine in engines_of(context, [event]) if engine.static]
    return any(limit is not None and event.batch > limit for limit in limits)


def _is_in_loop(context: CheckContext, event: RuntimeEvent) -> bool:
    members = (member for engine in engines_of(context, [event]) for member in engine.members)
    return logged.is_in_loop(event.scope) or not context.flow.in_loop.isdisjoint(members)


def _counts_boxes(context: CheckContext, event: RuntimeEvent) -> bool:
    """Whether the engine's first dimension is something else than the model's batch."""
    scopes = [event.scope, *(engine.name for engine in engines_of(context, [event]))]
    return _is_in_loop(context, event) or any(_BOX_SCOPE.search(scope) for scope in scopes)


def _remedies(context: CheckContext, events: Sequence[RuntimeEvent]) -> List[Remedy]:
    """One for each kind of cause, so that it holds for all the engines of that kind."""
    unbatched, exceeded, unserved, others = [], [], [], []
    for event in {(event.engine, event.batch, event.trigger): event for event in events}.values():
        is_too_large = _exceeds_batch(context, event)
        if event.batch == 0 or (is_too_large and _counts_boxes(context, event)):
            unbatched.append(event)
        elif is_too_large:
            exceeded.append(event)
        elif event.trigger is Trigger.NO_ENGINE and not _has_library_cause(context, event):
            unserved.append(event)
        else:
            others.append(event)
    remedies = [Remedy(_for_error(context, event)) for event in others]
    if unbatched:
        remedies.append(_keep_native(context, unbatched))
    if exceeded:
        remedies.append(_larger_batch(context, exceeded))
    if unserved:
        remedies.append(_build_for(context, unserved))
    return remedies


def _build_for(context: CheckContext, events: Sequence[RuntimeEvent]) -> Remedy:
    text, need = for_unserved_shapes(context.run, engines_of(context, events))
    batches = [event.batch or 0 for event in events if not _counts_boxes(context, event)]
    batch = max((size for size in batches if size <= _LARGEST_USUAL_BATCH), default=0)
    return Remedy(text, need and need._replace(batch=batch))


def _has_library_cause(context: CheckContext, event: RuntimeEvent) -> bool:
    return event.tensorrt_error is not None or Sign.TENSORRT_MISSING in context.log.signs


def _for_error(context: CheckContext, event: RuntimeEvent) -> str:
    said = f"{event.tensorrt_error.text} {event.detail}" if event.tensorrt_error else event.detail
    if remedy := library_remedy(said):
        return remedy
    if event.trigger is Trigger.INVALID_SHAPES:
        return (
            "An engine takes only inputs of the shapes that the model declared, and in implicit batch mode "
            "they must all have the same first dimension. Export the model with the shapes that it gets."
        )
    if event.trigger is Trigger.BUILD_FAILED:
        return f"The quoted lines say why building failed. {how_to_keep_out(context.run)}"
    if event.trigger is Trigger.NO_ENGINE:
        return "The errors before this line say why there is no engine. Deal with them first."
    return "For the cause, serve with TF_CPP_VMODULE=trt_engine_op=2, and keep TensorRT's errors in the log."


def _size(context: CheckContext, event: RuntimeEvent) -> int:
    """In nodes, or 0 if that is unknown. Grappler folds an engine's nodes after the segmenter counts them."""
    in_model = [len(engine.members) for engine in engines_of(context, [event]) if engine.contents_known]
    in_log = [
        each.nodes or 0
        for each in logged.made_engines(context.log)
        if each.engine and short_engine_name(each.engine) == event.engine
    ]
    return max([0, *in_model, *in_log])


def _keep_native(context: CheckContext, events: Sequence[RuntimeEvent]) -> Remedy:
    cause = "An engine whose first dimension counts something like boxes, not examples, is best kept native"
    sizes = [_size(context, event) for event in events]
    if max(sizes) > _MOST_NODES_TO_GIVE_UP:
        return Remedy(
            f"An engine of {max(sizes):,} nodes is too large to drop with minimum_segment_size. Pad its "
            "input to a fixed number of rows, and do not call it with none."
        )
    if not all(sizes):
        return Remedy(f"{cause}: raise minimum_segment_size above its node count, which the converter logs.")
    minimum = max(sizes) + 1
    return Remedy(
        f"{cause}: raise minimum_segment_size to {minimum} or more.",
        Need(
            f"Keep engines of up to {plural(max(sizes), 'node')} native.",
            f"{events[0].engine} fell back, because its first dimension is not the model's batch.",
            Settings(minimum_segment_size=minimum),
        ),
    )


def _larger_batch(context: CheckContext, events: Sequence[RuntimeEvent]) -> Remedy:
    batch = max(event.batch or 0 for event in events)
    if not batch:
        return Remedy("Convert with a max_batch_size of at least the largest batch that you serve.")
    why = f"A batch of {batch} was above what an engine was built for."
    if is_tf1(context.run):
        text = f"Convert with a max_batch_size of at least {batch}."
        need = Need(f"Build for batches of up to {batch}.", why, Settings(max_batch_size=batch))
    else:
        text = f"Give build() a batch of at least {batch}."
        need = Need(f"Build for batches of up to {batch}.", why, batch=batch)
    if batch <= _LARGEST_USUAL_BATCH:
        return Remedy(text, need)
    is_detector = any("NonMaxSuppression" in op.type for op in context.native)
    return Remedy(
        f"{text} But if you never feed {batch} examples, that is a number of boxes or the like, and the "
        "engine is best kept native: raise minimum_segment_size above its node count instead.",
        None if is_detector else need,
    )
