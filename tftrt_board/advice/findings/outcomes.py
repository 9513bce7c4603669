"""The predictions that findings quote. Each is the plan's own, or builds on it."""

from __future__ import annotations

from typing import AbstractSet, List, NamedTuple, Optional

from tftrt_board.advice.findings.context import CheckContext
from tftrt_board.advice.op_remedies import op_advice
from tftrt_board.advice.plan import Placement, Planner
from tftrt_board.advice.plan.after_fix import FIX_SETTINGS
from tftrt_board.converter.decisions import ConverterDecisions
from tftrt_board.converter.what_if import Blocker, Prediction, rank_blockers
from tftrt_board.converter.what_if.words import change_words
from tftrt_board.graph.share import Share
from tftrt_board.model.graph import Op
from tftrt_board.model.memo import memoized
from tftrt_board.model.run import Finding, Reason
from tftrt_board.model.settings import Change, Settings
from tftrt_board.model.wording import percent, plural

# Above this many nodes, findings quote only the plan's prediction, since each other one takes seconds.
LARGEST_PREDICTED = 30_000
_MOST_BLOCKERS = 4
_ABOUT_BUILDING = ("not_prebuilt", "cache_too_small", "never_runs")


class PlanContext(CheckContext):
    """The context of the checks that run after the plan. `planner` is None for a what-if."""

    def __init__(self, decisions: ConverterDecisions, planner: Optional[Planner]) -> None:
        super().__init__(decisions)
        self.planner = planner
        self.plan = planner.plan if planner else None


class Outcome(NamedTuple):
    change: Optional[Change]  # the what-if that it quotes
    sentences: str

    def __str__(self) -> str:
        return self.sentences


def _forecast(condition: str, engines: int, share: str) -> str:
    return f"{condition}: about {plural(engines, 'engine')}, {share} (predicted)."


def _forecast_of(context: PlanContext, condition: str, placement: Placement) -> str:
    by_flops = str(Share(placement.flops_share, "flops"))
    share = by_flops if context.is_judged_by_flops else percent(placement.coverage or 0)
    return _forecast(condition, placement.engine_count, share)


def planned(context: PlanContext, setting: Optional[str] = None) -> Optional[Outcome]:
    """The figures of the plan's own table. None if the plan moves no op, or leaves `setting` as it is."""
    planner, plan = context.planner, context.plan
    if not (planner and plan) or plan.predicted.coverage is None:
        return None

    def changes(settings: Settings) -> bool:
        return setting is None or getattr(settings, setting) != getattr(planner.present, setting)

    change = plan.change if plan.change and plan.offers_settings and changes(plan.settings) else None
    forecasts = [_forecast_of(context, f"With {change_words(change)}", plan.predicted)] if change else []
    if plan.after_fix and changes(FIX_SETTINGS):
        forecasts.append(_forecast_of(context, "With `fix`", plan.after_fix))
    return Outcome(change, " ".join(forecasts)) if forecasts else None


def in_line_with_the_plan(context: PlanContext, finding: Finding) -> Finding:
    """An earlier finding, with its remedy changed to agree with the plan where the two would differ."""
    if finding.code in _ABOUT_BUILDING and finding.need and planned(context, "use_dynamic_shape"):
        return finding._replace(
            remedy="Follow the plan. Its script converts in dynamic-shape mode, and builds the engines for a "
            "range of input shapes before it saves."
        )
    return finding


def advice_on(context: PlanContext, op: Op, reason: Reason) -> str:
    """What to do about a refused op. For one on the denylist, the plan has weighed that."""
    if reason.code != "denylisted" or context.planner is None:
        return op_advice(op, reason, context.run, op.id in context.facts.selection.ops)
    if op.type in context.planner.allowed:
        return f"Follow the plan, which converts with {op.type} off the denylist."
    why = "In an engine it is predicted to gain little, or to go wrong."
    if context.plan and context.plan.fix_command:
        return f"Follow the plan: `fix` needs no denylist. Without `fix`, leave {op.type} on it. {why}"
    return f"Leave {op.type} on the denylist. {why}"


def by_settings(context: PlanContext) -> Optional[Prediction]:
    """The placement under the plan's settings, which is the present one if there is no plan."""
    planner = context.planner
    return planner.prediction if planner and context.counts.coverage is not None else None


def after_the_plan(context: PlanContext) -> Optional[Prediction]:
    """The same, after `fix` if the plan has that."""
    prediction = by_settings(context)
    return context.plan.ending if prediction and context.plan else prediction


def best_fixes(context: PlanContext, op_types: AbstractSet[str]) -> List[Outcome]:
    """What the plan's settings would give if each of the two most costly of these op types converted too."""
    base = by_settings(context)
    if base is None:
        return []
    unit = " of ops" if context.is_judged_by_flops else ""
    fixes = []
    for each in _blockers(context):
        if each.op_type in op_types and each.code != "denylisted" and _helps(each, base):
            change = (context.plan.change if context.plan else Change()).assuming(each.op_type)
            share = percent((base.ops_in_engines + each.gained_ops) / context.op_count) + unit
            fixes.append(Outcome(change, _forecast(f"With {change_words(change)}", each.engine_count, share)))
    return fixes[:2]


def _helps(blocker: Blocker, base: Prediction) -> bool:
    """Whether converting an op type gives fewer engines, or more ops in as many.

    More ops in more engines is no cure for a model that is cut into pieces.
    """
    if blocker.engine_count == base.engine_count:
        return blocker.gained_ops > 0
    return blocker.engine_count < base.engine_count and blocker.gained_ops >= 0


@memoized
def _blockers(context: PlanContext) -> List[Blocker]:
    base = by_settings(context)
    if base is None or not context.run.is_converted or len(context.graph.ops) > LARGEST_PREDICTED:
        return []
    return rank_blockers(base, context.graph, _MOST_BLOCKERS)
