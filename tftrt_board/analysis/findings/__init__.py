"""What is wrong with a conversion, most costly first."""

from __future__ import annotations

from typing import TYPE_CHECKING, Callable, List, Optional, Sequence

from tftrt_board.analysis.engine_layers import layer_findings
from tftrt_board.analysis.findings import boundaries, engines, growth, installation, placement, runtime
from tftrt_board.analysis.findings.context import CheckContext
from tftrt_board.analysis.timing import Timing, timing_findings
from tftrt_board.model.run import Finding, Run, RunKind

if TYPE_CHECKING:
    from tftrt_board.analysis.analysis import Analysis

_PLACEMENT_CHECKS = (
    installation.no_engines,
    placement.implicit_batch,
    placement.engine_cap,
    placement.no_layout_pass,
    placement.control_flow,
    placement.blocking_ops,
    boundaries.fragmented,
    boundaries.engines_in_loop,
    boundaries.host_copies,
)
# These are about engines and files that exist, which a prediction's do not.
_REAL_CHECKS = (
    installation.tensorrt_missing,
    installation.version_mismatch,
    installation.conversion_failed,
    runtime.batch_exceeded,
    runtime.runtime_fallback,
    runtime.cache_too_small,
    engines.never_runs,
    engines.int8_uncalibrated,
    engines.not_prebuilt,
    engines.fp32_only,
    growth.file_growth,
)
_SEVERITIES = ("error", "warning", "info")


def find(analysis: Analysis) -> List[Finding]:
    context, run, timing = CheckContext(analysis), analysis.run, analysis.timing
    findings = [finding for check in _checks_for(run) if (finding := check(context))]
    if timing and timing.total_us:
        findings = [_with_measured_cost(finding, timing) for finding in findings]
    if not run.predicted:
        codes = {finding.code for finding in findings}
        measured = [*(timing_findings(run, timing) if timing else ()), *layer_findings(run)]
        findings += [finding for finding in measured if finding.code not in codes]
    return sorted(findings, key=lambda finding: (_SEVERITIES.index(finding.severity), -finding.cost))


def _checks_for(run: Run) -> Sequence[Callable[[CheckContext], Optional[Finding]]]:
    if run.kind is RunKind.ENGINE:
        return ()
    return _PLACEMENT_CHECKS if run.predicted else _REAL_CHECKS + _PLACEMENT_CHECKS


def _with_measured_cost(finding: Finding, timing: Timing) -> Finding:
    if not finding.ops or finding.severity == "error":
        return finding
    return finding._replace(cost=timing.share_of(finding.ops))
