"""`control_flow`: loops, branches and non-max suppression, which stay native."""

from __future__ import annotations

import re
from typing import Iterator, List, Optional, Sequence

from tftrt_board.advice.findings.context import WORTH_A_WARNING, CheckContext, ids
from tftrt_board.advice.findings.logged_refusals import (
    Refused,
    refusals,
    refused_with,
    severity_of,
    type_quotes,
    type_tally,
    weight,
)
from tftrt_board.advice.findings.outcomes import PlanContext
from tftrt_board.advice.op_remedies import IN_SELECTION, after_fix
from tftrt_board.converter.reasons.judge import BRANCHING
from tftrt_board.graph.flow import nesting_of
from tftrt_board.model.graph import Op
from tftrt_board.model.run import Finding
from tftrt_board.model.wording import joined, listing, plural, tally

_COMBINED_NMS = "CombinedNonMaxSuppression"
_RNN_SCOPE = re.compile(r"(?i)(?<![a-z])(?:lstm|gru|rnn|bidirectional)")
_MAP_SCOPE = re.compile(r"(?:^|/)map(?:_\d+)?/while")
_LOOP_OPS = ("Enter", "Exit", "NextIteration", "LoopCond", "While", "TensorArray", "TensorList")
_NO_CONTROL_FLOW = "TF-TRT converts no control flow"
_NMS_STAYS = "Non-max suppression stays native"


def in_model(context: PlanContext) -> Optional[Finding]:
    structure = context.native_with("control_flow")
    native = [op for op in context.native if context.code_of(op.id) != "kept_native"]
    nms = [op for op in native if "NonMaxSuppression" in op.type]
    if not (structure or nms) or not context.run.is_converted:
        return None
    looped = [op for op in native if op.id in context.flow.in_loop]
    ops = list(dict.fromkeys([*structure, *looped, *nms]))
    message = []
    if structure:
        message.append(f"{_NO_CONTROL_FLOW}: {tally(op.type for op in structure)}.")
    if looped:
        message.append(f"{plural(len(looped), 'native op')} run once for each iteration of a loop.")
    if nms:
        message.append(f"{_NMS_STAYS}: {tally(op.type for op in nms)}.")
    cost = context.cost_of(ops)
    return Finding(
        "control_flow",
        "warning" if cost >= WORTH_A_WARNING else "info",
        f"{_title_start(context, structure, looped, nms)} {plural(len(ops), 'op')} native",
        " ".join(message),
        " ".join(_remedies(context, structure, looped, nms)),
        "graph",
        ops=ids(ops),
        quotes=context.support([*structure, *nms])[1],
        cost=cost,
    )


def _title_start(context: CheckContext, structure: List[Op], looped: List[Op], nms: List[Op]) -> str:
    """The start of the title, such as "Loops and NMS keep".

    It says that they keep ops native, and not that they hold them: a loop's list ops lie outside it.
    """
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
    selection = context.facts.selection.ops
    structure, looped = ([op for op in ops if op.id not in selection] for ops in (structure, looped))
    if not (nms or structure or looped):
        yield IN_SELECTION
    loops_over_nms = any(op.id in context.flow.in_loop and op.id not in selection for op in nms)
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
    return f"{context.reasons[combined[0].id].explanation} {apart}" if combined else apart


def _loop_remedy(looped: Sequence[Op]) -> str:
    if any(_RNN_SCOPE.search(op.name) for op in looped):
        return (
            "The loop is a recurrent layer, going by its name. If its sequences are short and of one length, "
            "unroll it: a Keras layer takes unroll=True, and keeps its weights."
        )
    if any(_MAP_SCOPE.search(op.name) for op in looped):
        return (
            "A loop is a tf.map_fn, going by its name. Replace it with ops that take the whole batch. "
            "`tftrt-board fix` does that if it only resizes or normalises each image."
        )
    return (
        "If the loop always runs a few times, write it as a Python loop, which is unrolled on export. One "
        "whose length depends on the data has to stay."
    )


def in_log(context: CheckContext) -> Optional[Finding]:
    structure = refused_with(context, "control_flow")
    nms = [row for row in refusals(context) if is_nms(row)]
    rows = [*structure, *nms]
    if not rows:
        return None
    has_loop = any(name in row.op_type for row in structure for name in _LOOP_OPS)
    kinds, message = [], []
    if structure:
        kinds.append("Loops" if has_loop else "Branches")
        message.append(f"{_NO_CONTROL_FLOW}: {type_tally(structure)}.")
    if has_loop:
        message.append("The ops inside a loop mostly stay native too, and run once for each iteration.")
    if nms:
        kinds.append("non-max suppression" if structure else "Ops for non-max suppression")
        message.append(f"{_NMS_STAYS}: {type_tally(nms)}.")
        remedy = "Convert only the network, and run the post-processing apart from it."
    elif has_loop:
        remedy = (
            "Run `tftrt-board fix` on the unconverted model. It unrolls a loop of fixed, short length. Or "
            "unroll it in the model's code, or replace tf.map_fn with ops on the whole batch."
        )
    else:
        remedy = "Decide the branch when the model is exported, or compute both sides and pick with tf.where."
    return Finding(
        "control_flow",
        severity_of(context, rows, is_main_cause=has_loop),
        f"{listing(kinds)} stay native",
        " ".join(message),
        remedy,
        "log",
        quotes=type_quotes(rows),
        cost=max(weight(context, rows), WORTH_A_WARNING),  # the log's count leaves out the ops inside a loop
    )


def is_nms(row: Refused) -> bool:
    """Whether a row is a plain NMS op. CombinedNonMaxSuppression is not one, since it can convert."""
    return row.op_type.startswith("NonMaxSuppression")
