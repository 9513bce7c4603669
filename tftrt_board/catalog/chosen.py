"""What a viewer chooses about a run, and the parts that the run then has."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Hashable, Mapping, NamedTuple, Optional

from tftrt_board.catalog.items import Item
from tftrt_board.catalog.pairing import RunParts
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Dims
from tftrt_board.model.run import Role
from tftrt_board.model.settings import Change

RECORDED = "recorded with the run"


class Options(NamedTuple):
    """What a viewer may choose about a run."""

    signature: Optional[str] = None
    pairings: Mapping[Role, str] = {}  # a source's name; "" for none
    input_shapes: Mapping[str, Dims] = {}  # by input name; "" for the only input
    change: Optional[Change] = None

    @property
    def run_key(self) -> Hashable:
        """Equal for options that give the same real run. A what-if is made from that."""
        return self.signature, frozenset(self.pairings.items()), frozenset(self.input_shapes.items())


def with_chosen_parts(
    parts: RunParts, chosen: Mapping[Role, str], choices: Mapping[Role, Mapping[str, Item]]
) -> RunParts:
    """The viewer's own pairings, in place of those that were worked out."""
    for role, name in chosen.items():
        if name == RECORDED:
            continue
        if name and name not in choices[role]:
            raise InputError(f"there is no {role.noun} named {name!r} in the logdir")
        item: Any = choices[role].get(name)
        if role is Role.ORIGINAL:
            parts = replace(parts, original=item, original_profile=None)
        elif role is Role.LOG:
            parts = replace(parts, logs=[item] if item else [])
        elif role is Role.PROFILE:
            parts = replace(parts, profile=item, original_profile=None)
        else:
            parts = replace(parts, exports=[item] if item else [])
    return parts
