"""The kinds of value that a setting can take: how one is typed, stored and written in a run's name."""

from __future__ import annotations

import re
from typing import Any, Callable, NamedTuple, Tuple


class Values(NamedTuple):
    stored_as: type  # in JSON
    parse: Callable[[str], Any]  # raises ValueError with what was expected
    label: Callable[[Any], str]


def one_of(*choices: str) -> Values:
    def parse(text: str) -> str:
        for choice in choices:
            if choice.lower() == text.lower():
                return choice
        raise ValueError(f"one of {', '.join(choices)}")

    return Values(str, parse, str.lower)


def whole_number(minimum: int, label: Callable[[int], str]) -> Values:
    def parse(text: str) -> int:
        if not re.fullmatch(r"[0-9]{1,18}", text) or int(text) < minimum:
            raise ValueError(f"a whole number, {minimum} or more")
        return int(text)

    return Values(int, parse, label)


def switch(label_if_on: str, label_if_off: str) -> Values:
    def parse(text: str) -> bool:
        if text.lower() not in ("true", "false", "1", "0"):
            raise ValueError("true or false")
        return text.lower() in ("true", "1")

    return Values(bool, parse, lambda is_on: label_if_on if is_on else label_if_off)


def op_types(label_prefix: str) -> Values:
    def parse(text: str) -> Tuple[str, ...]:
        # A sweep's values are split at commas, so there a plus joins the types of one value.
        if not re.fullmatch(r"[\w,+ ]*", text):
            raise ValueError("op types such as Pad,Mul")
        return tuple(re.findall(r"\w+", text))

    return Values(list, parse, lambda types: label_prefix + ("+".join(types) or "none"))


TEXT = Values(str, str, str)
