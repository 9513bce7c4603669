"""The settings that `convert` was given: their values, their combinations and the names of their runs."""

from __future__ import annotations

import itertools
from dataclasses import replace
from typing import Any, Dict, List, Sequence

from tftrt_board.model.errors import InputError
from tftrt_board.model.settings import SETTINGS, Settings

MAX_COMBINATIONS = 1000
SWEEPABLE = {name: setting for name, setting in SETTINGS.items() if setting.flag}


def parse_value(name: str, text: str) -> Any:
    try:
        return SETTINGS[name].values.parse(text.strip())
    except ValueError as expected:
        raise InputError(f"{name} must be {expected}, not {text!r}") from None


def combinations(fixed: Settings, sweeps: Sequence[str]) -> List[Settings]:
    """Each combination of the swept values, over the fixed ones. A sweep reads NAME=VALUE,VALUE."""
    axes: Dict[str, List[Any]] = {}
    for sweep in sweeps:
        name, equals, values = sweep.partition("=")
        name = name.strip().replace("-", "_")
        if not equals or name not in SWEEPABLE:
            raise InputError(f"--sweep {sweep}: give NAME=VALUE,VALUE with one of {', '.join(SWEEPABLE)}")
        axes.setdefault(name, []).extend(parse_value(name, text) for text in values.split(","))
    product = list(itertools.islice(itertools.product(*axes.values()), MAX_COMBINATIONS + 1))
    if len(product) > MAX_COMBINATIONS:
        raise InputError(f"the sweep has more than {MAX_COMBINATIONS} combinations")
    combined = [replace(fixed, **dict(zip(axes, values))) for values in product]
    if combined[0].dynamic_shape_profile_strategy and not any(each.use_dynamic_shape for each in combined):
        raise InputError("a profile strategy has no effect without --dynamic-shape")
    return list(dict.fromkeys(map(_without_idle_strategy, combined)))


def label(settings: Settings) -> str:
    parts = [SETTINGS[name].values.label(value) for name, value in settings.given().items()]
    return "-".join(parts) or "default"


def _without_idle_strategy(settings: Settings) -> Settings:
    return settings if settings.use_dynamic_shape else replace(settings, dynamic_shape_profile_strategy=None)
