"""What an export of TensorRT's layers says: of the engine, of its source ops, and against another."""

from tftrt_board.measured.engine_layers.attach import match_engine
from tftrt_board.measured.engine_layers.graph import layer_specs, layers_graph
from tftrt_board.measured.engine_layers.join import merge_exports
from tftrt_board.measured.engine_layers.trtexec import how_to_export

__all__ = ["how_to_export", "layer_specs", "layers_graph", "match_engine", "merge_exports"]
