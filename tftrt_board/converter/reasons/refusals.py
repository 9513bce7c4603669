"""Which native nodes the converter refused: by its own word where the log has that, else by inference."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Dict, List, Mapping, Optional, Sequence, Set, Tuple

from tftrt_board.converter.reasons.candidate import Refusal
from tftrt_board.converter.reasons.judge import Judge, by_structure, message_kind
from tftrt_board.model.graph import Graph, Op
from tftrt_board.model.log import ConversionLog, OpReport, Quote
from tftrt_board.model.run import Reason

_UNEXPLAINED = Refusal("unknown", "The log counts it among the refused ops, but does not say why.")
# No op report overrules these codes. A report that seems to is cut short, or is about another model.
_CERTAIN = ("control_flow", "no_converter", "graph_output")


class Refusals:
    def __init__(
        self, graph: Graph, judge: Judge, log: Optional[ConversionLog], ids: Mapping[str, str]
    ) -> None:
        """`ids` gives the op for each name in the log."""
        self.reasons: Dict[str, Reason] = {}  # plumbing included
        self.cleared: Set[str] = set()  # ops that the log shows to have been acceptable
        self._graph = graph
        self._judge = judge
        # The op report's rows that name no node, by op type and kind of message.
        self._rows: Dict[str, Dict[str, List[OpReport]]] = {}
        native = [op for op in graph.ops.values() if op.engine is None and op.type != "Const"]
        report = log.op_report if log is not None and not log.is_verbose else []
        if log is not None:
            self._read_names(native, log, ids)
        for row in report:
            self._read_row(row)
        for op in native:
            if op.id not in self.reasons and op.id not in self.cleared:
                refusal = judge.inferred(op)
                if refusal is not None:
                    self.infer(op, refusal)
        if report:
            self._read_counts(native, report)

    def infer(self, op: Op, refusal: Refusal) -> None:
        reason = Reason(refusal.code, "inferred", refusal.explanation)
        if op.type in self._rows and op.call is None:
            fitting = [rows for found, rows in self._readings(op) if not found or found.code == reason.code]
            row = _only_row(fitting)
            reason = reason._replace(converter_message=row.message, quote=row.quote) if row else reason
        self.reasons[op.id] = reason

    def reported(self, op: Op) -> Optional[Refusal]:
        """The refusal that the op report's messages for this op's type imply, if they all agree."""
        refusals = [found for found, _ in self._readings(op) if found is not None]
        return refusals[0] if len({refusal.code for refusal in refusals}) == 1 else None

    def _readings(self, op: Op) -> List[Tuple[Optional[Refusal], List[OpReport]]]:
        groups = self._rows.get(op.type, {}).values()
        return [
            (self._judge.from_message(op, text) if (text := rows[0].message) else None, rows)
            for rows in groups
        ]

    def _record_logged(self, op: Op, message: str, quote: Quote) -> None:
        code, explanation = self._judge.from_message(op, message)
        self.reasons[op.id] = Reason(code, "log", explanation, message, quote)

    def _read_names(self, native: Sequence[Op], log: ConversionLog, ids: Mapping[str, str]) -> None:
        for name, (op_type, message, quote) in log.rejected.items():
            op = self._graph.ops.get(ids.get(name, ""))
            # Grappler runs again afterwards, and may turn a refused op into a Const or an Identity.
            if op is not None and op.engine is None and (op.type == op_type or op.is_plumbing):
                self._record_logged(op, message, quote)
        for op in native:
            if op.call in log.rejected and not op.is_plumbing:
                self._record_logged(op, log.rejected[op.call].message, log.rejected[op.call].quote)
        if log.segments:
            self.cleared.update(
                ids[name] for segment in log.segments for name in segment.nodes if name in ids
            )
        elif log.is_verbose and self.reasons and log.candidate_segments is not None:
            self.cleared.update(op.id for op in native if op.id not in self.reasons and not by_structure(op))

    def _read_row(self, row: OpReport) -> None:
        """Attach a row to the node that its message ends with, or else keep it under its op type."""
        op = self._graph.ops.get((row.message or "").rpartition(", at ")[2])
        if row.message and op is not None and op.engine is None and op.type == row.op_type:
            self._record_logged(op, row.message, row.quote)
        else:
            kind = message_kind(row.message) if row.message else ""
            self._rows.setdefault(row.op_type, {}).setdefault(kind, []).append(row)

    def _read_counts(self, native: Sequence[Op], report: Sequence[OpReport]) -> None:
        """Use the op report's counts to settle each op type that was refused every time or never."""
        counts: Counter[str] = Counter()
        for row in report:
            counts[row.op_type] += row.count_of_ops or 1
        by_type: Dict[str, List[Op]] = defaultdict(list)
        for op in native:
            if not op.is_plumbing and op.owner is None and op.call is None:
                by_type[op.type].append(op)
        for op_type, ops in by_type.items():
            for op in ops:
                reason = self.reasons.get(op.id)
                if reason is not None and reason.evidence == "log":
                    continue
                if counts[op_type] >= len(ops):
                    self._confirm(op)
                elif op_type not in self._rows and (reason is None or reason.code not in _CERTAIN):
                    self.reasons.pop(op.id, None)
                    self.cleared.add(op.id)

    def _confirm(self, op: Op) -> None:
        row = _only_row(list(self._rows.get(op.type, {}).values()))
        if row is not None and row.message:
            self._record_logged(op, row.message, row.quote)
        elif op.id not in self.reasons:
            self.infer(op, self.reported(op) or _UNEXPLAINED)


def _only_row(groups: Sequence[Sequence[OpReport]]) -> Optional[OpReport]:
    return groups[0][0] if len(groups) == 1 and len(groups[0]) == 1 else None
