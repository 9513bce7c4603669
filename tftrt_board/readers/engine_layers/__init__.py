"""What TensorRT tells of an engine's layers: trtexec's exports and console, and EngineInspector's output."""

from typing import List

from tftrt_board.model.engine_layers import EngineExport
from tftrt_board.readers.engine_layers.console import read_console
from tftrt_board.readers.engine_layers.exported_json import read_json
from tftrt_board.readers.serialized_engines.header import has_engine_header

MARKERS = ('"Layers"', '"averageMs"', "LayerType", "Layer Information:", "Bindings:", "=== Profile (")


def read_engine_exports(text: str, path: str) -> List[EngineExport]:
    """Each layer dump and each profile in a text, not yet joined. Empty if it is about something else."""
    return read_json(text, path) + read_console(text, path)


def is_serialized_engine(head: bytes, name: str = "") -> bool:
    """NVIDIA does not document a serialized engine's first bytes, so a binary file's extension counts too."""
    if b"\0" not in head[:4096]:
        return False
    return has_engine_header(head) or name.lower().endswith((".engine", ".plan", ".trt"))
