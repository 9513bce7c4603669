"""`engines_in_loop`: engines that are launched at every iteration of a loop, or on a number of boxes."""

from __future__ import annotations

from typing import List, Optional

from tftrt_board.advice.findings.context import MOST_QUOTES, CheckContext, names
from tftrt_board.advice.findings.outcomes import PlanContext, after_the_plan, planned
from tftrt_board.advice.fix_command import fix_command
from tftrt_board.converter import logged
from tftrt_board.model.graph import Engine, computing_ops
from tftrt_board.model.log import Replacement
from tftrt_board.model.run import Finding
from tftrt_board.model.wording import plural


def in_model(context: PlanContext) -> Optional[Finding]:
    in_loop = context.flow.in_loop
    looped = [engine for engine in context.engines if not in_loop.isdisjoint(engine.members)]
    unfit = context.facts.selection.unfit_for_engines
    selected = [engine for engine in context.engines if not unfit.isdisjoint(engine.members)]
    if selected and not context.run.recording.fix:
        return _in_selection(context, selected, looped)
    if not looped:
        return None
    prediction, outcome = after_the_plan(context), planned(context)
    kept = sum(not in_loop.isdisjoint(each.ops) for each in prediction.engines) if prediction else len(looped)
    is_relieved = outcome is not None and kept < len(looped)
    if is_relieved:
        left = f"only {plural(kept, 'engine')}" if kept else "no engine"
        remedy = f"Follow the plan, which leaves {left} in a loop. {outcome}"
    elif prediction:
        remedy = (
            "No minimum segment size is predicted to do better. Unrolling the loop would remove the cost."
        )
    else:
        remedy = "A larger minimum_segment_size drops small engines. The plan of the real run weighs that."
    # Not nodes: an engine has its own copy of shared constants, which minimum_segment_size does not count.
    ops = context.graph.ops
    largest = max(len(computing_ops(ops[member] for member in engine.members)) for engine in looped)
    return Finding(
        "engines_in_loop",
        "warning",
        _title(len(looped)),
        f"{plural(len(looped), 'engine')} of up to {plural(largest, 'op')} will be launched on every "
        "iteration of a loop. A small engine can cost more than the ops that it replaces, and is built "
        "again if its input shape changes between iterations.",
        remedy,
        "graph",
        engines=names(looped),
        cost=_cost(len(looped)),
        change=outcome.change if outcome and is_relieved else None,
    )


def _in_selection(context: PlanContext, selected: List[Engine], looped: List[Engine]) -> Finding:
    in_both = len(set(names(selected)).intersection(names(looped)))
    on_boxes, elsewhere = len(selected) - in_both, len(looped) - in_both
    message = ["The model selects boxes, and from there on its sizes depend on values."]
    if in_both:
        message.append(f"Its loops launch {plural(in_both, 'engine')} for each image or class.")
    if on_boxes:
        message.append(f"Outside any loop, {plural(on_boxes, 'engine')} will be given a row for each box.")
    message.append(
        "An engine that meets a number of boxes that it was not built for is rebuilt, or falls back."
    )
    if elsewhere:
        message.append(f"Other loops hold {plural(elsewhere, 'more engine')}.")
    return Finding(
        "engines_in_loop",
        "warning",
        _title(len(selected), "the selection of boxes"),
        " ".join(message),
        "Run this command on the unconverted MODEL. It keeps the selection native as a whole.",
        "graph" if in_both else "inferred",
        snippet=context.plan.fix_command if context.plan else fix_command(context.run.signature),
        engines=list(dict.fromkeys(names([*selected, *looped]))),
        cost=_cost(len(selected) + elsewhere),
    )


def _cost(engine_count: int) -> float:
    return min(0.004 * engine_count, 0.3)


def in_log(context: CheckContext) -> Optional[Finding]:
    looped = logged_in_loops(context)
    if not looped:
        return None
    largest = max(each.nodes or 0 for each in looped)
    engines = plural(len(looped), "engine")
    if 0 < largest < logged.engine_sizes(context.log)[0]:
        remedy = (
            f"If you keep the loop, minimum_segment_size={largest + 1} keeps them native, along with any "
            "other engine that small. Measure both ways."
        )
    else:
        remedy = "Time the converted model against the original, and keep the faster one."
    return Finding(
        "engines_in_loop",
        "warning",
        _title(len(looped)),
        f"Going by the names, {engines} will be launched on every iteration of a loop. A small engine can "
        "cost more than the ops that it replaces, and is built again if its input shape changes.",
        remedy,
        "inferred",
        quotes=[each.quote for each in looped[:MOST_QUOTES]],
    )


def logged_in_loops(context: CheckContext) -> List[Replacement]:
    """The engines whose names, or whose nodes' names in a verbose log, put them in a loop."""
    log = context.log
    kept = [segment for segment in log.segments if not segment.too_small]
    roots = [segment.root for segment in kept] if len(kept) == len(log.replacements) else []
    looped_roots = {index for index, root in enumerate(roots) if logged.is_in_loop(root)}
    return [
        each
        for each in logged.made_engines(log)
        if logged.is_in_loop(each.engine or "") or each.segment in looped_roots
    ]


def _title(count: int, place: str = "a loop") -> str:
    return f"{plural(count, 'engine')} {'is' if count == 1 else 'are'} inside {place}"
