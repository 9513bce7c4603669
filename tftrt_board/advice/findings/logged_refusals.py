"""The ops that a log reports as refused, each with its likeliest reason, for a run with no model."""

from __future__ import annotations

import re
from collections import Counter
from typing import Dict, List, NamedTuple, Optional, Sequence

from tftrt_board.advice.findings.context import FRAGMENTED_FROM, MOST_QUOTES, WORTH_A_WARNING, CheckContext
from tftrt_board.converter import logged
from tftrt_board.converter.reasons import code_of_message
from tftrt_board.converter.reasons.converters import converters, usual_tensorrt
from tftrt_board.converter.reasons.judge import by_structure
from tftrt_board.converter.version import tensorflow_release
from tftrt_board.model.graph import PLUMBING, Op
from tftrt_board.model.log import OpReport, Quote, Sign
from tftrt_board.model.memo import memoized
from tftrt_board.model.run import Evidence, Severity
from tftrt_board.model.settings import DYNAMIC_SHAPES_SINCE
from tftrt_board.model.wording import listing

# The converter says these in implicit batch mode only.
_IMPLICIT_BATCH = re.compile(r"(?i)implici?t batch|explicit batch|dynamic shape mode|batch dimension")
_NEARLY_ALL = 0.95


class Refused(NamedTuple):
    op_type: str
    ops: Optional[int]  # how many were refused; None in the one-line report, which has no counts
    message: Optional[str]
    quote: Quote
    code: str  # a reason code


@memoized
def refusals(context: CheckContext) -> List[Refused]:
    rows = [row for row in _rows(context) if row.op_type not in PLUMBING]
    has_dynamic_mode = tensorflow_release(context.run) >= DYNAMIC_SHAPES_SINCE
    # In a report with no reasons, a refused Shape suggests implicit batch mode, which cannot convert it.
    # Profiles in the log show dynamic-shape mode, and outweigh that guess.
    may_guess = Sign.PROFILES not in context.log.signs
    is_implicit = any(
        _IMPLICIT_BATCH.search(row.message) if row.message else may_guess and row.op_type == "Shape"
        for row in rows
    )
    denied = {each.op_type for each in context.log.denylisted.values()}
    refused = []
    for row in rows:
        if row.message:
            code = code_of_message(row.op_type, row.message)
        else:
            code = "denylisted" if row.op_type in denied else _code_of_type(context, row.op_type)
        if code == "needs_dynamic_shape" and not (has_dynamic_mode and is_implicit):
            code = "unsupported_use"
        refused.append(Refused(*row, code))
    return refused


def _rows(context: CheckContext) -> List[OpReport]:
    """The log's refusals as rows of an op report.

    The report is preferred to the lines about each node: it comes later, so a cut log more often has it.
    """
    log = context.log
    named = [OpReport(each.op_type, 1, each.message, each.quote) for each in log.rejected.values()]
    if any(row.message for row in log.op_report):
        # The report's lines about reasons name no op, so a line about a node makes the better quote.
        quotes = {(row.op_type, row.message): row.quote for row in reversed(named)}
        return [
            row._replace(quote=quotes.get((row.op_type, row.message), row.quote)) for row in log.op_report
        ]
    named_types = {row.op_type for row in named}
    return named + [row for row in log.op_report if row.op_type not in named_types]


def _code_of_type(context: CheckContext, op_type: str) -> str:
    if by_structure(Op("", "", op_type)):
        return "control_flow"
    release = tensorflow_release(context.run)
    converter = converters(release, usual_tensorrt(release)).get(op_type)
    if converter is None:
        return "no_converter"
    return "needs_dynamic_shape" if converter.dynamic_only else "unknown"


def refused_with(context: CheckContext, *codes: str) -> List[Refused]:
    return [row for row in refusals(context) if row.code in codes]


def op_count(rows: Sequence[Refused]) -> int:
    """How many ops the rows stand for. A row with no count is taken as one."""
    return sum(row.ops or 1 for row in rows)


def weight(context: CheckContext, rows: Sequence[Refused]) -> float:
    """The rows' share of all nodes, or of the refused ops if the log has no node count."""
    share = logged.node_share(context.log)
    total = share.total if share else op_count(refusals(context))
    return min(op_count(rows) / max(total, 1), 1.0)


def _by_type(rows: Sequence[Refused]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for row in rows:
        counts[row.op_type] += row.ops or 0
    return counts


def type_tally(rows: Sequence[Refused]) -> str:
    """The rows' op types with their counts, such as "Einsum (72), Shape (48) and 3 more"."""
    counts = _by_type(rows).most_common()
    return listing([f"{name} ({ops:,})" if ops else name for name, ops in counts], most=4)


def commonest_first(rows: Sequence[Refused]) -> List[Refused]:
    counts = _by_type(rows)
    return sorted(rows, key=lambda row: (-counts[row.op_type], -(row.ops or 0)))


def type_quotes(rows: Sequence[Refused]) -> List[Quote]:
    """A line about each op type, in the order of `type_tally`."""
    first: Dict[str, Quote] = {}
    for row in commonest_first(rows):
        first.setdefault(row.op_type, row.quote)
    return list(dict.fromkeys(first.values()))[:MOST_QUOTES]


def evidence_of(rows: List[Refused]) -> Evidence:
    return "log" if any(row.message for row in rows) else "inferred"


def is_broken_up(context: CheckContext) -> bool:
    engines = logged.engine_count(context.log)
    return engines is not None and not 0 < engines < FRAGMENTED_FROM


def severity_of(context: CheckContext, rows: List[Refused], is_main_cause: bool) -> Severity:
    """A warning for a main cause or for many ops, unless nearly all converted into a few engines."""
    share = logged.node_share(context.log)
    if share and share.fraction >= _NEARLY_ALL and not is_broken_up(context):
        return "info"
    return "warning" if is_main_cause or weight(context, rows) >= WORTH_A_WARNING else "info"
