"""The layers of a built TensorRT engine, as TensorRT exports them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, List, Mapping, NamedTuple, Optional, Tuple

from tftrt_board.model.graph import Dims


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


@dataclass
class EngineExport:
    """Layer information, a profile of the layers, or the two joined."""

    path: str
    layers: List[Layer]  # in the order in which they run; names may repeat
    bindings: List[str] = field(default_factory=list)
    from_console: bool = False  # printed text, and not JSON
    times_only: bool = False  # a profile that no layer information has joined
    times_path: Optional[str] = None  # the file that gave the times
    iterations: Optional[int] = None

    @property
    def is_detailed(self) -> bool:
        return any(layer.type is not None for layer in self.layers)

    @property
    def total_ms(self) -> Optional[float]:
        """The sum of the layers' averages."""
        if self.times_path is None:
            return None
        return sum(layer.average_ms or 0.0 for layer in self.layers)
