"""Writes a document to the terminal."""

from __future__ import annotations

import textwrap
from typing import Iterable, Iterator

from tftrt_board.cli.common import printable, text_table
from tftrt_board.views.document import Block, Grid, Heading, Verbatim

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
        else:
            yield textwrap.fill(
                block,
                _WIDTH,
                initial_indent=indent,
                subsequent_indent=indent,
                break_long_words=False,
                break_on_hyphens=False,
            )
