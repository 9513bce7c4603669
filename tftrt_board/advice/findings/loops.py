"""Findings about loops, branches and non-max suppression, and about the engines in loops."""

from __future__ import annotations

import re
from typing import Iterator, List, Optional, Sequence

from tftrt_board.advice.findings.context import WORTH_A_WARNING, CheckContext, ids, names
from tftrt_board.advice.findings.outcomes import PlanContext, after_the_plan, planned
from tftrt_board.advice.op_remedies import after_fix
from tftrt_board.converter.reasons.converters import converters
from tftrt_board.converter.reasons.evidence import rules_of
from tftrt_board.converter.reasons.judge import BRANCHING
from tftrt_board.graph.flow import nesting_of
from tftrt_board.model.graph import Op
from tftrt_board.model.run import Finding
from tftrt_board.model.wording import joined, plural, tally

_COMBINED_NMS = "CombinedNonMaxSuppression"
_RNN_SCOPE = re.compile(r"(?i)(?<![a-z])(?:lstm|gru|rnn|bidirectional)")
_MAP_SCOPE = re.compile(r"(?:^|/)map(?:_\d+)?/while")


def control_flow(context: PlanContext) -> Optional[Finding]:
    structure = context.native_with("control_flow")
    nms = [op for op in context.native if "NonMaxSuppression" in op.type]
    if not (structure or nms) or not context.run.is_converted:
        return None
    looped = [op for op in context.native if op.id in context.flow.in_loop]
    ops = list(dict.fromkeys([*structure, *looped, *nms]))
    message = []
    if structure:
        message.append(f"TF-TRT converts no control flow: {tally(op.type for op in structure)}.")
    if looped:
        message.append(f"{plural(len(looped), 'native op')} run once for each iteration of a loop.")
    if nms:
        message.append(f"Non-max suppression stays native: {tally(op.type for op in nms)}.")
    cost = context.weight_of(ops)
    return Finding(
        "control_flow",
        "warning" if cost >= WORTH_A_WARNING else "info",
        f"{_culprits(context, structure, looped, nms)} {plural(len(ops), 'op')} native",
        " ".join(message),
        " ".join(_remedies(context, structure, looped, nms)),
        "graph",
        ops=ids(ops),
        quotes=context.support([*structure, *nms])[1],
        cost=cost,
    )


def _culprits(context: CheckContext, structure: List[Op], looped: List[Op], nms: List[Op]) -> str:
    """With their verb. Not all of the ops lie in them: a loop's lists are made before it and read after."""
    if not structure:
        return "NMS keeps"
    in_loops = nesting_of(context.graph)
    has_branch = any(op.type in BRANCHING and op.id not in in_loops for op in structure)
    only_lists = not (looped or has_branch)
    kinds = {"loops": looped, "branches": has_branch, "lists of tensors": only_lists, "NMS": nms}
    subject = joined([kind for kind, is_there in kinds.items() if is_there])
    return f"{subject[0].upper()}{subject[1:]} keep"


def _remedies(context: PlanContext, structure: List[Op], looped: List[Op], nms: List[Op]) -> Iterator[str]:
    if nms:
        yield _nms_remedy(context, nms)
    loops_over_nms = any(op.id in context.flow.in_loop for op in nms)
    if looped and not loops_over_nms:
        rewrites = (context.reasons[op.id].rewrite for op in structure)
        yield after_fix(next(filter(None, rewrites), None), _loop_remedy(looped))
    elif not looped and any(op.type in BRANCHING for op in structure):
        yield "Decide the condition in Python when the model is exported, so that only one branch is saved."
    elif structure and not looped:
        yield "Collect the tensors in a Python list, and join them with tf.stack."


def _nms_remedy(context: PlanContext, nms: Sequence[Op]) -> str:
    apart = "Non-max suppression at the end of a model splits no engine, so it can be left to TensorFlow."
    combined = [op for op in nms if op.type == _COMBINED_NMS]
    if combined:
        prediction = after_the_plan(context)
        if prediction and combined[0].id not in prediction.native_reasons:
            return f"{_COMBINED_NMS} converts under the plan."
        return f"{context.reasons[combined[0].id].explanation} {apart}"
    rules = rules_of(context.run, context.graph)
    converter = converters(rules.tensorflow, rules.tensorrt).get(_COMBINED_NMS)
    if converter is None:
        return apart
    mode = " in dynamic-shape mode" if converter.dynamic_only else ""
    return (
        f"{apart} Or use tf.image.combined_non_max_suppression, which takes all images and classes in one "
        f"op that TF-TRT converts{mode}. Check that it keeps the same boxes."
    )


def _loop_remedy(looped: Sequence[Op]) -> str:
    if any(_RNN_SCOPE.search(op.name) for op in looped):
        return (
            "The loop is a recurrent layer, going by its name. If its sequences are short and of one length, "
            "unroll it: a Keras layer takes unroll=True, and keeps its weights."
        )
    if any(_MAP_SCOPE.search(op.name) for op in looped):
        return "The loop is a tf.map_fn, going by its name. Replace it with ops that take the whole batch."
    return (
        "If the loop always runs a few times, write it as a Python loop, which is unrolled on export. One "
        "whose length depends on the data has to stay."
    )


def engines_in_loop(context: PlanContext) -> Optional[Finding]:
    in_loop = context.flow.in_loop
    looped = [engine for engine in context.engines if not in_loop.isdisjoint(engine.members)]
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
    largest = max(len(engine.members) for engine in looped)
    return Finding(
        "engines_in_loop",
        "warning",
        f"{plural(len(looped), 'engine')} {'is' if len(looped) == 1 else 'are'} inside a loop",
        f"{plural(len(looped), 'engine')} of up to {plural(largest, 'node')} will be launched on every "
        "iteration of a loop. A small engine can cost more than the ops that it replaces, and is built "
        "again if its input shape changes between iterations.",
        remedy,
        "graph",
        engines=names(looped),
        cost=min(0.004 * len(looped), 0.3),
        change=outcome.change if outcome and is_relieved else None,
    )
