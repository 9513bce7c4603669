"""`low_coverage` and `low_time_coverage`: too little of the model is in engines to gain much."""

from __future__ import annotations

from typing import Iterator, Optional

from tftrt_board.advice.findings.context import CheckContext
from tftrt_board.advice.findings.log_alone import count_quotes, next_step
from tftrt_board.converter import logged
from tftrt_board.measured.timing.matching import computes
from tftrt_board.measured.timing.split import Timing
from tftrt_board.model.run import Finding, Run
from tftrt_board.model.wording import percent

_LITTLE_COVERAGE = 0.5


def in_log(context: CheckContext) -> Optional[Finding]:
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
        next_step(context),
        "inferred" if share.is_upper_bound else "log",
        quotes=count_quotes(context),
    )


def in_profile(run: Run, timing: Timing) -> Iterator[Finding]:
    coverage = timing.coverage
    if coverage and timing.engine_names and coverage.share < _LITTLE_COVERAGE:
        native = [row.op for row in timing.ops if row.op and row.place == "native" and computes(row.type)]
        yield Finding(
            "low_time_coverage",
            "warning",
            f"The conversion covers {percent(coverage.share)} of the original's {coverage.total_words}",
            f"Even if the engines took no time, the model could be at most {coverage.max_speedup:.3g} times "
            "as fast.",
            "Sort the native ops by time, and deal with the reasons of the slowest.",
            "profile",
            ops=native,
            cost=1 - coverage.share,
        )
