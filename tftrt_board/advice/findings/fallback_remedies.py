"""What to do about each cause of a fallback that a log shows."""

from __future__ import annotations

import re
from typing import List, Sequence

from tftrt_board.advice.findings.context import CheckContext
from tftrt_board.advice.findings.errors import remedy_for
from tftrt_board.advice.findings.events import engines_of
from tftrt_board.advice.findings.failed_builds import blamed_ops, keep_native_command, said_by_tensorrt
from tftrt_board.advice.serving import Remedy, for_unserved_shapes, how_to_keep_out
from tftrt_board.converter import logged
from tftrt_board.converter.version import is_tf1
from tftrt_board.model.graph import short_engine_name
from tftrt_board.model.log import RuntimeEvent, Sign, Trigger
from tftrt_board.model.run import Need
from tftrt_board.model.settings import Settings
from tftrt_board.model.wording import plural

_BOX_SCOPE = re.compile(r"(?i)NonMaxSuppression|nms|post_?process|proposal|anchor|boxes|SecondStage")
_MOST_NODES_TO_GIVE_UP = 50
_LARGEST_USUAL_BATCH = 64


def exceeds_batch(context: CheckContext, event: RuntimeEvent) -> bool:
    if event.kind != "fallback" or event.batch is None:
        return event.kind == "batch_exceeded"
    if event.batch and event.tensorrt_error and "engine max batch size was" in event.tensorrt_error.text:
        return True
    limits = [engine.max_batch_size for engine in engines_of(context, [event]) if engine.static]
    return any(limit is not None and event.batch > limit for limit in limits)


def has_failed_build(context: CheckContext, event: RuntimeEvent) -> bool:
    result = context.run.result
    if result and event.engine in result.engines_that("build_failed"):
        return True
    return any(engine.name in context.decisions.failed_builds for engine in engines_of(context, [event]))


def is_in_loop(context: CheckContext, event: RuntimeEvent) -> bool:
    members = (member for engine in engines_of(context, [event]) for member in engine.members)
    return logged.is_in_loop(event.scope) or not context.flow.in_loop.isdisjoint(members)


def _counts_boxes(context: CheckContext, event: RuntimeEvent) -> bool:
    """Whether the engine's first dimension is something else than the model's batch."""
    scopes = [event.scope, *(engine.name for engine in engines_of(context, [event]))]
    return is_in_loop(context, event) or any(_BOX_SCOPE.search(scope) for scope in scopes)


def remedies_for(context: CheckContext, events: Sequence[RuntimeEvent]) -> List[Remedy]:
    """One remedy for each kind of cause, which holds for all the engines that fell back for it."""
    unbatched, exceeded, unserved, others = [], [], [], []
    for event in {(event.engine, event.batch, event.trigger): event for event in events}.values():
        is_too_large = exceeds_batch(context, event)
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
    lacks_tensorrt = Sign.TENSORRT_MISSING in context.log.signs
    return event.tensorrt_error is not None or lacks_tensorrt or has_failed_build(context, event)


def _for_error(context: CheckContext, event: RuntimeEvent) -> str:
    if has_failed_build(context, event):
        return "Deal with the failed build, which has a finding of its own."
    if remedy := remedy_for(context, said_by_tensorrt(event)):
        return remedy
    if event.trigger is Trigger.INVALID_SHAPES:
        return (
            "An engine takes only inputs of the shapes that the model declared, and in implicit batch mode "
            "they must all have the same first dimension. Export the model with the shapes that it gets."
        )
    if event.trigger is Trigger.BUILD_FAILED and (blamed := blamed_ops(context, [event])):
        command = keep_native_command(context, blamed)
        return f"The error names a {blamed[0].type}. Keep it out of the engines with `{command}`."
    if event.trigger is Trigger.BUILD_FAILED:
        return f"The quoted lines say why building failed. {how_to_keep_out(context.run)}"
    if event.trigger is Trigger.NO_ENGINE:
        return "The errors before this line say why there is no engine. Deal with them first."
    return "For the cause, serve with TF_CPP_VMODULE=trt_engine_op=2, and keep TensorRT's errors in the log."


def _size(context: CheckContext, event: RuntimeEvent) -> int:
    """The node count of the event's engine, or 0 if it is unknown.

    It is the larger of the log's and the model's, since Grappler folds nodes after the segmenter counts.
    """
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
