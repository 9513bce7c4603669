"""The layers' names in a TensorRT plan, whose format NVIDIA does not document.

Each layout was worked out from real plans. A plan gives all of its layers or, on any doubt, none.
"""

from __future__ import annotations

from typing import BinaryIO, List

from tftrt_board.model.engine_layers import EngineExport, Layer, PlanOrigin
from tftrt_board.model.errors import InputError
from tftrt_board.readers import wire
from tftrt_board.readers.serialized_engines import flat_buffer, header, self_named, tagged
from tftrt_board.readers.wire import Span

_COPY_SUFFIX = " copy"  # TensorRT names these after a tensor, which it copies into a concatenation


def read_plan(stream: BinaryIO, plan: Span, path: str, origin: PlanOrigin) -> EngineExport:
    """The export has no layers if they cannot be told for sure."""
    try:
        names = _layer_names(stream, plan)
    except InputError:
        names = []
    layers = [Layer(name) for name in names if not name.endswith(_COPY_SUFFIX)]
    return EngineExport(path, layers, plan=origin._replace(unlisted_copies=len(names) - len(layers)))


def _layer_names(stream: BinaryIO, plan: Span) -> List[str]:
    head = wire.read(stream, Span(plan.start, plan.start + min(plan.size, header.HEADER_BYTES)))
    if not header.may_be_whole(head, plan.size):
        return []
    if header.is_flat_buffer(head):
        return flat_buffer.layer_names(stream, plan)
    if names := tagged.layer_names(stream, plan):
        header.verify(stream, plan)
        return names
    return self_named.layer_names(stream, plan)
