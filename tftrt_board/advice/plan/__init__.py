"""One plan for a run: the settings that are predicted to do best together, and the steps to them."""

from tftrt_board.advice.plan.planner import Placement, Plan, Planner

__all__ = ["Placement", "Plan", "Planner"]
