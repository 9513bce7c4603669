"""`blocking_ops`: the refused op types that no other finding's remedy would move."""

from __future__ import annotations

from typing import List, Optional

from tftrt_board.advice.findings.context import WORTH_A_WARNING, CheckContext, ids
from tftrt_board.advice.findings.control_flow import is_nms
from tftrt_board.advice.findings.layout_pass import ops_refused_for_layout, rows_refused_for_layout
from tftrt_board.advice.findings.logged_refusals import (
    Refused,
    commonest_first,
    is_broken_up,
    refused_with,
    severity_of,
    type_quotes,
    type_tally,
    weight,
)
from tftrt_board.advice.findings.outcomes import PlanContext, advice_on, best_fixes, planned
from tftrt_board.advice.op_remedies import message_advice
from tftrt_board.advice.reason_wording import reason_wording
from tftrt_board.converter.version import tensorflow_release
from tftrt_board.model.run import Finding
from tftrt_board.model.settings import SETTINGS
from tftrt_board.model.wording import listing, percent, plural, tally
from tftrt_board.rewriter.rules.table import has_rule

_REFUSALS = ("no_converter", "unsupported_dtype", "unsupported_use", "denylisted")


def in_model(context: PlanContext) -> Optional[Finding]:
    explained = set(ids(ops_refused_for_layout(context))) | context.flow.in_loop | context.facts.selection.ops
    refused = context.native_with(*_REFUSALS, "jit_compiled")
    ops = [op for op in refused if op.id not in explained and "NonMaxSuppression" not in op.type]
    if not context.engines or context.weight_of(ops) < WORTH_A_WARNING:
        return None
    work = context.facts.work
    heaviest = max(ops, key=lambda op: work.flops.get(op.id, 0))
    flops_share = context.flops_share(ops)
    reason, types = context.reasons[heaviest.id], list(dict.fromkeys(op.type for op in ops))
    message = [f"Neither batch mode converts {tally(op.type for op in ops)}."]
    if flops_share:
        message.append(f"They hold {percent(flops_share)} of the estimated FLOPs.")
    message.append(f"For one {heaviest.type}: {reason.explanation}")
    evidence, quotes = context.support(ops, heaviest)
    outcome = planned(context) if reason.code == "denylisted" else None
    fixes = [outcome] if outcome else best_fixes(context, set(types))
    # In a small model, one light op at the end is a large share of the ops and costs nothing.
    are_many = len(ops) > 2 and not context.is_judged_by_flops
    return Finding(
        "blocking_ops",
        "warning" if flops_share >= WORTH_A_WARNING or are_many else "info",
        f"The converter refuses {plural(len(ops), 'op')}: {listing(types)}",
        " ".join(message),
        " ".join((advice_on(context, heaviest, reason), *map(str, fixes))),
        evidence,
        ops=ids(ops),
        quotes=quotes,
        cost=context.cost_of(ops),
        change=fixes[0].change if fixes else None,
    )


def in_log(context: CheckContext) -> Optional[Finding]:
    for_layout = set(rows_refused_for_layout(context))
    codes = list(_REFUSALS)
    has_other_cause = bool(refused_with(context, "needs_dynamic_shape", "control_flow"))
    if not has_other_cause:  # otherwise that cause may also explain the refusals with no reason
        codes.append("unknown")
    rows = [row for row in refused_with(context, *codes) if row not in for_layout and not is_nms(row)]
    if not rows:
        return None
    rows = commonest_first(rows)
    # An old report lists an op type for one refused use, or for being an output.
    in_doubt = [row for row in rows if row.code == "unknown"]
    rows = [row for row in rows if row not in in_doubt] or rows
    types = list(dict.fromkeys(row.op_type for row in rows))
    message = f"It refuses {type_tally(rows)}."
    if in_doubt and in_doubt != rows:
        message += f" It also lists {type_tally(in_doubt)}, which convert in most uses."
    if example := next((row for row in rows if row.message), None):
        message += f" Of {example.op_type} it says: {example.message}"
    is_main_cause = is_broken_up(context) and not (has_other_cause or for_layout)
    return Finding(
        "blocking_ops",
        severity_of(context, rows, is_main_cause),
        f"The converter refuses {listing(types)}",
        message,
        _remedy_in_log(context, rows),
        "log",
        quotes=type_quotes(rows),
        cost=0.0 if has_other_cause else weight(context, rows),  # the other cause must rank first
    )


def _remedy_in_log(context: CheckContext, rows: List[Refused]) -> str:
    denied = list(dict.fromkeys(row.op_type for row in rows if row.code == "denylisted"))
    others = [row for row in rows if row.code != "denylisted"]
    sentences = []
    if denied:
        variable = SETTINGS["op_denylist"].variable_in(tensorflow_release(context.run))
        denylist = f"the denylist, {variable}" if variable else "the denylist"
        sentences.append(f"Take {listing(denied)} off {denylist}, if you can.")
    if rewritable := [row.op_type for row in others if has_rule(row.op_type)]:
        types = listing(list(dict.fromkeys(rewritable)))
        sentences.append(f"Run `tftrt-board fix` on the unconverted model. It rewrites many uses of {types}.")
    if others:
        own = {row.op_type: text for row in others if (text := message_advice(row.op_type, row.message))}
        advice = [f"{op_type}: {text}" for op_type, text in own.items()]
        sentences += ["Or change the model's code."] if rewritable else []
        sentences += advice[:1] or [reason_wording(others[0].code, context.run).advice]
    return " ".join(sentences)
