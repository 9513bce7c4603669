"""All that the command prints. Each argument is one line, whatever characters it holds."""

from __future__ import annotations

import contextlib
import os
import sys
from typing import Optional, Sequence, TextIO

from tftrt_board.model.errors import InputError, error_text
from tftrt_board.model.lines import one_line


def to_stdout(*lines: str) -> None:
    try:
        _write(sys.stdout, lines)
    except BrokenPipeError:
        pass  # `head` has seen enough, but the command goes on to its own exit status
    except OSError as error:
        raise InputError(f"the output cannot be written: {error_text(error)}") from error


def to_stderr(*lines: str) -> None:
    with contextlib.suppress(OSError):  # there is nowhere left to say so
        _write(sys.stderr, lines)


def _write(stream: Optional[TextIO], lines: Sequence[str]) -> None:
    if stream is None:  # closed before the command started
        return
    try:
        stream.write("".join(f"{one_line(line)}\n" for line in lines))
        stream.flush()
    except OSError:
        # Python flushes again as it exits, and a failure then would replace the exit status.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        raise
