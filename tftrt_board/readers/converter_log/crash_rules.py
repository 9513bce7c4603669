"""How a conversion ends when Python raises nothing."""

from __future__ import annotations

from typing import Match

from tftrt_board.model.log import ConversionLog, Failure, Quote, Sign
from tftrt_board.readers.converter_log.process import Process, rule
from tftrt_board.readers.converter_log.tracebacks import FailedCall

# A shell prints these alone, after the process's number, or at the end of a progress bar.
_BY_SHELL = r"(?:^|(?<=\d )|(?<=[\d\]]))"


def _is_under_way(log: ConversionLog) -> bool:
    """Whether segments were left to convert. A later crash may have come after the model was saved."""
    if log.candidate_segments is not None:
        return len(log.replacements) < log.candidate_segments
    has_begun = Sign.CONVERTER_MADE in log.signs or Sign.CONVERTER_RAN in log.signs
    return has_begun and not (log.replacements or log.signs.keys() & {Sign.SUMMARY, Sign.SAVED})


def _fail(process: Process, error: str, quote: Quote) -> None:
    failure = Failure(error, quote)
    process.fail(FailedCall(failure, is_at_start=False, is_after_converting=False, is_chained=False))


@rule("Segmentation fault", r"Segmentation fault(?: +\(core dumped\))?")
@rule("(core dumped)", r"(?:Aborted|Bus error|Illegal instruction|Floating point exception) +\(core dumped\)")
@rule("Aborted", rf"{_BY_SHELL}Aborted(?=$|  )")
@rule("Killed", rf"{_BY_SHELL}Killed(?=$|  )")
@rule("Check failed: ", r"Check failed: .*")
@rule("terminate called", r"terminate called (?:after|without) .*")
def _crash(process: Process, match: Match[str], quote: Quote) -> None:
    log, quote = process.log, quote._replace(text=" ".join(match[0].split()))
    if log.failure:
        return
    process.sign(Sign.CRASHED, quote)
    if _is_under_way(log):
        _fail(process, f"The process crashed: {quote.text}", quote)


@rule("TensorRTOptimizer failed", r"TensorRTOptimizer failed: .*")
def _pass_failed(process: Process, match: Match[str], quote: Quote) -> None:
    """Once engines are made, a failure is that of the pass on an engine's function, and does no harm."""
    if not (process.log.engine_names or process.log.failure):
        _fail(process, match[0], quote)
