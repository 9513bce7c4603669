"""Writes a document to the terminal."""

from __future__ import annotations

import textwrap
from typing import Iterable, Iterator

from tftrt_board.cli.common import printable, text_table
from tftrt_board.views.blocks import Block, Grid, Heading, Numbered, Verbatim

_WIDTH = 110


def print_document(blocks: Iterable[Block]) -> None:
    print(printable("\n".join(_lines(blocks)).strip("\n")))


def _lines(blocks: Iterable[Block]) -> Iterator[str]:
    indent = ""
    for block in blocks:
        if isinstance(block, Heading):
            yield ""
            yield "  " * (block.level - 1) + block.text
            indent = "  " * block.level
        elif isinstance(block, Verbatim):
            yield textwrap.indent(block.text, indent + "  ")
        elif isinstance(block, Grid):
            yield from (indent + line for line in text_table(block.header, block.rows))
        elif isinstance(block, Numbered):
            for number, item in enumerate(block.items, 1):
                yield _wrapped(item, f"{indent}{number}. ")
        else:
            yield _wrapped(block, indent)


def _wrapped(text: str, opening: str) -> str:
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=opening,
        subsequent_indent=" " * len(opening),
        break_long_words=False,
        break_on_hyphens=False,
    )
