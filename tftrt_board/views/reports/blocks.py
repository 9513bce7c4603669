"""The parts of a readable document, which the terminal and Markdown each write in their own way."""

from __future__ import annotations

from typing import List, NamedTuple, Sequence, Union

_MOST_ROWS = 10


class Heading(NamedTuple):
    level: int  # 1 for a run, 2 for its sections, 3 for a finding
    text: str


class Verbatim(NamedTuple):
    lines: List[str]  # a line break within a line comes from a name, and is escaped


class Grid(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


class Numbered(NamedTuple):
    items: Sequence[str]


Block = Union[Heading, Verbatim, Grid, Numbered, str]  # in a paragraph or a step, `code` has backticks


def shortened_grid(header: Sequence[str], rows: Sequence[Sequence[object]]) -> List[Block]:
    if not rows:
        return []
    blocks: List[Block] = [Grid(header, rows[:_MOST_ROWS])]
    if len(rows) > _MOST_ROWS:
        blocks.append(f"…and {len(rows) - _MOST_ROWS:,} more.")
    return blocks
