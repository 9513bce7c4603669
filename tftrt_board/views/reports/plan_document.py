"""The plan's section of the readable report."""

from __future__ import annotations

from typing import Iterator, List, Optional, Sequence

from tftrt_board.advice.analysis import Analysis
from tftrt_board.advice.findings.context import FRAGMENTED_FROM
from tftrt_board.advice.plan import Placement, Plan
from tftrt_board.advice.reason_wording import reason_wording
from tftrt_board.converter.what_if.words import change_words
from tftrt_board.model.lines import shell_line
from tftrt_board.model.run import Finding
from tftrt_board.model.settings import SETTINGS, Change
from tftrt_board.model.wording import joined, percent, tally
from tftrt_board.views.panels.plan import outlook, why_no_plan
from tftrt_board.views.panels.release import assumed_release
from tftrt_board.views.reports.blocks import Block, Grid, Numbered, Verbatim, shortened_grid

_ABOUT_PLACEMENT = (
    "implicit_batch",
    "engine_cap",
    "control_flow",
    "blocking_ops",
    "fragmented",
    "engines_in_loop",
)


def next_command(analysis: Analysis, run_arguments: Sequence[str]) -> Optional[str]:
    """That of the gravest error, or else the plan's first.

    With no plan, the script is still the way to learn the speed, until it has been run.
    """
    for finding in (each for each in analysis.findings if each.severity == "error"):
        if finding.snippet and finding.snippet.startswith("tftrt-board "):
            return finding.snippet
    planner, plan = analysis.planner, analysis.plan
    if planner is None or planner.why_no_script:
        return None
    if plan is None and (analysis.run.result or not analysis.graph.engines):
        return None
    return (plan and plan.fix_command) or _script_command(run_arguments)


def _script_command(run_arguments: Sequence[str]) -> str:
    return f"{shell_line(['tftrt-board', 'report', *run_arguments, '--script'])} > convert.py"


def is_dealt_with(finding: Finding, analysis: Analysis) -> bool:
    """Whether the plan's steps end the finding."""
    plan = analysis.plan
    if plan is None:
        return False
    if plan.after_fix and finding.code in _ABOUT_PLACEMENT:
        still_native = {op.id for ops in plan.native_at_end.values() for op in ops}
        is_whole = finding.code != "fragmented" or plan.after_fix.engine_count < FRAGMENTED_FROM
        return is_whole and (finding.code == "fragmented" or still_native.isdisjoint(finding.ops))
    return finding.change == plan.change or finding.need is not None


def plan_blocks(analysis: Analysis, run_arguments: Sequence[str], is_detailed: bool) -> List[Block]:
    """`run_arguments` name this run on the command line."""
    planner, plan, release = analysis.planner, analysis.plan, assumed_release(analysis.run)
    if planner is None or release is None:
        return []
    if planner.why_no_script:
        return [planner.why_no_script]
    assumed = release["sentence"] + (
        "" if release["is_chosen"] else " For another, add --tensorflow VERSION."
    )
    command = _script_command(run_arguments)
    is_shown = command == next_command(analysis, run_arguments)
    script: List[Block] = [] if is_shown else ["To get the script:", Verbatim([command])]
    if plan is None:
        purpose = "The script converts with the present settings, and checks and times the result."
        return [assumed, f"{why_no_plan(analysis)} {purpose}", *script]
    steps = Numbered([f"{each.action} {each.why}" for each in plan.steps])
    blocks = [assumed, outlook_block(analysis, plan), steps, *way_without_fix(plan)]
    if plan.offers_settings:
        blocks += script
    blocks += [*plan.offers, *plan.notes]
    return [*blocks, *_details(analysis, plan, run_arguments)] if is_detailed else blocks


def way_without_fix(plan: Plan) -> Iterator[str]:
    if plan.without_fix:
        yield f"Without fix: {' '.join(step.action for step in plan.without_fix)}"


def outlook_block(analysis: Analysis, plan: Plan) -> Block:
    rows = [_row("Now", plan.now)]
    if plan.after_fix and plan.change and plan.without_fix:
        rows.append(_row("Predicted without fix", plan.predicted))
    rows.append(_row("Predicted", plan.after_fix or plan.predicted))
    return outlook(analysis, plan) or Grid(("", "Engines", "Ops in TensorRT", "FLOPs in TensorRT"), rows)


def _row(label: str, placement: Placement) -> Sequence[object]:
    return label, placement.engine_count, _share(placement.coverage), _share(placement.flops_share)


def _share(share: Optional[float]) -> str:
    return "unknown" if share is None else percent(share)


def _details(analysis: Analysis, plan: Plan, run_arguments: Sequence[str]) -> Iterator[Block]:
    if plan.kept and plan.offers_settings:
        yield f"The script keeps {joined(plan.kept)}."
    rows = [
        (reason_wording(code, analysis.run).title, len(ops), tally(op.type for op in ops))
        for code, ops in plan.native_at_end.items()
    ]
    yield from shortened_grid(("Still native", "Ops", "Op types"), rows)
    if plan.change and plan.offers_settings:
        yield f"To see the prediction for {change_words(plan.change)}:"
        yield Verbatim([shell_line(["tftrt-board", "what-if", *run_arguments, *_what_if_flags(plan.change)])])


def _what_if_flags(change: Change) -> Iterator[str]:
    for name, value in change.given().items():
        setting = SETTINGS[name]
        if isinstance(value, bool):
            yield str(setting.flag if value == setting.flag_value else setting.opposite_flag)
        else:
            yield from (str(setting.flag), str(value))
    if change.assume_supported:
        yield from ("--assume-supported", ",".join(sorted(change.assume_supported)))
