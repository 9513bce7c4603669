"""A saved log as clean, numbered lines."""

from __future__ import annotations

import html
import json
import re
from typing import Iterator, List, NamedTuple

from tftrt_board.model.errors import InputError
from tftrt_board.model.limits import MAX_LOG_LINES

# Terminal colours, a progress bar's backspaces, and how SageMaker and syslog spell control characters.
_NOISE = re.compile(r"(?:\x1b|#033)\[[0-9;?]*[A-Za-z]|#01[05]|[\x00\x08\ufeff\ufffd]+")
# MPI's rank or Docker Compose's service: several processes can share one file.
_SPEAKER = re.compile(r"(\[\d+,[\w:-]+\])<std(?:out|err)>|^([\w.-]+) +\| ")
# Docker and Kubernetes keep each line in a JSON object, and a notebook in a JSON list.
_JSON_LINE = re.compile(
    r'(?:\{.{0,400}?"(?:log|message|textPayload)": ?| +(?=".*",?\r?$))'
    r'("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")'
)
# What a forum or an email adds: marks of quotation, Markdown's escapes and HTML's entities. A wrap can
# leave the end of "->" at a line's start, which is no such mark.
_MARKUP = re.compile(r"^(?:>(?! \d+x?$| ?$) ?)+|\\(?=[_*\[\]#-])")
_ENTITY = re.compile(r"&(?:gt|lt|quot|amp|#39|#x27);")
# TensorFlow's C++ prefix. Within a line, it follows a progress bar or a line break that was lost in pasting.
_NEXT_MESSAGE = re.compile(r"(?=\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d+: [IWEF] )")
LONGEST_LINE = 10_000
BULLET = r"[-*•]"  # TensorFlow prints the first, and a forum makes a list of such lines


class Line(NamedTuple):
    number: int
    speaker: str
    text: str


def log_lines(text: str) -> Iterator[Line]:
    """Blank lines are left out."""
    if text.count("\n") + text.count("\r") - text.count("\r\n") > MAX_LOG_LINES:
        raise InputError(
            f"the log is over the limit of {MAX_LOG_LINES:,} lines; keep only the part with TF-TRT"
        )
    # A progress bar's carriage returns do not count as lines, just as in an editor.
    for number, line in enumerate(text.split("\n" if "\n" in text else "\r"), 1):
        for piece in _out_of_json(line).replace("\n", "\r").split("\r"):
            piece = _cleaned(piece)
            speaker = _SPEAKER.search(piece, 0, 120)
            for message in _messages(piece):
                if message := message[:LONGEST_LINE].rstrip():
                    yield Line(number, speaker[speaker.lastindex or 0] if speaker else "", message)


def _out_of_json(line: str) -> str:
    match = _JSON_LINE.match(line, 0, LONGEST_LINE)
    return str(json.loads(match[1], strict=False)) if match else line


def _cleaned(text: str) -> str:
    text = _NOISE.sub("", text).replace("#011", "\t").replace("\N{NO-BREAK SPACE}", " ")
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return _MARKUP.sub("", text) if "\\" in text or text.startswith(">") else text


def _messages(text: str) -> List[str]:
    has_several = text.count(" tensorflow/") > 1 or len(text) > LONGEST_LINE
    return _NEXT_MESSAGE.split(text) if has_several else [text]
