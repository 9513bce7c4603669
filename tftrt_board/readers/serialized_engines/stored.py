"""Finds the serialized engines that a model's files hold, when their layers are first asked for."""

from __future__ import annotations

import contextlib
import io
from typing import BinaryIO, Callable, Iterator, List, Sequence

from tftrt_board.model.engine_layers import EngineExport, SerializedEngines, SerializedOrigin
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph_def import GraphDef
from tftrt_board.readers import assets, records, wire
from tftrt_board.readers.files import File
from tftrt_board.readers.serialized_engines import read_layers
from tftrt_board.readers.serialized_engines.header import may_be_whole
from tftrt_board.readers.weightless import serialized_engine_span, small_serialized_engine


def engines_of_model(
    graph_def: GraphDef, path: str, open_graph: Callable[[], BinaryIO], companions: Sequence[File] = ()
) -> SerializedEngines:
    """`open_graph` gives the stream that `graph_def` was read from."""

    def read() -> List[EngineExport]:
        found = [_in_graph(graph_def, path, open_graph)]
        found += [_in_asset(engine, asset) for engine, asset in assets.engine_assets(companions)]
        exports: List[EngineExport] = []
        for of_one_file in found:
            with contextlib.suppress(InputError, OSError):  # it is damaged, or has changed since
                exports += list(of_one_file)
        return exports

    return SerializedEngines(read)


def engine_in_file(file: File) -> SerializedEngines:
    def read() -> List[EngineExport]:
        with contextlib.suppress(OSError), file.open() as stream:
            return [read_layers(stream, wire.whole(stream), file.name, SerializedOrigin())]
        return []

    return SerializedEngines(read)


def may_name_its_layers(head: bytes, size: int) -> bool:
    """A file that fits in `head` is read to find out. A larger one need only have a sound header."""
    if len(head) < size:
        return may_be_whole(head, size)
    stream = io.BytesIO(head)
    return bool(read_layers(stream, wire.whole(stream), "", SerializedOrigin()).layers)


def _in_asset(engine: str, asset: File) -> Iterator[EngineExport]:
    with asset.open() as stream:
        for built, span, record in assets.built_engines(stream):
            records.verify(stream, record)
            yield read_layers(stream, span, asset.name, SerializedOrigin(engine, built.input_shapes))


def _in_graph(graph_def: GraphDef, path: str, open_graph: Callable[[], BinaryIO]) -> Iterator[EngineExport]:
    left_in_file = []
    for node in graph_def.engine_nodes():
        if span := serialized_engine_span(node):
            left_in_file.append((node.name, span))
        elif serialized := small_serialized_engine(node):
            small = io.BytesIO(serialized)
            yield read_layers(small, wire.whole(small), path, SerializedOrigin(node.name))
    if left_in_file:
        with open_graph() as stream:
            for engine, span in left_in_file:
                yield read_layers(stream, span, path, SerializedOrigin(engine))
