"""Values as Python source. Names come from other people's files, and must stay text."""

from __future__ import annotations

import re
from typing import Any, Mapping, Sequence

_PLAIN_TEXT = re.compile(r"[\w ,./:+-]*", re.ASCII)
_WIDTH = 100


class Code(str):
    """Python source of our own, which `literal` writes as it is, with no quotes."""


def literal(value: Any) -> str:
    if isinstance(value, Code):
        return value
    if isinstance(value, str):
        return f'"{value}"' if _PLAIN_TEXT.fullmatch(value) else ascii(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(literal, value)) + "]"
    return repr(value)


def assignment(name: str, value: Any) -> str:
    """Source that assigns a list or a dictionary, with one item a line if it would not fit on one."""
    line = f"{name} = {literal(value)}"
    if len(line) <= _WIDTH:
        return line
    if isinstance(value, Mapping):
        items = [f"{literal(key)}: {literal(item)}" for key, item in value.items()]
        return bracketed(f"{name} = {{", items, "}")
    return bracketed(f"{name} = [", list(map(literal, value)), "]")


def call(function: str, keywords: Mapping[str, Any]) -> str:
    return bracketed(f"{function}(", [f"{name}={literal(value)}" for name, value in keywords.items()], ")")


def bracketed(opening: str, items: Sequence[str], closing: str) -> str:
    lines = (line for item in items for line in f"{item},".split("\n"))
    return "\n".join((opening, *(f"    {line}" for line in lines), closing))
