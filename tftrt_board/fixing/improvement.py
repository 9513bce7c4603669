"""Whether rewrites helped, by what the real converter made of them."""

from __future__ import annotations

from typing import Sequence, Set

from tftrt_board.advice.analysis import Analysis
from tftrt_board.fixing.rewriter_process import SiteRewrite
from tftrt_board.graph.counts import Counts
from tftrt_board.model.graph import portable_name
from tftrt_board.rewriter.rules.table import UNROLLED_LOOP

_GAIN_FOR_AN_ENGINE = 0.1  # of coverage


def cannot_improve(counts: Counts) -> bool:
    return counts.engine_count == 1 and not counts.ops_native


def is_better(after: Analysis, before: Analysis, rewrites: Sequence[SiteRewrite]) -> bool:
    new, old = after.counts, before.counts
    if not (new.engine_count and old.engine_count):
        return bool(new.engine_count)
    if new.engine_count < old.engine_count:
        return new.ops_native <= old.ops_native or (new.coverage or 0) >= (old.coverage or 0)
    in_engines = _placed(after, in_engines=True)
    # Coverage also rises when native ops are only dropped, which gives TensorRT no more work.
    has_more_work = new.ops_in_engines > old.ops_in_engines or any(
        _ops_of(each) & in_engines for each in rewrites
    )
    gain = (new.coverage or 0) - (old.coverage or 0)
    is_worth_its_engines = gain >= _GAIN_FOR_AN_ENGINE * (new.engine_count - old.engine_count)
    return has_more_work and new.ops_native < old.ops_native and is_worth_its_engines


def idle_sites(after: Analysis, before: Analysis, rewrites: Sequence[SiteRewrite]) -> Set[str]:
    """The sites of rewrites that did not help.

    Either all the ops that they made stay native, or they unrolled a loop with native ops and the model now
    has more engines.
    """
    native, in_engines = _placed(after, in_engines=False), _placed(after, in_engines=True)
    idle = {each.site for each in rewrites if _ops_of(each) & native and not _ops_of(each) & in_engines}
    if after.counts.engine_count > max(before.counts.engine_count, 1):
        loops = (each.site for each in rewrites if each.rule == UNROLLED_LOOP.name)
        idle.update(site for site in loops if any(name.startswith(f"{site}/step_1/") for name in native))
    return idle


def _ops_of(rewrite: SiteRewrite) -> Set[str]:
    return set(map(portable_name, rewrite.ops))


def _placed(analysis: Analysis, in_engines: bool) -> Set[str]:
    ops = (op for op in analysis.graph.ops.values() if not op.is_plumbing)
    return {portable_name(op.name) for op in ops if (op.engine is not None) == in_engines}
