"""What a log tells by itself, for a run that has no model."""

from __future__ import annotations

from typing import List, Optional, TypedDict

from tftrt_board.advice.reason_wording import reason_wording
from tftrt_board.converter.reasons import code_of_message
from tftrt_board.model.graph import PLUMBING
from tftrt_board.model.log import ConversionLog, Quote
from tftrt_board.model.run import Run
from tftrt_board.views.shared import QuoteJson, quote_json


class LoggedEngineJson(TypedDict):
    name: Optional[str]
    nodes: Optional[int]
    failure: Optional[str]
    quote: QuoteJson


class RefusedJson(TypedDict):
    name: Optional[str]  # None in a row of the log's summary
    op: str
    count: Optional[int]
    code: str
    reason: str
    message: Optional[str]
    quote: QuoteJson


class RuntimeEventJson(TypedDict):
    kind: str
    engine: Optional[str]
    detail: str
    quote: QuoteJson


class LogJson(TypedDict):
    engines: List[LoggedEngineJson]
    refused: List[RefusedJson]
    runtime: List[RuntimeEventJson]


def log_view(run: Run) -> LogJson:
    log = run.log or ConversionLog("")
    return {
        "engines": [
            {
                "name": each.engine,
                "nodes": each.nodes,
                "failure": each.failure,
                "quote": quote_json(each.quote),
            }
            for each in log.replacements
        ],
        "refused": refused_rows(run),
        "runtime": [
            {"kind": each.kind, "engine": each.engine, "detail": each.detail, "quote": quote_json(each.quote)}
            for each in log.runtime
        ],
    }


def refused_rows(run: Run) -> List[RefusedJson]:
    """Each op that a verbose log names, or else each row of its summary. Plumbing is left out."""

    def row(
        name: Optional[str], op_type: str, count: Optional[int], message: Optional[str], quote: Quote
    ) -> RefusedJson:
        code = code_of_message(op_type, message) if message else "unknown"
        return {
            "name": name,
            "op": op_type,
            "count": count,
            "code": code,
            "reason": reason_wording(code, run).title,
            "message": message,
            "quote": quote_json(quote),
        }

    log = run.log
    if log is None:
        return []
    if log.is_verbose or not log.op_report:
        rows = [row(name, each.op_type, 1, each.message, each.quote) for name, each in log.rejected.items()]
    else:
        rows = [
            row(None, each.op_type, each.count_of_ops, each.message, each.quote) for each in log.op_report
        ]
    return [each for each in rows if each["op"] not in PLUMBING]
