"""A saved log as clean, numbered lines."""

from __future__ import annotations

import json
import re
from typing import Iterator, NamedTuple

from tftrt_board.model.errors import InputError
from tftrt_board.model.limits import MAX_LOG_LINES

# Terminal colours, and the way in which SageMaker and syslog spell an escape or a carriage return.
_NOISE = re.compile(r"(?:\x1b|#033)\[[0-9;?]*[A-Za-z]|#015|[\x00\ufeff\ufffd]")
# MPI's rank or Docker Compose's service: several processes can share one file.
_SPEAKER = re.compile(r"(\[\d+,[\w:-]+\])<std(?:out|err)>|^([\w.-]+) +\| ")
# Docker and Kubernetes keep each line in a JSON object, and a notebook in a JSON list.
_JSON_LINE = re.compile(
    r'(?:\{.{0,400}?"(?:log|message|textPayload)": ?| +(?=".*",?\r?$))'
    r'("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")'
)
_LONGEST_LINE = 10_000


class Line(NamedTuple):
    number: int
    speaker: str
    text: str


def _unwrapped(line: str) -> str:
    match = _JSON_LINE.match(line, 0, _LONGEST_LINE)
    return str(json.loads(match[1], strict=False)) if match else line


def log_lines(text: str) -> Iterator[Line]:
    if text.count("\n") + text.count("\r") - text.count("\r\n") > MAX_LOG_LINES:
        raise InputError(
            f"the log is over the limit of {MAX_LOG_LINES:,} lines; keep only the part with TF-TRT"
        )
    # A progress bar's carriage returns do not count as lines, just as in an editor.
    for number, line in enumerate(text.split("\n" if "\n" in text else "\r"), 1):
        for piece in _unwrapped(line).split("\r"):
            if piece:
                piece = _NOISE.sub("", piece[:_LONGEST_LINE]).replace("#011", "\t").rstrip()
                speaker = _SPEAKER.search(piece, 0, 120)
                yield Line(number, speaker[speaker.lastindex or 0] if speaker else "", piece)
