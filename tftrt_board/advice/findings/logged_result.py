"""Findings about how much was converted, and in how many pieces, from a log with no model."""

from __future__ import annotations

import statistics
from typing import List, Optional

from tftrt_board.advice.findings import logged_causes
from tftrt_board.advice.findings.context import FRAGMENTED_FROM, MOST_QUOTES, CheckContext
from tftrt_board.advice.findings.logged_refusals import refusals, type_tally
from tftrt_board.converter import logged
from tftrt_board.model.log import Quote, Replacement, Sign
from tftrt_board.model.run import Finding
from tftrt_board.model.wording import percent, plural

_DOMINANT = 0.7  # of the converted nodes in one engine, whose small companions then tell little
_TINY = 10  # nodes


def _next_step(context: CheckContext) -> str:
    """It points to the causes' remedies, so that it cannot be at odds with them."""
    causes = (
        logged_causes.implicit_batch,
        logged_causes.no_layout_pass,
        logged_causes.control_flow,
        logged_causes.blocking_ops,
        logged_causes.engine_cap,
    )
    if any(check(context) for check in causes):
        return (
            "Deal with the causes that the other findings name. With the converted model beside this log, "
            "the report predicts what each change gives."
        )
    return (
        "The log does not say which ops are to blame. Put the converted model beside it, to see each op's "
        "reason and a plan."
    )


def _count_quotes(context: CheckContext) -> List[Quote]:
    return context.quotes(Sign.SUMMARY, Sign.NODE_COUNTS, Sign.CONVERTER_RAN)[:1]


def low_coverage(context: CheckContext) -> Optional[Finding]:
    share = logged.node_share(context.log)
    if share is None or not 0 < share.fraction < logged.LOW_SHARE:
        return None
    bound = "at most" if share.is_upper_bound else "only"
    return Finding(
        "low_coverage",
        "warning",
        f"TensorRT has {bound} {percent(share.fraction)} of the nodes",
        f"The engines hold {bound} {share.in_engines:,} of {share.total:,} nodes. That count includes "
        "constants, and does not weigh the ops: a few heavy ones can be most of the work.",
        _next_step(context),
        "inferred" if share.is_upper_bound else "log",
        quotes=_count_quotes(context),
    )


def _in_loops(context: CheckContext) -> List[Replacement]:
    """By their own names, or else by their nodes' names in a verbose log."""
    log = context.log
    kept = [segment for segment in log.segments if not segment.too_small]
    roots = [segment.root for segment in kept] if len(kept) == len(log.replacements) else []
    looped_roots = {index for index, root in enumerate(roots) if logged.is_in_loop(root)}
    return [
        each
        for each in logged.made_engines(log)
        if logged.is_in_loop(each.engine or "") or each.segment in looped_roots
    ]


def fragmented(context: CheckContext) -> Optional[Finding]:
    sizes = logged.engine_sizes(context.log)
    counted = logged.engine_count(context.log)
    engines = max(logged.segments_found(context.log), len(sizes)) if counted is None else counted
    has_a_main_engine = len(sizes) == engines and bool(sizes) and sizes[0] >= _DOMINANT * sum(sizes)
    if engines - len(_in_loops(context)) < FRAGMENTED_FROM or has_a_main_engine:
        return None
    title = f"The model is cut into {plural(engines, 'engine')}"
    if counted is None:
        title = f"The model is cut into at least {plural(engines, 'segment')}"
    message = [f"{title}. Each switch between TensorRT and TensorFlow costs a launch and prevents fusion."]
    if sizes:
        which = "them" if len(sizes) == engines else f"the {len(sizes):,} that the log shows"
        message.append(f"Half of {which} have {plural(statistics.median_low(sizes), 'node')} or fewer.")
        if sizes[0] < _TINY:
            message.append("Engines that small can cost more than the ops that they replace.")
    if refused := refusals(context):
        message.append(f"The refused ops that can lie between them: {type_tally(refused)}.")
    message.append("A log does not show how many of the engines lie on one path.")
    return Finding(
        "fragmented",
        "warning",
        title,
        " ".join(message),
        _next_step(context),
        "inferred",
        quotes=context.quotes(Sign.CONVERTER_RAN) or _count_quotes(context),
    )


def engines_in_loop(context: CheckContext) -> Optional[Finding]:
    looped = _in_loops(context)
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
        f"{engines} {'is' if len(looped) == 1 else 'are'} inside a loop",
        f"Going by the names, {engines} will be launched on every iteration of a loop. A small engine can "
        "cost more than the ops that it replaces, and is built again if its input shape changes.",
        remedy,
        "inferred",
        quotes=[each.quote for each in looped[:MOST_QUOTES]],
    )
