"""The layers of a built TensorRT engine, as TensorRT exports them."""

from dataclasses import dataclass


@dataclass
class EngineExport:
    path: str
