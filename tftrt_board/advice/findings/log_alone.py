"""What to do next when a log shows a poor result, and there is no model to make a plan for."""

from __future__ import annotations

from typing import List

from tftrt_board.advice.findings import batch_mode, blocking_ops, control_flow, engine_cap, layout_pass
from tftrt_board.advice.findings.context import CheckContext
from tftrt_board.model.log import Quote, Sign


def next_step(context: CheckContext) -> str:
    """The remedy for a poor result in a log.

    It points to the other findings, so as not to contradict them.
    """
    causes = (
        batch_mode.in_log,
        layout_pass.in_log,
        control_flow.in_log,
        blocking_ops.in_log,
        engine_cap.in_log,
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


def count_quotes(context: CheckContext) -> List[Quote]:
    return context.quotes(Sign.SUMMARY, Sign.NODE_COUNTS, Sign.CONVERTER_RAN)[:1]
