"""Which native nodes the converter refused: by its own word where the log has that, else by inference."""

from __future__ import annotations

from collections import defaultdict
from typing import Dict, List, Mapping, Optional, Sequence, Set

from tftrt_board.analysis.reasons.judge import Judge, by_structure
from tftrt_board.analysis.reasons.use import Refusal
from tftrt_board.model.graph import Graph, Op
from tftrt_board.model.log import ConversionLog, OpReport
from tftrt_board.model.run import Reason

_UNEXPLAINED = Refusal("unknown", "The log counts it among the refused ops, but does not say why.")


class Refusals:
    def __init__(
        self, graph: Graph, judge: Judge, log: Optional[ConversionLog], ids: Mapping[str, str]
    ) -> None:
        """`ids` gives the op for each name in the log."""
        self.reasons: Dict[str, Reason] = {}  # plumbing included
        self.cleared: Set[str] = set()  # ops that the log shows to have been acceptable
        self._judge = judge
        self._inferred: Dict[Refusal, Reason] = {}
        self._report: Dict[str, List[OpReport]] = defaultdict(list)
        native = [op for op in graph.ops.values() if op.engine is None]
        if log is not None:
            self._read_names(graph, native, log, ids)
            native = [op for op in native if op.id not in self.reasons and op.id not in self.cleared]
            for row in () if log.is_verbose else log.op_report:
                self._report[row.op_type].append(row)
        for op in native:
            refusal = None if op.type == "Const" else judge.inferred(op)
            if refusal is not None:
                self.infer(op, refusal)
        if self._report:
            self._read_report(native)

    def infer(self, op: Op, refusal: Refusal) -> None:
        reason = self._inferred.get(refusal)
        if reason is None:
            reason = self._inferred[refusal] = Reason(refusal.code, "inferred", refusal.explanation)
        self.reasons[op.id] = self._with_report(op, reason) if op.type in self._report else reason

    def _read_names(
        self, graph: Graph, native: Sequence[Op], log: ConversionLog, ids: Mapping[str, str]
    ) -> None:
        for name, (op_type, message, quote) in log.rejected.items():
            op = graph.ops.get(ids.get(name, ""))
            # Grappler runs again afterwards, and may turn a refused op into a Const or an Identity.
            if op is not None and op.engine is None and (op.type == op_type or op.is_plumbing):
                code, explanation = self._judge.from_message(op, message)
                self.reasons[op.id] = Reason(code, "log", explanation, message, quote)
        if log.segments:
            self.cleared.update(
                ids[name] for segment in log.segments for name in segment.nodes if name in ids
            )
        elif log.is_verbose and self.reasons and log.candidate_segments is not None:
            self.cleared.update(op.id for op in native if op.id not in self.reasons and not by_structure(op))

    def _read_report(self, native: Sequence[Op]) -> None:
        """The report counts refusals by op type, which settles a type if it has all of them or none."""
        by_type: Dict[str, List[Op]] = defaultdict(list)
        for op in native:
            if not op.is_plumbing and op.owner is None:
                by_type[op.type].append(op)
        for op_type, ops in by_type.items():
            rows = self._report.get(op_type)
            if rows is None:
                for op in ops:
                    self._clear(op)
            elif sum(row.count_of_ops or 1 for row in rows) >= len(ops):
                for op in ops:
                    self._confirm(op, rows)

    def _clear(self, op: Op) -> None:
        reason = self.reasons.get(op.id)
        # No report overrules these: it would be cut short, or about another model.
        if reason is None or reason.code not in ("control_flow", "no_converter", "graph_output"):
            self.reasons.pop(op.id, None)
            self.cleared.add(op.id)

    def _confirm(self, op: Op, rows: Sequence[OpReport]) -> None:
        if len(rows) == 1 and rows[0].message:
            code, explanation = self._judge.from_message(op, rows[0].message)
            self.reasons[op.id] = Reason(code, "log", explanation, rows[0].message, rows[0].quote)
        elif op.id not in self.reasons:
            self.infer(op, self.reported(op) or _UNEXPLAINED)

    def reported(self, op: Op) -> Optional[Refusal]:
        """What the report's messages for an op's type would mean for it, if they agree."""
        refusals = [
            self._judge.from_message(op, row.message) for row in self._report.get(op.type, ()) if row.message
        ]
        return refusals[0] if len({refusal.code for refusal in refusals}) == 1 else None

    def _with_report(self, op: Op, reason: Reason) -> Reason:
        """Quote the one row of the report that can be about this op."""
        rows = [
            row
            for row in self._report[op.type]
            if not row.message or self._judge.from_message(op, row.message).code == reason.code
        ]
        return (
            reason._replace(converter_message=rows[0].message, quote=rows[0].quote)
            if len(rows) == 1
            else reason
        )
