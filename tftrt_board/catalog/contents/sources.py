"""The parts of a file that may hold evidence, found without reading them."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass
from functools import partial
from typing import Callable, Hashable, List, Sequence, Tuple

from tftrt_board.catalog.contents import loaders
from tftrt_board.catalog.contents.loaders import FileLoader, Loaded
from tftrt_board.model.memo import memoized_property
from tftrt_board.readers import assets, events
from tftrt_board.readers.files import File


@dataclass(eq=False)
class Source:
    file: File
    key: Hashable  # changes when the content does
    name: str
    load: Callable[[], Sequence[Loaded]]
    is_model: bool = False
    in_events: bool = False

    # Pairing asks for these once for each pair of files.
    @memoized_property
    def folder(self) -> Tuple[str, ...]:
        return tuple(self.file.name.split("/")[:-1])

    @memoized_property
    def stem(self) -> str:
        return posixpath.splitext(posixpath.basename(self.name))[0].lower()


def folder_name(file: File) -> str:
    return posixpath.dirname(file.name) or "."


def whole_file_source(file: File, loader: FileLoader, name: str, is_model: bool = False) -> Source:
    return Source(file, (file.path, file.stamp), name, partial(loader, file), is_model)


def model_source(file: File, companions: Sequence[File]) -> Source:
    key = (file.path, file.stamp, tuple(companions))
    name = folder_name(file) if assets.is_saved_model(file.name) else file.name
    return Source(file, key, name, partial(loaders.load_model, file, companions), is_model=True)


def event_sources(file: File, scan: events.Scan) -> List[Source]:
    """A source for each graph or recording in an event file, and one for all its timings."""
    sources = []
    for payload in scan.payloads:
        if payload.kind != "run_metadata":
            key, load = (file.path, scan.fingerprint, payload), partial(loaders.load_payload, file, payload)
            sources.append(Source(file, key, folder_name(file), load, is_model=True, in_events=True))
    timed = tuple(payload for payload in scan.payloads if payload.kind == "run_metadata")
    if timed:
        load_times = partial(loaders.load_run_metadata, file, timed)
        sources.append(Source(file, (file.path, scan.fingerprint, timed), file.name, load_times))
    return sources
