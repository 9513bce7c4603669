"""Each rule replaces one kind of op that TF-TRT refuses. docs/development.md says how to add one."""

from . import arithmetic, convolution, indexing, logic, normalization, padding, resizing, slicing
from .table import REWRITES, Replacement, Rewrite, matching_rule

__all__ = [
    *("REWRITES", "Replacement", "Rewrite", "matching_rule"),
    *("arithmetic", "convolution", "indexing", "logic", "normalization", "padding", "resizing", "slicing"),
]
