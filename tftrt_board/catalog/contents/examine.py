"""Reads a source, and keeps the little that listing and pairing need."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from tftrt_board.catalog.cache import Cache
from tftrt_board.catalog.contents.items import Item, ModelItem, item_for
from tftrt_board.catalog.contents.loaders import Loaded, LoadedModel
from tftrt_board.catalog.contents.sources import Source
from tftrt_board.model.errors import InputError, Notice, error_text, own_fault
from tftrt_board.model.log import ConversionLog
from tftrt_board.model.memo import memoized
from tftrt_board.readers.files import File

_BASE_WEIGHT = 100
_BYTES_OF_A_NODE = 300  # roughly, in a file
_MOST_KEPT = 2 * _BASE_WEIGHT


class Examined(NamedTuple):
    items: Sequence[Item]
    notices: Sequence[Notice]
    kept: Sequence[Loaded] = ()  # a short log is about as small as its item, and slow to read again


def load(source: Source, cache: Cache) -> Sequence[Loaded]:
    return cache.get(source.key, source.load, _weight)


@memoized
def examine(source: Source, cache: Cache) -> Examined:
    try:
        parts = load(source, cache)
        items = [item_for(source, index, loaded) for index, loaded in enumerate(parts)]
    except Exception as error:
        return Examined([], [failure_notice(source.file, error)])
    problems = [problem for item in items if isinstance(item, ModelItem) for problem in item.problems]
    is_short_log = all(isinstance(each, ConversionLog) for each in parts) and _weight(parts) <= _MOST_KEPT
    notices = [Notice(source.file.name, problem) for problem in problems]
    return Examined(items, notices, parts if is_short_log else ())


def failure_notice(file: File, error: Exception) -> Notice:
    """Any error becomes a notice, even a fault of ours, so that one file does not hide the others."""
    if isinstance(error, (InputError, OSError)):
        return Notice(file.name, error_text(error))
    return Notice(file.name, f"was not read, because of {own_fault(error)}")


def _weight(parts: Sequence[Loaded]) -> int:
    weight = _BASE_WEIGHT if parts else 1  # unrelated files must not push the models out
    for loaded in parts:
        if isinstance(loaded, LoadedModel):
            stored = filter(None, (loaded.recording.converted, loaded.recording.original))
            weight += sum(len(model.graph_def.serialized) for model in stored) // _BYTES_OF_A_NODE
            weight += len(loaded.flat.graph.ops) if loaded.flat else 0
        elif isinstance(loaded, ConversionLog):
            weight += len(loaded.rejected) + len(loaded.runtime)
    return weight
