"""Findings about why ops stayed native, from a log with no model. Nothing can be predicted from one."""

from __future__ import annotations

from typing import List, Optional

from tftrt_board.advice.findings.context import FRAGMENTED_FROM, WORTH_A_WARNING, CheckContext
from tftrt_board.advice.findings.logged_refusals import (
    Refused,
    refusals,
    refused_with,
    type_quotes,
    type_tally,
    weight,
)
from tftrt_board.advice.findings.phrases import (
    DOCTOR,
    IMPLICIT_BATCH_LIMITS,
    NO_LAYOUT_PASS_CAUSE,
    NO_LAYOUT_PASS_REMEDY,
    NO_LAYOUT_PASS_TITLE,
)
from tftrt_board.advice.op_remedies import message_advice
from tftrt_board.advice.reason_wording import reason_wording
from tftrt_board.advice.serving import RANGE_OF_SHAPES
from tftrt_board.converter import logged
from tftrt_board.converter.version import tensorflow_release
from tftrt_board.model.log import Sign
from tftrt_board.model.release import FIRST_TENSORFLOW, dotted
from tftrt_board.model.run import Evidence, Finding, Severity
from tftrt_board.model.settings import (
    CALIBRATED_DYNAMIC_SHAPES_SINCE,
    DYNAMIC_SHAPES_SINCE,
    ENGINE_CAP_VARIABLE,
    NO_CAP,
    SETTINGS,
)
from tftrt_board.model.wording import listing, plural

_LOOP_OPS = ("Enter", "Exit", "NextIteration", "LoopCond", "While", "TensorArray", "TensorList")
_NEARLY_ALL = 0.95


def _evidence(rows: List[Refused]) -> Evidence:
    return "log" if any(row.message for row in rows) else "inferred"


def _is_broken_up(context: CheckContext) -> bool:
    engines = logged.engine_count(context.log)
    return engines is not None and not 0 < engines < FRAGMENTED_FROM


def _severity(context: CheckContext, rows: List[Refused], is_main_cause: bool) -> Severity:
    """A main cause matters however few its ops, unless nearly all of the model converted in one go."""
    share = logged.node_share(context.log)
    if share and share.fraction >= _NEARLY_ALL and not _is_broken_up(context):
        return "info"
    return "warning" if is_main_cause or weight(context, rows) >= WORTH_A_WARNING else "info"


def implicit_batch(context: CheckContext) -> Optional[Finding]:
    rows = refused_with(context, "needs_dynamic_shape")
    if not rows:
        return None
    evidence = _evidence(rows)
    if evidence == "log":
        title, seen = "Implicit batch mode keeps ops native", "The converter gives that as its reason for"
    else:
        title = "Implicit batch mode probably keeps ops native"
        seen = "The log gives no reasons, but it refuses op types that only dynamic-shape mode converts:"
    remedy = f"Convert with use_dynamic_shape=True. {RANGE_OF_SHAPES}"
    version = context.run.tensorflow
    oldest = version.oldest if version else FIRST_TENSORFLOW
    if oldest < DYNAMIC_SHAPES_SINCE:
        remedy += f" That mode needs TensorFlow {dotted(DYNAMIC_SHAPES_SINCE)} or newer."
    if oldest < CALIBRATED_DYNAMIC_SHAPES_SINCE:
        remedy += f" Calibrating INT8 in it needs {dotted(CALIBRATED_DYNAMIC_SHAPES_SINCE)} or newer."
    return Finding(
        "implicit_batch",
        _severity(context, rows, is_main_cause=True),
        title,
        f"{IMPLICIT_BATCH_LIMITS} {seen} {type_tally(rows)}. Each also cuts the segments around it.",
        remedy,
        evidence,
        quotes=type_quotes(rows),
        cost=weight(context, rows),
    )


def engine_cap(context: CheckContext) -> Optional[Finding]:
    cap = context.log.cap
    if not (cap and cap.dropped_segments):
        return None
    by_setting = f"by setting {ENGINE_CAP_VARIABLE}={NO_CAP} before converting"
    remedy = f"Lift the cap {by_setting}."
    if refused_with(context, "needs_dynamic_shape"):
        remedy = (
            "Change the batch mode first, since that joins segments. If the new log still has this line, "
            f"lift the cap {by_setting}."
        )
    return Finding(
        "engine_cap",
        "warning",
        f"The cap of {cap.limit} engines leaves {plural(cap.dropped_segments, 'segment')} native",
        f"TF-TRT converts only the {cap.limit} largest of {cap.segments:,} segments.",
        f"{remedy} Each engine adds overhead, so measure the result.",
        "log",
        quotes=[cap.quote],
        cost=WORTH_A_WARNING,
    )


def _refused_for_layout(context: CheckContext) -> List[Refused]:
    """Batch norms that want NCHW, unless the log shows a GPU or the layout pass's work."""
    signs = context.log.signs
    if Sign.GPU_FOUND in signs or Sign.LAYOUT_RAN in signs:
        return []
    return [
        row
        for row in refusals(context)
        if row.op_type.startswith("FusedBatchNorm")
        and ("NCHW" in row.message if row.message else Sign.LAYOUT_SKIPPED in signs)
    ]


def no_layout_pass(context: CheckContext) -> Optional[Finding]:
    rows = _refused_for_layout(context)
    if not rows:
        return None
    return Finding(
        "no_layout_pass",
        "warning",
        NO_LAYOUT_PASS_TITLE,
        f"{NO_LAYOUT_PASS_CAUSE}, and the log shows neither. Each of these cuts the graph: "
        f"{type_tally(rows)}.",
        NO_LAYOUT_PASS_REMEDY,
        _evidence(rows) if Sign.LAYOUT_SKIPPED in context.log.signs else "inferred",
        DOCTOR,
        quotes=[*context.quotes(Sign.LAYOUT_SKIPPED, Sign.NO_GPU), rows[0].quote],
        cost=max(weight(context, rows), 0.35),  # ahead of the fragmentation that it causes
    )


def _is_nms(row: Refused) -> bool:
    """The combined op converts in dynamic-shape mode, and is no loop."""
    return row.op_type.startswith("NonMaxSuppression")


def control_flow(context: CheckContext) -> Optional[Finding]:
    structure = refused_with(context, "control_flow")
    nms = [row for row in refusals(context) if _is_nms(row)]
    rows = [*structure, *nms]
    if not rows:
        return None
    has_loop = any(name in row.op_type for row in structure for name in _LOOP_OPS)
    kinds, message = [], []
    if structure:
        kinds.append("Loops" if has_loop else "Branches")
        message.append(f"TF-TRT converts no control flow: {type_tally(structure)}.")
    if has_loop:
        message.append("The ops inside a loop mostly stay native too, and run once for each iteration.")
    if nms:
        kinds.append("non-max suppression" if structure else "Ops for non-max suppression")
        message.append(f"Non-max suppression stays native: {type_tally(nms)}.")
        remedy = "Convert only the network, and run the post-processing apart from it."
    elif has_loop:
        remedy = "Unroll a loop of fixed, short length, or replace tf.map_fn with ops on the whole batch."
    else:
        remedy = "Decide the branch when the model is exported, or compute both sides and pick with tf.where."
    return Finding(
        "control_flow",
        _severity(context, rows, is_main_cause=has_loop),
        f"{listing(kinds)} stay native",
        " ".join(message),
        remedy,
        "log",
        quotes=type_quotes(rows),
        cost=max(weight(context, rows), WORTH_A_WARNING),  # the count leaves out the ops inside
    )


def blocking_ops(context: CheckContext) -> Optional[Finding]:
    """The refused op types that no other finding's remedy would move."""
    for_layout = set(_refused_for_layout(context))
    codes = ["no_converter", "unsupported_dtype", "unsupported_use", "denylisted"]
    has_other_cause = bool(refused_with(context, "needs_dynamic_shape", "control_flow"))
    if not has_other_cause:  # or else that may be their reason too
        codes.append("unknown")
    rows = [row for row in refused_with(context, *codes) if row not in for_layout and not _is_nms(row)]
    if not rows:
        return None
    rows.sort(key=lambda row: -(row.ops or 0))
    types = list(dict.fromkeys(row.op_type for row in rows))
    message = f"It refuses {type_tally(rows)}."
    if example := next((row for row in rows if row.message), None):
        message += f" Of {example.op_type} it says: {example.message}"
    return Finding(
        "blocking_ops",
        _severity(
            context, rows, is_main_cause=_is_broken_up(context) and not (has_other_cause or for_layout)
        ),
        f"The converter refuses {listing(types)}",
        message,
        _unblocking(context, rows),
        "log",
        quotes=type_quotes(rows),
        cost=0.0 if has_other_cause else weight(context, rows),  # which is the one to deal with first
    )


def _unblocking(context: CheckContext, rows: List[Refused]) -> str:
    denied = list(dict.fromkeys(row.op_type for row in rows if row.code == "denylisted"))
    others = [row for row in rows if row.code != "denylisted"]
    sentences = []
    if denied:
        variable = SETTINGS["op_denylist"].variable_in(tensorflow_release(context.run))
        denylist = f"the denylist, {variable}" if variable else "the denylist"
        sentences.append(f"Take {listing(denied)} off {denylist}, if you can.")
    if others:
        worst = next((row for row in others if row.code != "unknown"), others[0])
        own = message_advice(worst.op_type, worst.message)
        sentences.append(f"{worst.op_type}: {own}" if own else reason_wording(worst.code, context.run).advice)
    return " ".join(sentences)
