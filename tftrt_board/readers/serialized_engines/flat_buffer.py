"""Serialized engines of TensorRT 5: a size, then a FlatBuffer whose root table has a vector of layers."""

from __future__ import annotations

import struct
from typing import BinaryIO, List

from tftrt_board.model.errors import InputError
from tftrt_board.readers.serialized_engines.scanning import Names, number_at, read_within
from tftrt_board.readers.wire import Span

# Where the root table has its fields. With other fields, the vector could be one of tensors.
_ROOT_LAYOUT = struct.pack("<10H", 20, 32, 0, 4, 8, 12, 16, 20, 24, 28)
_ROOT_AT, _LAYERS_FIELD_AT = 8, 24
_LAYER_LAYOUT_BYTES, _NAME_FIELD_AT = 20, 4


def layer_names(stream: BinaryIO, engine: Span) -> List[str]:
    def number(at: int, size: int = 4) -> int:
        return number_at(stream, engine, at, size)

    def follow(at: int) -> int:
        return at + number(at)

    def layout_of(table: int) -> int:
        return table - number_at(stream, engine, table, 4, signed=True)

    root = follow(engine.start + _ROOT_AT)
    if read_within(stream, engine, layout_of(root), len(_ROOT_LAYOUT)) != _ROOT_LAYOUT:
        return []
    vector = follow(root + _LAYERS_FIELD_AT)
    names = Names(stream, engine)
    for index in range(number(vector)):
        layer = follow(vector + 4 + 4 * index)
        layout = layout_of(layer)
        name = follow(layer + _NAME_FIELD_AT)
        text = Span(name + 4, name + 4 + number(name))
        is_layer = (number(layout, 2), number(layout + 4, 2)) == (_LAYER_LAYOUT_BYTES, _NAME_FIELD_AT)
        if not is_layer or number(text.end, 1) != 0:
            raise InputError("the engine lists something that is not a layer")
        names.add(text)
    return names.found
