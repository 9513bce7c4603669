"""The layers of a built TensorRT engine, from TensorRT's export or from the serialized engine."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Callable, List, Mapping, NamedTuple, Optional, Tuple

from tftrt_board.model.graph import Dims
from tftrt_board.model.memo import memoized_property


class LayerTensor(NamedTuple):
    name: str
    shape: Optional[Dims]
    format: str  # TensorRT's words for the layout and the type: "Row major linear FP32"


class Layer(NamedTuple):
    """A names-only export and a profile give no type, tensors, tactic or attributes."""

    name: str
    type: Optional[str] = None
    inputs: Tuple[LayerTensor, ...] = ()
    outputs: Tuple[LayerTensor, ...] = ()
    tactic: Optional[str] = None
    metadata: str = ""  # newer versions list the source nodes here
    attrs: Mapping[str, Any] = {}
    average_ms: Optional[float] = None


class SerializedOrigin(NamedTuple):
    """Marks layers that were read from a serialized engine, whose format is undocumented."""

    engine: str = ""  # as the model's file names it; empty for an engine in a file of its own
    input_shapes: Tuple[Optional[Dims], ...] = ()  # the shapes it was built for, if an asset states them
    unlisted_copies: int = 0  # steps that only copy a tensor, and are named after it


@dataclass
class EngineExport:
    """Layer information, a profile of the layers, the two joined, or the names in a serialized engine."""

    path: str
    layers: List[Layer]  # in the order in which they run; names may repeat
    bindings: List[str] = field(default_factory=list)
    from_console: bool = False  # printed text, and not JSON
    times_only: bool = False  # a profile that no layer information has joined
    times_path: Optional[str] = None  # the file that gave the times
    iterations: Optional[int] = None
    serialized: Optional[SerializedOrigin] = None

    @property
    def is_detailed(self) -> bool:
        return any(layer.type is not None for layer in self.layers)

    @property
    def total_ms(self) -> Optional[float]:
        """The sum of the layers' averages."""
        if self.times_path is None:
            return None
        return sum(layer.average_ms or 0.0 for layer in self.layers)


class SerializedEngines:
    """Serialized engines can have gigabytes, so they are read only when their layers are asked for."""

    def __init__(self, read: Callable[[], List[EngineExport]]) -> None:
        self._read = read

    @memoized_property
    def exports(self) -> List[EngineExport]:
        """An export for each engine whose layers could be read."""
        return [export for export in self._read() if export.layers]
