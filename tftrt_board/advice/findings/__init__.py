"""What is wrong with a run, most costly first.

Each subject has a module. Where several kinds of file can show the same fault, that module has a check for
each: `in_model`, `in_log`, `in_profile` or `in_layers`. Findings of equal cost keep the order of the tables.
"""

from __future__ import annotations

from typing import Callable, List, Optional, Sequence, TypeVar

from tftrt_board.advice.findings import (
    batch_mode,
    blocking_ops,
    builds,
    control_flow,
    conversion_failed,
    coverage,
    engine_cache,
    engine_cap,
    engines_in_loop,
    errors,
    failed_builds,
    fallback,
    fragmented,
    gpu_result,
    gpu_time,
    growth,
    hazards,
    host_copies,
    installation,
    layers,
    layout_pass,
    never_runs,
    no_engines,
    overflow,
    precision,
    state,
    tensor_cores,
    weights,
)
from tftrt_board.advice.findings.context import CheckContext
from tftrt_board.advice.findings.layer_checks import worst_of_each
from tftrt_board.advice.findings.outcomes import PlanContext, in_line_with_the_plan
from tftrt_board.advice.plan import Planner
from tftrt_board.converter.decisions import ConverterDecisions
from tftrt_board.measured.timing import Timing
from tftrt_board.model.run import Finding, Run, RunKind

_Context = TypeVar("_Context", bound=CheckContext)
_Checks = Sequence[Callable[[_Context], Optional[Finding]]]

# These run before the plan, and not for a what-if: they are about engines and files that exist.
_REAL_CHECKS: _Checks[CheckContext] = (
    installation.tensorrt_missing,
    installation.version_mismatch,
    conversion_failed.conversion_failed,
    errors.unknown_error,
    failed_builds.in_files,
    gpu_result.in_result,
    fallback.batch_exceeded,
    fallback.in_log,
    engine_cache.cache_too_small,
    never_runs.never_runs,
    precision.int8_uncalibrated,
    builds.not_prebuilt,
    precision.fp32_only,
    overflow.fp16_overflow,
    growth.file_growth,
)
# These run before the plan, for a what-if too.
_PLACEMENT_CHECKS: _Checks[CheckContext] = (
    state.writes_variables,
    weights.graph_too_large,
    layout_pass.in_model,
    host_copies.host_copies,
)
# These run after the plan, since their remedies quote it.
_PLAN_CHECKS: _Checks[PlanContext] = (
    no_engines.in_model,
    batch_mode.in_model,
    engine_cap.in_model,
    control_flow.in_model,
    blocking_ops.in_model,
    fragmented.in_model,
    engines_in_loop.in_model,
)
# For a log with no model, from which nothing can be predicted.
_LOG_CHECKS: _Checks[CheckContext] = (
    no_engines.in_log,
    batch_mode.in_log,
    engine_cap.in_log,
    layout_pass.in_log,
    control_flow.in_log,
    blocking_ops.in_log,
    engines_in_loop.in_log,
    fragmented.in_log,
    coverage.in_log,
)
# For a profile of the converted model.
_PROFILE_CHECKS = (
    fallback.in_profile,
    builds.in_profile,
    gpu_time.native_time,
    gpu_time.copy_time,
    gpu_time.heavy_reformatting,
    gpu_time.gpu_idle,
    tensor_cores.in_profile,
    gpu_time.time_not_attributed,
    gpu_time.gpu_not_traced,
)
_LAYER_CHECKS = (
    layers.heavy_reformatting,
    layers.fp32_layers,
    tensor_cores.in_layers,
    layers.opaque_foreign_node,
    layers.names_only_export,
)
_SEVERITIES = ("error", "warning", "info")


def findings_before_the_plan(decisions: ConverterDecisions) -> List[Finding]:
    """The findings that do not depend on the plan. The plan must meet their needs."""
    run = decisions.facts.run
    if run.kind is RunKind.ENGINE:
        return []
    context = CheckContext(decisions)
    if run.predicted:
        return _apply(_PLACEMENT_CHECKS, context)
    found = _apply([*_REAL_CHECKS, *_PLACEMENT_CHECKS], context)
    # What the model itself shows of an error is more exact than the error's text.
    codes = {finding.code for finding in found if finding.severity == "error"}
    return [*(finding for finding in errors.known_errors(context) if finding.code not in codes), *found]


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
        findings += [*hazards.in_model(context), *_apply(_PLAN_CHECKS, context)]
    elif run.kind is not RunKind.ENGINE:
        findings += _apply(_LOG_CHECKS, CheckContext(decisions))
    if run.result:
        findings += gpu_result.not_faster(run.result, planner.plan if planner else None)
    if timing and timing.total_us:
        findings = [_with_measured_cost(finding, timing) for finding in findings]
    if not run.predicted:
        codes = {finding.code for finding in findings}
        measured = [*timing_findings(run, timing), *layer_findings(run)]
        findings += [finding for finding in measured if finding.code not in codes]
    return sorted(findings, key=lambda finding: (_SEVERITIES.index(finding.severity), -finding.cost))


def timing_findings(run: Run, timing: Optional[Timing]) -> List[Finding]:
    if timing is None:
        return []
    checks = [coverage.in_profile, *(() if timing.of_original else _PROFILE_CHECKS)]
    return [finding for check in checks for finding in check(run, timing)]


def layer_findings(run: Run) -> List[Finding]:
    return worst_of_each(_LAYER_CHECKS, run)


def _apply(checks: _Checks[_Context], context: _Context) -> List[Finding]:
    return [finding for check in checks if (finding := check(context))]


def _with_measured_cost(finding: Finding, timing: Timing) -> Finding:
    if not finding.ops or finding.severity == "error":
        return finding
    return finding._replace(cost=timing.share_of(finding.ops))
