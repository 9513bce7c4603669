"""Small pieces of the sentences that findings and reports are made of."""

from __future__ import annotations

import decimal
from collections import Counter
from typing import Iterable, Optional, Sequence

from tftrt_board.model.graph import Dims, TensorSpec
from tftrt_board.model.lines import one_line

_LONGEST_NAME = 90


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Whole percent, never rounded up to 100% or down to 0%. The tab's `percent` must agree."""
    if 0.005 < share < 0.995:
        share = round(share, 9)  # the order of a sum must not decide which way a half goes
    if 0 < share < 0.01:
        return "<1%"
    if 0.99 < share < 1:
        return ">99%"
    return f"{share:.0%}"


def listing(names: Sequence[str], most: int = 3) -> str:
    """As in: a, b, c and 4 more."""
    shown = [shortened(name) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return joined(shown)


def joined(phrases: Sequence[str]) -> str:
    """As in: a, b and c."""
    return " and ".join(filter(None, (", ".join(phrases[:-1]), *phrases[-1:])))


def tally(op_types: Iterable[str]) -> str:
    """As in: Einsum (72), Shape (48) and 3 more."""
    return listing([f"{op_type} ({count:,})" for op_type, count in Counter(op_types).most_common()], most=4)


def shape_list(shapes: Iterable[Optional[Dims]], unknown: str) -> str:
    """As in: [8,3], [8,?]. `unknown` stands for a shape whose rank is not known."""
    return ", ".join(str(TensorSpec(None, shape)) or unknown for shape in shapes)


def shortened(name: str) -> str:
    """The name without control characters, and with its middle cut out if it is long."""
    name = "".join(character if character.isprintable() else " " for character in one_line(name))
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[-half:]}"


def numbered(name: str, taken: Counter[str]) -> str:
    """The name or, if that is taken, "name (2)" and so on. The result is then taken too."""
    unique = name
    while unique in taken:
        taken[name] += 1
        unique = f"{name} ({taken[name]})"
    taken[unique] = 1
    return unique


def shared_length(first: Sequence[object], second: Sequence[object]) -> int:
    """The length of the prefix that two names, or two lists of scopes, have in common."""
    return next(
        (index for index, (a, b) in enumerate(zip(first, second)) if a != b), min(len(first), len(second))
    )


def duration(us: float) -> str:
    """A time with three digits, in µs, ms or s. The tab's `duration` must agree."""
    value, unit = us, "µs"
    for larger_unit in ("ms", "s"):
        if value >= 999.5:
            value, unit = value / 1000, larger_unit
    decimals = 0 if value >= 100 or not value else 1 if value >= 10 else 2
    # Halves go up, as in the tab.
    with decimal.localcontext(decimal.Context(rounding=decimal.ROUND_HALF_UP)):
        return f"{decimal.Decimal(value):.{decimals}f} {unit}"


def duration_of_ms(ms: float) -> str:
    return duration(1000 * ms)
