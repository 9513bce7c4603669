"""`no_layout_pass`: batch norms that stayed native, because the conversion saw no GPU."""

from __future__ import annotations

from typing import List, Optional, Sequence

from tftrt_board.advice.findings.context import CheckContext, ids
from tftrt_board.advice.findings.logged_refusals import Refused, evidence_of, refusals, type_tally, weight
from tftrt_board.advice.findings.phrases import CONVERT_WITH_A_GPU, DOCTOR
from tftrt_board.model.graph import Op, is_from_layout_pass
from tftrt_board.model.log import Quote, Sign
from tftrt_board.model.run import Evidence, Finding, Need
from tftrt_board.model.wording import plural

_LEAST_COST = 0.35  # so that it ranks ahead of the fragmentation that it causes


def in_model(context: CheckContext) -> Optional[Finding]:
    ops = ops_refused_for_layout(context)
    if not ops or not context.run.is_converted:
        return None
    batch_norms = plural(len(ops), "batch norm")
    seen = f"it left no trace here. {batch_norms} stayed in NHWC, each cutting the graph."
    why = f"With no GPU in sight, {batch_norms} stayed in a layout that does not convert."
    finding = _finding(context, seen, "log", context.support(ops)[1][:1], context.weight_of(ops))
    need = Need(CONVERT_WITH_A_GPU, why, assume_supported=frozenset(op.type for op in ops))
    return finding._replace(ops=ids(ops), need=need)


def in_log(context: CheckContext) -> Optional[Finding]:
    rows = rows_refused_for_layout(context)
    if not rows:
        return None
    seen = f"the log shows neither. Each of these cuts the graph: {type_tally(rows)}."
    return _finding(context, seen, evidence_of(rows), [rows[0].quote], weight(context, rows))


def _finding(
    context: CheckContext, seen: str, evidence: Evidence, quotes: Sequence[Quote], share: float
) -> Finding:
    return Finding(
        "no_layout_pass",
        "warning",
        "Converted without a visible GPU, it seems, so batch norms stayed native",
        "This TensorFlow converts batch norms only in NCHW. Grappler's layout pass rewrites them to that, "
        f"but only when it sees a GPU, and {seen}",
        f"{CONVERT_WITH_A_GPU} This command lists the GPUs that it sees.",
        evidence if Sign.LAYOUT_SKIPPED in context.log.signs else "inferred",
        DOCTOR,
        quotes=[*context.quotes(Sign.LAYOUT_SKIPPED, Sign.NO_GPU), *quotes],
        cost=max(share, _LEAST_COST),
    )


def ops_refused_for_layout(context: CheckContext) -> List[Op]:
    """Batch norms that want NCHW, in a graph in which the layout pass has changed nothing."""
    ops = [
        op
        for op in context.native_with("unsupported_use")
        if op.type.startswith("FusedBatchNorm")
        and "NCHW" in (context.reasons[op.id].converter_message or context.reasons[op.id].explanation)
    ]
    return [] if ops and any(map(is_from_layout_pass, context.graph.ops.values())) else ops


def rows_refused_for_layout(context: CheckContext) -> List[Refused]:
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
