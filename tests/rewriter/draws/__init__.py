"""For each rule, a function of the same name that draws a use of the op which the rule replaces."""

from . import arithmetic, convolution, indexing, logic, normalization, padding, resizing, slicing, space  # noqa: F401
from .draw import DRAWS, Draw, Input, Open
from .repairs import REPAIRS

__all__ = ["DRAWS", "REPAIRS", "Draw", "Input", "Open"]
