"""A what-if beside the real conversion, and the changes that are worth trying."""

from __future__ import annotations

from typing import List, Optional, TypedDict

from tftrt_board.advice.analysis import Analysis
from tftrt_board.advice.reason_wording import reason_wording
from tftrt_board.converter.settings import known_settings
from tftrt_board.converter.what_if import rank_blockers
from tftrt_board.model.settings import Change
from tftrt_board.views.shared import CountsJson, counts_json

_MOST_BLOCKERS = 12


class WhatIfSettingsJson(TypedDict):
    """What the form starts from. A setting is null where the files do not tell it."""

    use_dynamic_shape: Optional[bool]
    minimum_segment_size: Optional[int]
    max_engines: Optional[int]


class BlockerJson(TypedDict):
    op: str
    code: str
    reason: str
    refused_ops: int
    gained_ops: int
    engine_count: int


class BlockersJson(TypedDict):
    settings: WhatIfSettingsJson
    counts: CountsJson
    blockers: List[BlockerJson]


def blockers_view(analysis: Analysis) -> BlockersJson:
    """The real run's settings, and the op types whose support would gain the most."""
    run, settings, reasons = analysis.run, known_settings(analysis.run), analysis.reasons
    blockers = rank_blockers(analysis.predict(Change()), analysis.graph, _MOST_BLOCKERS) if reasons else []
    return {
        "settings": {
            "use_dynamic_shape": settings.use_dynamic_shape,
            "minimum_segment_size": settings.minimum_segment_size,
            "max_engines": settings.max_engines,
        },
        "counts": counts_json(analysis.counts),
        "blockers": [
            {
                "op": each.op_type,
                "code": each.code,
                "reason": reason_wording(each.code, run).title,
                "refused_ops": each.refused_ops,
                "gained_ops": each.gained_ops,
                "engine_count": each.engine_count,
            }
            for each in blockers
        ],
    }
