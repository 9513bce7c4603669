"""A run's plan, as the report and the tab show it."""

from __future__ import annotations

from typing import Any, Dict, List, Optional, TypedDict

from tftrt_board.advice.analysis import Analysis
from tftrt_board.advice.plan import Placement, Plan, Planner
from tftrt_board.advice.plan.planner import NativeOps
from tftrt_board.advice.plan.steps import Step
from tftrt_board.advice.reason_wording import reason_wording
from tftrt_board.converter.what_if.words import change_words
from tftrt_board.model.wording import tally
from tftrt_board.views.options import change_query


class PlacementJson(TypedDict):
    engine_count: int
    coverage: Optional[float]
    flops_share: Optional[float]


class PlanStepJson(TypedDict):
    action: str
    why: str


class StillNativeJson(TypedDict):
    code: str
    title: str
    ops: int
    op_types: str


class ForecastJson(PlacementJson):
    still_native: List[StillNativeJson]


class PlanJson(ForecastJson):
    """What it inherits is predicted for the settings alone."""

    settings: Dict[str, Any]
    now: PlacementJson
    after_fix: Optional[ForecastJson]  # where the steps end, if they have `fix`
    change: Optional[Dict[str, str]]  # the query of the what-if that predicts it; null if no op moves
    change_label: Optional[str]
    steps: List[PlanStepJson]
    without_fix: List[PlanStepJson]
    offers_settings: bool  # false if only `fix` will do
    kept: List[str]
    offers: List[str]
    notes: List[str]
    script: str
    outlook: Optional[str]  # in place of the figures, if no op moves
    fixable_ops: int
    fix_command: Optional[str]


class PlanAnswerJson(TypedDict):
    plan: Optional[PlanJson]
    without_plan: Optional[str]  # why a real run with a model has none
    script: Optional[str]  # the plan's, or else that of the present settings


def plan_view(analysis: Analysis) -> PlanAnswerJson:
    planner = analysis.planner
    if planner is None:
        return {"plan": None, "without_plan": None, "script": None}
    if planner.why_no_script:
        return {"plan": None, "without_plan": planner.why_no_script, "script": None}
    without_plan = None if planner.plan else why_no_plan(analysis)
    return {"plan": plan_json(analysis), "without_plan": without_plan, "script": planner.script}


def why_no_plan(analysis: Analysis) -> str:
    if analysis.counts.coverage is None:
        return "Other settings cannot be predicted, since the file does not hold the engines' contents."
    if not analysis.graph.engines:
        return "No setting is predicted to give this model an engine. The findings say why."
    return "No other batch mode, minimum segment size or cap is predicted to be worth a change."


def outlook(analysis: Analysis, plan: Plan) -> Optional[str]:
    if plan.after_fix:
        return None
    if plan.keeps_settings:
        return why_no_plan(analysis)
    return None if plan.change else "The plan moves no op. It changes how the engines are built and run."


def plan_json(analysis: Analysis) -> Optional[PlanJson]:
    planner = analysis.planner
    return _plan(analysis, planner, planner.plan) if planner and planner.plan else None


def _placement(placement: Placement) -> PlacementJson:
    engine_count, coverage, flops_share = placement
    return {"engine_count": engine_count, "coverage": coverage, "flops_share": flops_share}


def _forecast(analysis: Analysis, placement: Placement, native: NativeOps) -> ForecastJson:
    still_native: List[StillNativeJson] = [
        {
            "code": code,
            "title": reason_wording(code, analysis.run).title,
            "ops": len(ops),
            "op_types": tally(op.type for op in ops),
        }
        for code, ops in native.items()
    ]
    return {**_placement(placement), "still_native": still_native}


def _step(step: Step) -> PlanStepJson:
    return {"action": step.action, "why": step.why}


def _plan(analysis: Analysis, planner: Planner, plan: Plan) -> PlanJson:
    return {
        "settings": plan.settings.to_json(),
        **_forecast(analysis, plan.predicted, plan.still_native),
        "now": _placement(plan.now),
        "after_fix": _forecast(analysis, plan.after_fix, plan.native_at_end) if plan.after_fix else None,
        "change": change_query(plan.change) if plan.change else None,
        "change_label": change_words(plan.change) if plan.change else None,
        "steps": list(map(_step, plan.steps)),
        "without_fix": list(map(_step, plan.without_fix)),
        "offers_settings": plan.offers_settings,
        "kept": plan.kept,
        "offers": plan.offers,
        "notes": plan.notes,
        "script": planner.script,
        "outlook": outlook(analysis, plan),
        "fixable_ops": plan.fixable_ops,
        "fix_command": plan.fix_command,
    }
