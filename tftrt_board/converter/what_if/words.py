"""A what-if in words, so that every prediction can say which change it shows."""

from __future__ import annotations

from typing import Any, Callable, Dict

from tftrt_board.model.settings import NO_CAP, Change
from tftrt_board.model.wording import joined, listing, plural

_PHRASES: Dict[str, Callable[[Any], str]] = {
    "use_dynamic_shape": lambda is_on: "dynamic shapes" if is_on else "implicit batch mode",
    "minimum_segment_size": "a minimum segment size of {}".format,
    "max_engines": lambda cap: "no cap" if cap == NO_CAP else f"a cap of {plural(cap, 'engine')}",
}


def change_words(change: Change) -> str:
    """A change as a phrase, such as "dynamic shapes and no cap"."""
    phrases = [
        _PHRASES[name](value) if name in _PHRASES else f"{name}={value}"
        for name, value in change.given().items()
    ]
    if assumed := sorted(change.assume_supported):
        phrases.append(f"{listing(assumed, most=len(assumed))} taken as supported")
    return joined(phrases) or "the same settings"
