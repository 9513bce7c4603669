"""What a saved drawing says of its run, so that it tells the truth by itself."""

from __future__ import annotations

from typing import List

from tftrt_board.analysis.analysis import Analysis
from tftrt_board.analysis.what_if.words import change_words
from tftrt_board.views.summary import verdict


def caption_lines(analysis: Analysis) -> List[str]:
    run = analysis.run
    lines = [run.title, " · ".join(verdict(analysis))]
    if run.predicted:
        lines.append(f"Predicted with {change_words(analysis.change)}, not converted")
    if run.recording.preview:
        lines.append("A preview, converted without a GPU")
    if run.recording.note:
        lines.append(run.recording.note)
    return lines
