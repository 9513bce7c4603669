"""The settings that a real converter used: its keywords, and those that it takes from the environment."""

from __future__ import annotations

import contextlib
from typing import Any, Mapping

from tftrt_board.model.release import LAST_TENSORFLOW, Release
from tftrt_board.model.settings import NO_CAP, SETTINGS, Settings


def used_settings(keywords: Mapping[str, Any], tensorflow: Release, environ: Mapping[str, str]) -> Settings:
    release = min(tensorflow, LAST_TENSORFLOW)  # a vendor's later build keeps the last one's variables

    def variable(name: str) -> str:
        return environ.get(SETTINGS[name].variable_in(release) or "", "")

    cap = SETTINGS["max_engines"].default_in(release)
    with contextlib.suppress(ValueError):
        cap = max(int(variable("max_engines")), NO_CAP)
    denied = tuple(filter(None, variable("op_denylist").split(",")))
    return Settings.from_json(keywords).overridden_by(Settings(max_engines=cap, op_denylist=denied or None))
