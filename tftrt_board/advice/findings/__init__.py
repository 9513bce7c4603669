"""What is wrong with a conversion, most costly first."""

from __future__ import annotations

from typing import Callable, List, Optional, Sequence, TypeVar

from tftrt_board.advice.findings import (
    boundaries,
    engines,
    errors,
    failure,
    fallback,
    growth,
    installation,
    logged_causes,
    logged_result,
    loops,
    overflow,
    placement,
    runtime,
)
from tftrt_board.advice.findings.context import CheckContext
from tftrt_board.advice.findings.layers import layer_findings
from tftrt_board.advice.findings.outcomes import PlanContext, in_line_with_the_plan
from tftrt_board.advice.findings.time import timing_findings
from tftrt_board.advice.plan import Planner
from tftrt_board.converter.decisions import ConverterDecisions
from tftrt_board.measured.timing import Timing
from tftrt_board.model.run import Finding, RunKind

_Context = TypeVar("_Context", bound=CheckContext)
_Check = Callable[[_Context], Optional[Finding]]

# Their remedies quote the plan.
_PLAN_CHECKS: Sequence[_Check[PlanContext]] = (
    placement.implicit_batch,
    placement.engine_cap,
    loops.control_flow,
    placement.blocking_ops,
    boundaries.fragmented,
    loops.engines_in_loop,
)
_PLACEMENT_CHECKS: Sequence[_Check[CheckContext]] = (
    failure.no_engines,
    placement.no_layout_pass,
    boundaries.host_copies,
)
# They stand in for those two groups where there is a log and no model.
_LOG_CHECKS: Sequence[_Check[CheckContext]] = (
    logged_causes.implicit_batch,
    logged_causes.engine_cap,
    logged_causes.no_layout_pass,
    logged_causes.control_flow,
    logged_causes.blocking_ops,
    logged_result.engines_in_loop,
    logged_result.fragmented,
    logged_result.low_coverage,
)
# These are about engines and files that exist, which a prediction's do not.
_REAL_CHECKS: Sequence[_Check[CheckContext]] = (
    installation.tensorrt_missing,
    installation.version_mismatch,
    failure.conversion_failed,
    errors.logged_error,
    fallback.batch_exceeded,
    fallback.runtime_fallback,
    runtime.cache_too_small,
    engines.never_runs,
    engines.int8_uncalibrated,
    runtime.not_prebuilt,
    engines.fp32_only,
    overflow.fp16_overflow,
    growth.file_growth,
)
_SEVERITIES = ("error", "warning", "info")


def findings_before_the_plan(decisions: ConverterDecisions) -> List[Finding]:
    """The plan takes up their needs."""
    run = decisions.facts.run
    if run.kind is RunKind.ENGINE:
        return []
    checks = _PLACEMENT_CHECKS if run.predicted else [*_REAL_CHECKS, *_PLACEMENT_CHECKS]
    return _apply(checks, CheckContext(decisions))


def all_findings(
    decisions: ConverterDecisions,
    before_the_plan: Sequence[Finding],
    planner: Optional[Planner],
    timing: Optional[Timing],
) -> List[Finding]:
    run, findings = decisions.facts.run, list(before_the_plan)
    if run.kind is RunKind.MODEL:
        context = PlanContext(decisions, planner)
        findings = [in_line_with_the_plan(context, finding) for finding in findings]
        findings += _apply(_PLAN_CHECKS, context)
    elif run.kind is not RunKind.ENGINE:
        findings += _apply(_LOG_CHECKS, CheckContext(decisions))
    if timing and timing.total_us:
        findings = [_with_measured_cost(finding, timing) for finding in findings]
    if not run.predicted:
        codes = {finding.code for finding in findings}
        measured = [*timing_findings(run, timing), *layer_findings(run)]
        findings += [finding for finding in measured if finding.code not in codes]
    return sorted(findings, key=lambda finding: (_SEVERITIES.index(finding.severity), -finding.cost))


def _apply(checks: Sequence[_Check[_Context]], context: _Context) -> List[Finding]:
    return [finding for check in checks if (finding := check(context))]


def _with_measured_cost(finding: Finding, timing: Timing) -> Finding:
    if not finding.ops or finding.severity == "error":
        return finding
    return finding._replace(cost=timing.share_of(finding.ops))
