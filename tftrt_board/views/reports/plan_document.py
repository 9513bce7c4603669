"""The plan's section of the readable report."""

from __future__ import annotations

from typing import Iterator, List, Optional, Sequence

from tftrt_board.advice.analysis import Analysis
from tftrt_board.advice.plan import Placement, Plan
from tftrt_board.advice.reason_wording import reason_wording
from tftrt_board.converter.what_if.words import change_words
from tftrt_board.model.lines import shell_line
from tftrt_board.model.settings import SETTINGS, Change
from tftrt_board.model.wording import joined, percent, tally
from tftrt_board.views.panels.plan import outlook, why_no_plan
from tftrt_board.views.reports.blocks import Block, Grid, Numbered, Verbatim, shortened_grid


def plan_blocks(analysis: Analysis, run_arguments: Sequence[str]) -> List[Block]:
    """`run_arguments` name this run on the command line."""
    if analysis.planner is None:
        return []
    if analysis.planner.why_no_script:
        return [analysis.planner.why_no_script]
    print_script = shell_line(["tftrt-board", "report", *run_arguments, "--script"])
    get_script = Verbatim([f"{print_script} > convert.py"])
    plan = analysis.plan
    if plan is None:
        script = "This script converts with the present settings, builds the engines, and times the result:"
        return [why_no_plan(analysis), script, get_script]
    blocks = [_outlook(analysis, plan), *_advice(analysis, plan), "To get the script:", get_script]
    if plan.change:
        what_if = shell_line(["tftrt-board", "what-if", *run_arguments, *_what_if_flags(plan.change)])
        blocks += [f"To see the prediction for {change_words(plan.change)}:", Verbatim([what_if])]
    return blocks


def _outlook(analysis: Analysis, plan: Plan) -> Block:
    rows = [_row("Now", plan.now), _row("Predicted", plan.predicted)]
    return outlook(analysis, plan) or Grid(("", "Engines", "Ops in TensorRT", "FLOPs in TensorRT"), rows)


def _row(label: str, placement: Placement) -> Sequence[object]:
    return label, placement.engine_count, _share(placement.coverage), _share(placement.flops_share)


def _share(share: Optional[float]) -> str:
    return "unknown" if share is None else percent(share)


def _advice(analysis: Analysis, plan: Plan) -> Iterator[Block]:
    yield Numbered([f"{step.action} {step.why}" for step in plan.steps])
    if plan.kept:
        yield f"It keeps {joined(plan.kept)}."
    yield from plan.offers
    yield from plan.notes
    rows = [
        (reason_wording(code, analysis.run).title, len(ops), tally(op.type for op in ops))
        for code, ops in plan.still_native.items()
    ]
    yield from shortened_grid(("Still native", "Ops", "Op types"), rows)


def _what_if_flags(change: Change) -> Iterator[str]:
    for name, value in change.given().items():
        setting = SETTINGS[name]
        if isinstance(value, bool):
            yield str(setting.flag if value == setting.flag_value else setting.opposite_flag)
        else:
            yield from (str(setting.flag), str(value))
    if change.assume_supported:
        yield from ("--assume-supported", ",".join(sorted(change.assume_supported)))
