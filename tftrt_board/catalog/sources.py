"""Discovery: the parts of a file that may hold evidence, and how to read each."""

from __future__ import annotations

import posixpath
from functools import partial
from typing import Any, BinaryIO, Callable, Hashable, List, NamedTuple, Optional, Sequence, Tuple

from tftrt_board.analysis.flatten import Flattened, flatten
from tftrt_board.model import limits
from tftrt_board.model.errors import InputError
from tftrt_board.model.log import ConversionLog
from tftrt_board.model.run import Recording
from tftrt_board.readers import assets, converter_log, engine_layers, events, models, records, wire
from tftrt_board.readers.events import Payload
from tftrt_board.readers.files import File
from tftrt_board.readers.profiles import profile_from_run_metadata, read_profile
from tftrt_board.readers.recorded import read_recording
from tftrt_board.readers.text import decode


class LoadedModel:
    """A graph in a file, or a recorded run. A plain graph is a recording with nothing else in it."""

    def __init__(self, recording: Recording, is_recorded: bool = False) -> None:
        self.recording = recording
        self.is_recorded = is_recorded
        self.flat = flatten(recording.converted) if recording.converted else None

    def flattened(self, signature: Optional[str]) -> Optional[Flattened]:
        if (
            self.recording.converted
            and self.flat
            and signature in set(self.flat.signatures) - {self.flat.signature}
        ):
            return flatten(self.recording.converted, signature)
        return self.flat


class Source(NamedTuple):
    file: File
    key: Hashable  # changes when the content does
    name: str
    load: Callable[[], Sequence[Any]]  # LoadedModels, ConversionLogs, Profiles and EngineExports
    is_model: bool = False
    in_events: bool = False

    @property
    def folder(self) -> Tuple[str, ...]:
        return tuple(self.file.name.split("/")[:-1])


def _folder_name(file: File) -> str:
    return posixpath.dirname(file.name) or "."


def file_source(file: File, kind: str, companions: Sequence[File]) -> Source:
    key = (file.path, file.stamp)
    if kind == "text":
        return Source(file, key, file.name, partial(_load_text, file))
    if kind == "profile":
        return Source(file, key, file.name, partial(_load_profile, file))
    if kind == "recording":
        return Source(file, key, _folder_name(file), partial(_load_recording, file), is_model=True)
    return Source(
        file,
        (key, tuple(companions)),
        _folder_name(file) if assets.is_saved_model(file.name) else file.name,
        lambda: [LoadedModel(Recording(models.read_model_file(file, companions)))],
        is_model=True,
    )


def event_sources(file: File, scan: events.Scan) -> List[Source]:
    sources = []
    for payload in scan.payloads:
        if payload.kind != "run_metadata":
            key, load = (file.path, scan.fingerprint, payload), partial(_load_payload, file, payload)
            sources.append(Source(file, key, _folder_name(file), load, is_model=True, in_events=True))
    timed = tuple(payload for payload in scan.payloads if payload.kind == "run_metadata")
    if timed:
        load_times = partial(_load_run_metadata, file, timed)
        sources.append(Source(file, (file.path, scan.fingerprint, timed), file.name, load_times))
    return sources


def _load_text(file: File) -> List[Any]:
    with file.open() as stream:
        is_too_large = file.size > limits.MAX_LOG_BYTES
        text = decode(stream.read(1 << 20 if is_too_large else file.size))
    has_log = any(marker in text for marker in converter_log.MARKERS)
    has_layers = any(marker in text for marker in engine_layers.MARKERS)
    if is_too_large and (has_log or has_layers):
        limit = limits.describe_limit(limits.MAX_LOG_BYTES)
        raise InputError(f"the log is over the limit of {limit}; keep only the part with the conversion")
    logs: List[ConversionLog] = converter_log.read_logs(text, file.name) if has_log else []
    return [*logs, *(engine_layers.read_engine_exports(text, file.name) if has_layers else ())]


def _load_profile(file: File) -> List[Any]:
    with file.open() as stream:
        profile = read_profile(stream, file.name)
    return [profile] if profile else []


def _load_recording(file: File) -> List[Any]:
    with file.open() as stream:
        return [LoadedModel(read_recording(stream.read()), is_recorded=True)]


def _load_payload(file: File, payload: Payload) -> List[Any]:
    with file.open() as stream:
        records.verify(stream, payload.record)
        if payload.kind == "recording":
            return [LoadedModel(read_recording(wire.read(stream, payload.span)), is_recorded=True)]
        if payload.kind == "trace":
            return _load_trace(stream, payload)
        read = models.read_meta_graph if payload.kind == "meta_graph" else models.read_bare_graph
        return [LoadedModel(Recording(read(stream, payload.span)))]


def _load_trace(stream: BinaryIO, payload: Payload) -> List[Any]:
    """A trace has a graph for each function that ran. Those with engines matter, or else the largest."""
    spans = events.traced_graphs(stream, payload.span)
    loaded = [LoadedModel(Recording(models.read_bare_graph(stream, span))) for span in spans]
    graphs = [(model, model.flat.graph) for model in loaded if model.flat]
    largest = sorted(graphs, key=lambda pair: len(pair[1].ops))[-1:]
    return [model for model, graph in graphs if graph.engines] or [model for model, _ in largest]


def _load_run_metadata(file: File, payloads: Sequence[Payload]) -> List[Any]:
    with file.open() as stream:
        for payload in payloads:
            records.verify(stream, payload.record)
        profile = profile_from_run_metadata(
            (wire.read(stream, payload.span) for payload in payloads), file.name
        )
    return [profile] if profile else []
