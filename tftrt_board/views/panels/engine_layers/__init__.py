"""Engines' layers, as JSON for the tab and as text for the command."""

from tftrt_board.views.panels.engine_layers.one_run import (
    LayersJson,
    ReportedLayersJson,
    layer_lines,
    layer_totals,
    layers_view,
)
from tftrt_board.views.panels.engine_layers.two_runs import (
    LayersComparisonJson,
    layers_comparison,
    layers_comparison_lines,
)

__all__ = [
    "LayersComparisonJson",
    "LayersJson",
    "ReportedLayersJson",
    "layer_lines",
    "layer_totals",
    "layers_comparison",
    "layers_comparison_lines",
    "layers_view",
]
