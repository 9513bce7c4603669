"""The layers' names in a serialized TensorRT engine, whose format NVIDIA does not document.

Each layout was worked out from real engines. An engine gives all of its layers or, on any doubt, none.
"""

from __future__ import annotations

from typing import BinaryIO, List

from tftrt_board.model.engine_layers import EngineExport, Layer, SerializedOrigin
from tftrt_board.model.errors import InputError
from tftrt_board.readers import wire
from tftrt_board.readers.serialized_engines import flat_buffer, header, self_named, tagged
from tftrt_board.readers.wire import Span

_COPY_SUFFIX = " copy"  # TensorRT names these after a tensor, which it copies into a concatenation


def read_layers(stream: BinaryIO, engine: Span, path: str, origin: SerializedOrigin) -> EngineExport:
    """The export has no layers if they cannot be told for sure."""
    try:
        names = _layer_names(stream, engine)
    except InputError:
        names = []
    layers = [Layer(name) for name in names if not name.endswith(_COPY_SUFFIX)]
    return EngineExport(path, layers, serialized=origin._replace(unlisted_copies=len(names) - len(layers)))


def _layer_names(stream: BinaryIO, engine: Span) -> List[str]:
    head = wire.read(stream, Span(engine.start, engine.start + min(engine.size, header.HEADER_BYTES)))
    if not header.may_be_whole(head, engine.size):
        return []
    if header.is_flat_buffer(head):
        return flat_buffer.layer_names(stream, engine)
    if names := tagged.layer_names(stream, engine):
        header.verify(stream, engine)
        return names
    return self_named.layer_names(stream, engine)
