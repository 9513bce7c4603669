"""Each rule replaces one kind of op that TF-TRT refuses. docs/development.md says how to add one."""

# Importing a module enters its rules in the table. Of those for one op, the first that holds is used.
from . import arithmetic, convolution, indexing, logic, normalization, padding, resizing, slicing, space  # noqa: F401
from .table import REWRITES, Match, Rewrite, matching_rules

__all__ = ["REWRITES", "Match", "Rewrite", "matching_rules"]
