"""Leaves out what tftrt-board itself printed or saved, which quotes logs without being one.

A report quotes a log only after a label of our own, and an error only after our name. So our part of a file
starts at one of those, and ends at the next line that only TensorFlow or Python writes. Output that quotes
nothing, such as a script or a picture, needs no label.
"""

from __future__ import annotations

import re
from typing import Iterable, Iterator, Sequence, Tuple

from tftrt_board.readers.text import Piece

OUR_NAME = "tftrt-board: "
LABELS = (
    "; evidence: ",  # of a finding or a reason, in text and Markdown
    '"notices":',  # at the top of a report in JSON
    '"engine_count":',  # and of the other commands' JSON
    "Ops in TensorRT",  # of the table above `fix`'s notes
    ": the conversion failed: ",  # of the converter's error, from a gate or `convert`
)
_LABELS_WITHOUT_SPACES = [label.replace(" ", "") for label in LABELS]
_CSV_HEADER = re.compile(r'\ufeff?"[A-Z][^"|]*"(?:,"[^"|]*")+\r?$')
_NOT_OURS = re.compile(
    r"\d\d:\d\d:\d\d\.\d+: [IWEF]\b|[IWEF]\d{4} \d\d:\d\d:|\b[IWEF] (?:tensorflow|external)/"
    r"|(?:INFO|WARNING|ERROR):(?:tensorflow|absl):|Traceback \(most recent call last\)"
    r"|^\W*(?:TensorRT unsupported/|TRTEngineOP Name|num_nodes\()"
)
# What comes before a line of a log where we quote one: its place, or a key in JSON.
_QUOTES = re.compile(r'\S:\d+: |"(?:text|converter_message|error)": ?"')
_LONGEST_LEAD = 1000
# Our name starts only one line of an error. Before two lines in a row, or before TensorFlow's time stamp, it
# was put there by whatever ran the job.
_NAME_BEFORE_A_LOG = re.compile(rf"(?m)^{OUR_NAME}(?:.*\n{OUR_NAME}|\d{{4}}-\d\d-\d\d |[IWEF]\d{{4}} )")

_NumberedLine = Tuple[int, str]


def without_own_output(pieces: Sequence[Piece]) -> Iterator[_NumberedLine]:
    # A progress bar's carriage returns do not count as lines, just as in an editor.
    lines = (each for piece in pieces for each in enumerate(piece.text.split("\n"), piece.first_line))
    text = "\n".join(piece.text for piece in pieces)
    if not _may_hold_own_output(text):  # most logs do not, and a check of each line would slow them
        return lines
    name_marks_errors = not any(_NAME_BEFORE_A_LOG.search(piece.text) for piece in pieces)
    return _lines_of_others(lines, name_marks_errors)


def _may_hold_own_output(text: str) -> bool:
    if OUR_NAME in text or _CSV_HEADER.match(text.partition("\n")[0]):
        return True
    unwrapped = text.encode(errors="replace").translate(None, b" >\r\n")
    return any(label.encode() in unwrapped for label in _LABELS_WITHOUT_SPACES)


def _lines_of_others(lines: Iterable[_NumberedLine], name_marks_errors: bool) -> Iterator[_NumberedLine]:
    is_ours, previous = False, ""
    for number, line in lines:
        is_error = name_marks_errors and line.startswith(OUR_NAME)
        squeezed = line.replace(" ", "").strip(">\r")
        if is_error or _ends_a_label(previous, squeezed) or (number == 1 and _CSV_HEADER.match(line)):
            is_ours = True
        elif not is_ours or _is_not_ours(line):
            is_ours = False
            yield number, line
        previous = squeezed


def _ends_a_label(previous: str, line: str) -> bool:
    """A wrap may have left the label's start on the previous line."""
    return any(label in previous[1 - len(label) :] + line for label in _LABELS_WITHOUT_SPACES)


def _is_not_ours(line: str) -> bool:
    found = _NOT_OURS.search(line)
    return found is not None and not _QUOTES.search(line[: found.start()][:_LONGEST_LEAD])
