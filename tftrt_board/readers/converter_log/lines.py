"""A saved log as clean, numbered lines."""

from __future__ import annotations

import json
import re
from typing import Iterator, NamedTuple

# Terminal colours, and the way in which SageMaker and syslog spell an escape or a carriage return.
_NOISE = re.compile(r"(?:\x1b|#033)\[[0-9;?]*[A-Za-z]|#015|[\x00\ufeff\ufffd]")
# MPI's rank, Docker Compose's service or Slurm's task: several processes can share one file.
_SPEAKER = re.compile(r"(\[\d+,[\w:-]+\])<std(?:out|err)>|^([\w.-]+) +\| |^ *(\d+): ")
_DOCKER_LINE = re.compile(r'\{"log": ?("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")')
_LONGEST_LINE = 10_000


class Line(NamedTuple):
    number: int
    speaker: str
    text: str


def _unwrapped(line: str) -> str:
    """Docker keeps each line of a container's output in a JSON object."""
    match = _DOCKER_LINE.match(line, 0, _LONGEST_LINE)
    return str(json.loads(match[1], strict=False)) if match else line


def log_lines(text: str) -> Iterator[Line]:
    # A progress bar's carriage returns do not count as lines, just as in an editor.
    for number, line in enumerate(text.split("\n" if "\n" in text else "\r"), 1):
        for piece in _unwrapped(line).split("\r"):
            if piece:
                piece = _NOISE.sub("", piece[:_LONGEST_LINE]).replace("#011", "\t").rstrip()
                speaker = _SPEAKER.search(piece, 0, 120)
                yield Line(number, speaker[speaker.lastindex or 0] if speaker else "", piece)
