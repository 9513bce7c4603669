"""Errors in a log that no other finding accounts for."""

from __future__ import annotations

from typing import Optional

from tftrt_board.advice.findings.context import CheckContext
from tftrt_board.advice.findings.events import events_of
from tftrt_board.advice.findings.library_errors import crash_remedy, library_remedy
from tftrt_board.model.log import Sign
from tftrt_board.model.run import Finding

_FOR_THE_CAUSE = "Keep all that the process prints, with TF_CPP_VMODULE=trt_engine_op=1, and add that log."


def logged_error(context: CheckContext) -> Optional[Finding]:
    if context.run.error:
        return None
    signs = context.log.signs
    library_error = None if _is_accounted_for(context) else signs.get(Sign.TENSORRT_ERROR)
    remedy = library_error and library_remedy(library_error.text)
    if crash := signs.get(Sign.CRASHED):
        return Finding(
            "logged_error",
            "error",
            "The process crashed",
            f"The log has “{crash.text}”. It does not show whether the converted model had been saved.",
            remedy or crash_remedy(crash.text),
            "log",
            quotes=sorted(filter(None, (library_error, crash))),
            cost=0.5,
        )
    if library_error is None:
        return None
    return Finding(
        "logged_error",
        "warning",
        "TensorRT reported an error",
        f"It said: {library_error.text.rstrip('.')}. The log does not show what came of it. If an engine "
        "could not be built, TensorFlow runs its ops itself.",
        remedy or _FOR_THE_CAUSE,
        "log",
        quotes=[library_error],
    )


def _is_accounted_for(context: CheckContext) -> bool:
    return bool(
        events_of(context, "fallback", "calibration_failed")
        or Sign.VERSION_MISMATCH in context.log.signs
        or any(each.failure for each in context.log.replacements)
    )
