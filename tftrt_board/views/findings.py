"""Findings and reasons as the tab shows them."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import DefaultDict, Dict, List, Optional

from tftrt_board.analysis.analysis import Analysis
from tftrt_board.analysis.reasons import reason_wording
from tftrt_board.model.graph import Op
from tftrt_board.model.run import Finding
from tftrt_board.views.json_types import Json
from tftrt_board.views.names import computing_ops
from tftrt_board.views.options import change_query

_EVENT_MARKS = {
    "fallback": "fell back",
    "batch_exceeded": "batch too large",
    "not_built": "not built",
    "calibration_failed": "calibration failed",
}
_FINDING_MARKS = {"runtime_fallback": _EVENT_MARKS["fallback"], "never_runs": "never runs"}


def findings_view(analysis: Analysis) -> Json:
    return {
        "findings": [_finding(finding) for finding in analysis.findings],
        "marks": runtime_marks(analysis),
    }


def _finding(finding: Finding) -> Json:
    return {
        **{key: getattr(finding, key) for key in finding._fields if key != "need"},
        "ops": list(finding.ops),
        "engines": list(finding.engines),
        "quotes": [quote._asdict() for quote in finding.quotes],
        "change": finding.change and change_query(finding.change),
    }


def runtime_marks(analysis: Analysis) -> Dict[str, List[str]]:
    """What went wrong with each engine at run time. A prediction's engines never ran."""
    run = analysis.run
    if run.graph is None or run.predicted:
        return {}
    names = {engine.short_name: engine.name for engine in run.graph.engines.values()}
    events = Counter(
        (names.get(event.engine or ""), event.kind) for event in (run.log.runtime if run.log else ())
    )
    marks: DefaultDict[str, List[str]] = defaultdict(list)
    for (name, kind), count in events.items():
        if name and kind in _EVENT_MARKS:
            marks[name].append(_EVENT_MARKS[kind])
        elif name and count > 1:
            marks[name].append(f"built {count} times")
    for finding in analysis.findings:
        for name in finding.engines if finding.code in _FINDING_MARKS else ():
            marks[name].append(_FINDING_MARKS[finding.code])
    return {name: list(dict.fromkeys(texts)) for name, texts in marks.items()}


def native_ops(analysis: Analysis) -> List[Op]:
    return [op for op in computing_ops(analysis.graph.ops.values()) if op.engine is None]


def reason_view(analysis: Analysis, op_id: str) -> Optional[Json]:
    reason = analysis.reasons.get(op_id)
    if reason is None:
        return None
    quote = reason.quote and reason.quote._asdict()
    return {**reason._asdict(), **reason_text(analysis, reason.code), "quote": quote}


def reason_text(analysis: Analysis, code: str) -> Dict[str, str]:
    title, advice = reason_wording(code, analysis.run)
    return {"title": title, "advice": advice}
