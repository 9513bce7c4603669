"""What a log tells by itself, for a run that has no model."""

from __future__ import annotations

from typing import List, Optional

from tftrt_board.analysis.reasons import code_of_message, reason_wording
from tftrt_board.model.graph import PLUMBING
from tftrt_board.model.log import Quote
from tftrt_board.model.run import Run
from tftrt_board.views.json_types import Json


def log_view(run: Run) -> Json:
    log = run.log
    return {
        "engines": [
            {"name": each.engine, "nodes": each.nodes, "failure": each.failure, "quote": each.quote._asdict()}
            for each in (log.replacements if log else ())
        ],
        "refused": refused_rows(run),
        "runtime": [
            {"kind": each.kind, "engine": each.engine, "detail": each.detail, "quote": each.quote._asdict()}
            for each in (log.runtime if log else ())
        ],
    }


def refused_rows(run: Run) -> List[Json]:
    """Each op that a verbose log names, or else each row of its summary. Plumbing is left out."""

    def row(
        name: Optional[str], op_type: str, count: Optional[int], message: Optional[str], quote: Quote
    ) -> Json:
        code = code_of_message(op_type, message) if message else "unknown"
        return {
            "name": name,
            "op": op_type,
            "count": count,
            "code": code,
            "reason": reason_wording(code, run).title,
            "message": message,
            "quote": quote._asdict(),
        }

    log = run.log
    if log is None:
        return []
    if log.is_verbose or not log.op_report:
        rows = [row(name, each.op_type, 1, each.message, each.quote) for name, each in log.rejected.items()]
    else:
        rows = [row(None, *each) for each in log.op_report]
    return [each for each in rows if each["op"] not in PLUMBING]
