"""Finds the plans that a model's files hold, when their layers are first asked for."""

from __future__ import annotations

import contextlib
import io
from typing import BinaryIO, Callable, Iterator, List, Sequence

from tftrt_board.model.engine_layers import EngineExport, PlanOrigin, StoredPlans
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph_def import GraphDef
from tftrt_board.readers import assets, records, wire
from tftrt_board.readers.files import File
from tftrt_board.readers.serialized_engines import read_plan
from tftrt_board.readers.serialized_engines.header import may_be_whole
from tftrt_board.readers.weightless import plan_span, small_plan


def plans_of_model(
    graph_def: GraphDef, path: str, open_graph: Callable[[], BinaryIO], companions: Sequence[File] = ()
) -> StoredPlans:
    """`open_graph` gives the stream that `graph_def` was read from."""

    def read() -> List[EngineExport]:
        found = [_in_graph(graph_def, path, open_graph)]
        found += [_in_asset(engine, asset) for engine, asset in assets.engine_assets(companions)]
        exports: List[EngineExport] = []
        for of_one_file in found:
            with contextlib.suppress(InputError, OSError):  # it is damaged, or has changed since
                exports += list(of_one_file)
        return exports

    return StoredPlans(read)


def plan_in_file(file: File) -> StoredPlans:
    def read() -> List[EngineExport]:
        with contextlib.suppress(OSError), file.open() as stream:
            return [read_plan(stream, wire.whole(stream), file.name, PlanOrigin())]
        return []

    return StoredPlans(read)


def may_name_its_layers(head: bytes, size: int) -> bool:
    """A file that fits in `head` is read to find out. A larger one need only have a sound header."""
    if len(head) < size:
        return may_be_whole(head, size)
    stream = io.BytesIO(head)
    return bool(read_plan(stream, wire.whole(stream), "", PlanOrigin()).layers)


def _in_asset(engine: str, asset: File) -> Iterator[EngineExport]:
    with asset.open() as stream:
        for built, plan, record in assets.built_engines(stream):
            records.verify(stream, record)
            yield read_plan(stream, plan, asset.name, PlanOrigin(engine, built.input_shapes))


def _in_graph(graph_def: GraphDef, path: str, open_graph: Callable[[], BinaryIO]) -> Iterator[EngineExport]:
    left_in_file = []
    for node in graph_def.engine_nodes():
        if span := plan_span(node):
            left_in_file.append((node.name, span))
        elif plan := small_plan(node):
            small = io.BytesIO(plan)
            yield read_plan(small, wire.whole(small), path, PlanOrigin(node.name))
    if left_in_file:
        with open_graph() as stream:
            for engine, span in left_in_file:
                yield read_plan(stream, span, path, PlanOrigin(engine))
