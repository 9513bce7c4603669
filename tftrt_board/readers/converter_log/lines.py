"""A saved log as clean, numbered lines."""

from __future__ import annotations

import html
import json
import re
from typing import Iterator, List, NamedTuple, Sequence

from tftrt_board.model.errors import InputError
from tftrt_board.model.limits import MAX_LOG_LINES
from tftrt_board.readers.converter_log.own_output import OUR_NAME, without_own_output
from tftrt_board.readers.text import Piece

# Terminal colours, a progress bar's backspaces, and how SageMaker and syslog spell control characters.
_NOISE = re.compile(r"(?:\x1b|#033)\[[0-9;?]*[A-Za-z]|#01[05]|[\x00\x08\ufeff\ufffd]+")
# MPI's rank or Docker Compose's service: several processes can share one file.
_SPEAKER = re.compile(r"(\[\d+,[\w:-]+\])<std(?:out|err)>|^([\w.-]+)(?: +\| | exited with code )")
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
_ERASING = "\b" * 16  # Keras goes back over its bar with backspaces
# Keras's and tqdm's. A message that follows one on its line does not fit these.
_PROGRESS_BAR = re.compile(
    r" *\d+/\d+ +(?:\[[=>.]+\] -|━+) (?:ETA: )?[\d:]+s?(?: \d+[mu]?s/\w+)?(?: - [\w/]+: [-+.\deinfa]+)* *"
    r"|[^|]{0,60}%\|[^|]*\| *\S+ \[[^\[\]]*\] *"
)
LONGEST_LINE = 10_000
_LONGEST_JSON_LINE = 100_000  # Docker's hold up to 16 KB, and it takes six characters to spell a backspace
BULLET = r"[-*•]"  # TensorFlow prints the first, and a forum makes a list of such lines


class Line(NamedTuple):
    number: int
    speaker: str
    text: str
    had_our_prefix: bool


def log_lines(pieces: Sequence[Piece]) -> Iterator[Line]:
    """Blank lines, progress bars and our own output are left out."""
    if sum(piece.text.count("\n") for piece in pieces) > MAX_LOG_LINES:
        raise _too_many_lines()
    count = 0
    for number, line in without_own_output(pieces):
        is_prefixed = line.startswith(OUR_NAME)
        for drawn in _redrawn(_out_of_json(line[len(OUR_NAME) :] if is_prefixed else line)):
            found = _SPEAKER.search(drawn, 0, 120) if "<std" in drawn else _SPEAKER.match(drawn, 0, 120)
            speaker = found[found.lastindex or 0] if found else ""
            for message in _messages(drawn):
                if message := message[:LONGEST_LINE].rstrip():
                    count += 1
                    if count > MAX_LOG_LINES:
                        raise _too_many_lines()
                    yield Line(number, speaker, message, is_prefixed)


def _too_many_lines() -> InputError:
    return InputError(f"the log is over the limit of {MAX_LOG_LINES:,} lines; keep only the part with TF-TRT")


def _redrawn(line: str) -> Iterator[str]:
    """Each text that a terminal showed on the line, unless it is only a progress bar."""
    for text in filter(None, line.replace("\n", "\r").replace(_ERASING, "\r").split("\r")):
        text = _cleaned(text)
        may_be_a_bar = "%|" in text or "] -" in text or "━" in text  # far cheaper to ask
        if not (may_be_a_bar and _PROGRESS_BAR.fullmatch(text)):
            yield text


def _out_of_json(line: str) -> str:
    match = _JSON_LINE.match(line, 0, _LONGEST_JSON_LINE)
    return str(json.loads(match[1], strict=False)) if match else line


def _cleaned(text: str) -> str:
    if "#0" in text or not (text.isascii() and text.isprintable()):
        text = _NOISE.sub("", text).replace("#011", "\t").replace("\N{NO-BREAK SPACE}", " ")
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return _MARKUP.sub("", text) if "\\" in text or text.startswith(">") else text


def _messages(text: str) -> List[str]:
    has_several = text.count(" tensorflow/") > 1 or len(text) > LONGEST_LINE
    return _NEXT_MESSAGE.split(text) if has_several else [text]
