"""Leaves out what tftrt-board itself printed or saved, which quotes logs without being one.

One file can hold both, as a CI job's output or a forum post does. Our part starts at words that only we
write, and ends at a line that only TensorFlow or Python writes.
"""

from __future__ import annotations

import re
from typing import Iterable, Iterator, Tuple

_OUR_WORDS = (
    # A run's headline, in a report, a DOT file or a picture.
    " of ops run in TensorRT",
    "share unknown: the file does not hold",
    " with no model beside it",
    "The conversion failed \N{MIDDLE DOT}",
    "A TensorRT engine of ",
    # The heading of a finding or a reason, and the tables of `compare` and `fix`.
    "; evidence: ",
    "#### error: ",
    "#### warning: ",
    "Coverage  Switches",
    "Engines  Ops in TensorRT",
    "tftrt-board: ",
    # A gate's line, which quotes the error.
    ": the conversion failed: ",
    # JSON.
    '"notices": [',
    '"notices":[',
    '"engine_count":',
    '"to_tensorrt":',
    # The plan's script, the HTML export and a picture.
    " with TF-TRT, saves it",
    'id="tftrt-report"',
    'data-placement="',
)
# A search by letters alone would find a Markdown heading in any "error:".
OUR_CUES = tuple(words for words in _OUR_WORDS if not words.startswith("#"))
_TABLE_HEADER = re.compile(r'\ufeff?"[A-Z][^"|]*"(?:,"[^"|]*")+\r?$')
_NOT_OURS = re.compile(
    r"\d\d:\d\d:\d\d\.\d+: [IWEF]\b|[IWEF]\d{4} \d\d:\d\d:|\b[IWEF] (?:tensorflow|external)/"
    r"|(?:INFO|WARNING|ERROR):(?:tensorflow|absl):|Traceback \(most recent call last\)"
    r"|^\W*(?:TensorRT unsupported/|TRTEngineOP Name|num_nodes\()"
)
# What comes before a line of a log where we quote one: its place, or a key in JSON.
_QUOTES = re.compile(r'\S:\d+: |"(?:text|converter_message|error)": ?"')
_LONGEST_LEAD = 1000

_NumberedLine = Tuple[int, str]


def may_hold_own_output(text: str) -> bool:
    return any(words in text for words in _OUR_WORDS) or bool(_TABLE_HEADER.match(text.partition("\n")[0]))


def without_own_output(lines: Iterable[_NumberedLine]) -> Iterator[_NumberedLine]:
    last_of_ours = None
    for number, line in lines:
        if any(words in line for words in _OUR_WORDS) or (number == 1 and _TABLE_HEADER.match(line)):
            last_of_ours = number
        elif last_of_ours is None or (number > last_of_ours and _is_not_ours(line)):
            last_of_ours = None
            yield number, line


def _is_not_ours(line: str) -> bool:
    found = _NOT_OURS.search(line)
    return found is not None and not _QUOTES.search(line[: found.start()][:_LONGEST_LEAD])
