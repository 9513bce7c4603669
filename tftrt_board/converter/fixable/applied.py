"""What `fix` did to the model of a run that it recorded."""

from __future__ import annotations

from typing import Dict

from tftrt_board.model.memo import memoized
from tftrt_board.model.names import portable_name
from tftrt_board.model.run import Run
from tftrt_board.rewriter.rules import REWRITES


@memoized
def rules_by_op(run: Run) -> Dict[str, str]:
    """The rule that made each op, by `Op.id`."""
    fix = run.recording.fix
    if not (fix and run.graph):
        return {}
    made = {name: rewrite.rule for rewrite in fix.rewrites for name in rewrite.ops}
    ops = (op for op in run.graph.ops.values() if not op.is_plumbing)
    return {op.id: rule for op in ops if (rule := made.get(portable_name(op.name)))}


def rule_sentence(rule: str) -> str:
    """The sentence that tells the user what a rule does. Empty if this release lacks the rule."""
    return REWRITES[rule].sentence if rule in REWRITES else ""
