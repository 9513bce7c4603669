"""A document as Markdown, for a bug thread. Names and log lines stay text."""

from __future__ import annotations

import re
from typing import Iterable, Sequence

from tftrt_board.model.lines import one_line
from tftrt_board.views.reports.blocks import Block, Grid, Heading, Numbered, Verbatim

# What starts markup, a link, a mention or an issue reference. An underscore inside a word is harmless.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=]")
_CODE = re.compile(r"(?<![^ (])(`[^` ][^`]*`)(?![^ .,:;)])")
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)] )")


def _as_text(text: str) -> str:
    # GitHub looks for mentions after it has unescaped, so only a zero-width space stops one.
    return _MARKUP.sub(r"\\\g<0>", text).replace("@", "@\u200b")


def _flat(text: object) -> str:
    return one_line(" ".join(str(text).split()))


def _escaped(text: object) -> str:
    return _LIST_NUMBER.sub(r"\1\\", _as_text(_flat(text)))


def _prose(text: str) -> str:
    """Keeps inline code, in which Markdown reads no markup."""
    parts = _CODE.split(_flat(text))
    joined = "".join(part if index % 2 else _as_text(part) for index, part in enumerate(parts))
    return _LIST_NUMBER.sub(r"\1\\", joined)


def _row(cells: Sequence[object]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |"


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"{'#' * (block.level + 1)} {_escaped(block.text)}"
    if isinstance(block, Verbatim):
        text = "\n".join(map(one_line, block.lines))
        fence = "```" + max(re.findall(r"`+", text), key=len, default="")
        return f"{fence}\n{text}\n{fence}"
    if isinstance(block, Grid):
        return "\n".join((_row(block.header), "|" + " --- |" * len(block.header), *map(_row, block.rows)))
    if isinstance(block, Numbered):
        return "\n".join(f"{number}. {_prose(item)}" for number, item in enumerate(block.items, 1))
    return _prose(block)


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"
