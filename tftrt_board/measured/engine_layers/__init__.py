"""A built engine's layers: their traits, the TensorFlow ops in them, and their match in another engine."""

from tftrt_board.measured.engine_layers.attach import match_engine
from tftrt_board.measured.engine_layers.graph import layer_specs, layers_graph
from tftrt_board.measured.engine_layers.join import merge_exports
from tftrt_board.measured.engine_layers.trtexec import how_to_export

__all__ = ["how_to_export", "layer_specs", "layers_graph", "match_engine", "merge_exports"]
