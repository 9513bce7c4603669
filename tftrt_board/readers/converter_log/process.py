"""Feeds one process's lines to the rules, and tells its conversions apart."""

from __future__ import annotations

import re
from typing import Callable, List, Match, Optional, Pattern, Tuple

from tftrt_board.model.log import (
    ConversionLog,
    LoggedSegment,
    OpReport,
    Quote,
    RuntimeEvent,
)
from tftrt_board.readers.converter_log.lines import Line

ENGINE_NAME = r"(?P<engine>[\w./-]*\w)"

_Handler = Callable[["Process", Match[str], Quote], None]
_RULES: List[Tuple[str, Pattern[str], _Handler]] = []
_WEAK_SIGNS = {"no_gpu", "layout_skipped"}  # other logs have these too


def rule(keyword: str, pattern: str) -> Callable[[_Handler], _Handler]:
    """The keyword is a cheap test that spares most lines the pattern."""

    def register(handler: _Handler) -> _Handler:
        _RULES.append((keyword, re.compile(pattern), handler))
        return handler

    return register


class Process:
    """The output of one process, which may convert several times."""

    def __init__(self, path: str) -> None:
        self.log = ConversionLog(path)
        self.logs = [self.log]
        self.is_segmented = False  # so the next opening line starts another conversion
        self.is_in_grappler = False
        self.reported_op: Optional[OpReport] = None
        self.report_kind: Optional[str] = None
        self.segment: Optional[LoggedSegment] = None
        self._function_logs: List[ConversionLog] = []

    def feed(self, line: Line) -> None:
        text = line.text
        if self.report_kind == "file" and self._read_report_row(line):
            return
        for keyword, pattern, handler in _RULES:
            if keyword in text and (match := pattern.search(text)):
                handler(self, match, Quote(self.log.path, line.number, text[match.start() :].strip()))
                return

    def _read_report_row(self, line: Line) -> bool:
        op_type, _, rest = line.text.strip('";,\t ').partition("|")
        message, _, count = rest.rpartition("|")
        if not count.strip().isdecimal():
            return False
        quote = Quote(self.log.path, line.number, line.text)
        self.log.op_report.append(OpReport(op_type.strip(), int(count[:12]), message.strip(), quote))
        return True

    def open_conversion(self, is_segmenter: bool = False) -> None:
        if self.is_segmented:
            self.log = ConversionLog(self.log.path, tensorflow_version=self.log.tensorflow_version)
            self.logs.append(self.log)
            if is_segmenter and self.is_in_grappler:
                self._function_logs.append(self.log)
            self.is_segmented, self.segment, self.report_kind = False, None, None

    def sign(self, name: str, quote: Quote) -> None:
        self.log.signs.setdefault(name, quote)

    def add_runtime(self, event: RuntimeEvent) -> None:
        makers = (log for log in reversed(self.logs) if event.engine in log.engine_names)
        next(makers, self.log).runtime.append(event)

    def finish(self) -> List[ConversionLog]:
        logs: List[ConversionLog] = []
        for log in self.logs:
            log.rejected = {**log.denylisted, **log.rejected}
            # Older versions run the segmenter on each function too, within the same Grappler run.
            is_function = any(log is other for other in self._function_logs) and not log.candidate_segments
            if is_function:
                log.rejected, log.segments, log.op_report = {}, [], []
            if logs and (
                is_function or not log.signs.keys() & {"converter_ran", "converter_made", "report_file"}
            ):
                logs[-1] = logs[-1].merged(log)
            else:
                logs.append(log)
        return [log for log in logs if log.runtime or log.counts or log.signs.keys() - _WEAK_SIGNS]
