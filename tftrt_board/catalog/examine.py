"""Reads a source, and keeps the little that listing and pairing need."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from tftrt_board.catalog.cache import Cache
from tftrt_board.catalog.items import Item, ModelItem, item_for
from tftrt_board.catalog.loaders import Loaded, LoadedModel
from tftrt_board.catalog.sources import Source
from tftrt_board.model.errors import InputError, Notice, error_text, own_fault
from tftrt_board.model.log import ConversionLog
from tftrt_board.model.memo import memoized
from tftrt_board.readers.files import File


class Examined(NamedTuple):
    items: Sequence[Item]
    notices: Sequence[Notice]


def load(source: Source, cache: Cache) -> Sequence[Loaded]:
    return cache.get(source.key, source.load, _weight)


@memoized
def examine(source: Source, cache: Cache) -> Examined:
    try:
        items = [item_for(source, index, loaded) for index, loaded in enumerate(load(source, cache))]
    except Exception as error:
        return Examined([], [failure_notice(source.file, error)])
    problems = [problem for item in items if isinstance(item, ModelItem) for problem in item.problems]
    return Examined(items, [Notice(source.file.name, problem) for problem in problems])


def failure_notice(file: File, error: Exception) -> Notice:
    """One file must not hide the others, even where the fault is ours."""
    if isinstance(error, (InputError, OSError)):
        return Notice(file.name, error_text(error))
    return Notice(file.name, f"was not read, because of {own_fault(error)}")


def _weight(parts: Sequence[Loaded]) -> int:
    weight = 100
    for loaded in parts:
        if isinstance(loaded, LoadedModel):
            stored = filter(None, (loaded.recording.converted, loaded.recording.original))
            weight += sum(len(each.node_def) for model in stored for each in model.graph_def.library.function)
            weight += len(loaded.flat.graph.ops) if loaded.flat else 0
        elif isinstance(loaded, ConversionLog):
            weight += len(loaded.rejected) + len(loaded.runtime)
    return weight
