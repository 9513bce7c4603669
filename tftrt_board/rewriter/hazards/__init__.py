"""Uses of ops that TF-TRT accepts, and then cannot build or builds wrongly.

docs/reference/hazards.md lists them, and docs/development.md says how to add one.
"""

# Importing a module enters its hazards in the table.
from . import arithmetic, convolution, layout, limits, resizing, selection, shapes, slicing  # noqa: F401
from .table import CRASHES, FAILS, HAZARDS, WRONG, Hazard, Risk, hazards_of, risks_at

__all__ = ["CRASHES", "FAILS", "HAZARDS", "WRONG", "Hazard", "Risk", "hazards_of", "risks_at"]
