"""Work and time, added up over some of a run's nodes."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple, Optional, Sequence

from tftrt_board.advice.analysis import Analysis
from tftrt_board.measured.time_shares import divided_engines
from tftrt_board.model.graph import Op
from tftrt_board.model.wording import duration


class WorkShare(NamedTuple):
    flops: int
    flops_in_engines: int
    unknown_ops: int  # whose FLOPs are missing from the other two


def work_of(analysis: Analysis, nodes: Sequence[Op]) -> WorkShare:
    flops = analysis.work.flops
    unknown = analysis.work.unknown_ids
    return WorkShare(
        sum(flops.get(op.id, 0) for op in nodes),
        sum(flops.get(op.id, 0) for op in nodes if op.engine is not None),
        sum(op.id in unknown for op in nodes),
    )


class TimeShare(NamedTuple):
    us: float
    is_estimate: bool  # it has a part of some engine's time, which was measured only as a whole

    def __str__(self) -> str:
        return f"≈ {duration(self.us)} (estimated)" if self.is_estimate else duration(self.us)


def time_share(analysis: Analysis, nodes: Sequence[Op]) -> Optional[TimeShare]:
    if analysis.timing is None:
        return None
    us = sum(analysis.timing.op_us.get(op.id, 0.0) for op in nodes)
    engines = divided_engines(analysis)
    divided = [op for op in nodes if op.engine in engines and op.id in engines[op.engine].op_us]
    us += sum(engines[str(op.engine)].op_us[op.id] for op in divided)
    ops_here = Counter(str(op.engine) for op in divided)
    is_estimate = any(count < len(engines[name].op_us) for name, count in ops_here.items())
    return TimeShare(us, is_estimate) if us else None


def time_of(analysis: Analysis, nodes: Sequence[Op]) -> Optional[float]:
    """In µs, if all of it was measured."""
    share = time_share(analysis, nodes)
    return share.us if share and not share.is_estimate else None
