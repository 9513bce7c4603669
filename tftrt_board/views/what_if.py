"""A what-if beside the real conversion, and the changes that are worth trying."""

from __future__ import annotations

from tftrt_board.analysis.analysis import Analysis
from tftrt_board.analysis.reasons import reason_wording
from tftrt_board.analysis.settings import known_settings
from tftrt_board.analysis.what_if import rank_blockers
from tftrt_board.model.run import RunKind
from tftrt_board.model.settings import WHAT_IF_SETTINGS
from tftrt_board.views.json_types import Json

_MOST_BLOCKERS = 12


def blockers_view(analysis: Analysis) -> Json:
    """Of the real run: its settings, and the op types whose support would gain the most."""
    run, settings = analysis.run, known_settings(analysis.run).to_json()
    blockers = (
        rank_blockers(analysis.conversion, analysis.reasons, _MOST_BLOCKERS)
        if analysis.kind is RunKind.MODEL
        else []
    )
    return {
        "settings": {key: settings.get(key) for key in WHAT_IF_SETTINGS},
        "counts": analysis.counts._asdict(),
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
