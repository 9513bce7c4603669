"""What `fix` did to the model of a run, and which ops each rewrite made."""

from __future__ import annotations

from itertools import cycle
from typing import List, Optional, TypedDict

from tftrt_board.advice.analysis import Analysis
from tftrt_board.converter.fixable.applied import rule_sentence, rules_by_op
from tftrt_board.views.panels.overlays import CategoryJson, OverlayJson

_PALETTE = (0, 1, 6, 4, 7, 8, 3, 2, 5)  # those that resemble the native ops' amber come last
_AS_IT_WAS = "as it was"


class RewriteJson(TypedDict):
    rule: str
    sentence: str
    count: int
    ops: List[str]  # `Op.id`s


class RewritesJson(TypedDict):
    rewrites: List[RewriteJson]


def made_by(analysis: Analysis, op_id: str) -> Optional[str]:
    rule = rules_by_op(analysis.run).get(op_id)
    return rule and f"fix, by the rule {rule}"


def rewrites_view(analysis: Analysis) -> RewritesJson:
    fix, rules = analysis.run.recording.fix, rules_by_op(analysis.run)
    return {
        "rewrites": [
            {
                "rule": each.rule,
                "sentence": rule_sentence(each.rule),
                "count": each.count_of_sites,
                "ops": [op_id for op_id, rule in rules.items() if rule == each.rule],
            }
            for each in (fix.rewrites if fix else ())
        ]
    }


def rewrite_overlay(analysis: Analysis) -> OverlayJson:
    with_ops = [each for each in rewrites_view(analysis)["rewrites"] if each["ops"]]
    colors = (f"var(--palette-{number})" for number in cycle(_PALETTE))
    computing = (op.id for op in analysis.graph.ops.values() if not op.is_plumbing) if with_ops else ()
    categories: List[CategoryJson] = [
        {"key": each["rule"], "label": f"{each['rule']} ({len(each['ops']):,})", "color": color}
        for each, color in zip(with_ops, colors)
    ]
    return {
        "categories": [*categories, {"key": _AS_IT_WAS, "label": "As it was", "color": "var(--neutral)"}],
        "ops": {**dict.fromkeys(computing, _AS_IT_WAS), **rules_by_op(analysis.run)},
    }
