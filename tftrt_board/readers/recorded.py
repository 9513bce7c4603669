"""Reads a recorded run: a zip archive that is the one blob of a summary. docs/formats.md describes it."""

from __future__ import annotations

import io
import json
import zipfile
import zlib
from typing import Any, Dict, Optional

from tftrt_board.model import limits
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import BuiltEngine
from tftrt_board.model.run import Measurement, Recording
from tftrt_board.model.settings import Settings
from tftrt_board.model.stored import Signature, StoredModel
from tftrt_board.readers.models import model_from_graph_bytes

FORMAT = 1
MANIFEST, LOG = "tftrt_board.json", "log.txt"


def is_recording(head: bytes) -> bool:
    return head.startswith(b"PK") and MANIFEST.encode() in head[:64]


def read_recording(data: bytes) -> Recording:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if any(entry.file_size > limits.MAX_LOG_BYTES for entry in archive.infolist()):
                limit = limits.describe_limit(limits.MAX_LOG_BYTES)
                raise InputError(f"a part of the recorded run is over the limit of {limit}")
            return _recording(archive, json.loads(archive.read(MANIFEST)))
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"the recorded run is damaged: {error}") from error


def _recording(archive: zipfile.ZipFile, manifest: Dict[str, Any]) -> Recording:
    if manifest["format"] > FORMAT:
        raise InputError(
            f"the run was recorded in format {manifest['format']}; upgrade tftrt_board to read it"
        )
    return Recording(
        converted=_model(archive, "converted", manifest["converted"]),
        original=_model(archive, "original", manifest["original"]),
        log_text=archive.read(LOG).decode() if LOG in archive.namelist() else None,
        settings=Settings.from_json(manifest["settings"]),
        measurements=[_measurement(entry) for entry in manifest["measurements"]],
        preview=bool(manifest["preview"]),
        error=manifest["error"],
        note=manifest["note"],
    )


def _model(archive: zipfile.ZipFile, role: str, entry: Optional[Dict[str, Any]]) -> Optional[StoredModel]:
    if entry is None:
        return None
    assets = entry["engine_assets"]
    return StoredModel(
        model_from_graph_bytes(archive.read(f"{role}.pb")).graph_def,
        {key: _signature(signature) for key, signature in entry["signatures"].items()},
        entry["tensorflow_version"],
        entry["file_bytes"],
        entry["variable_bytes"],
        assets and {name: tuple(map(_built_engine, plans)) for name, plans in assets.items()},
    )


def _measurement(entry: Dict[str, Any]) -> Measurement:
    return Measurement(
        label=entry["label"], first_ms=entry["first_ms"], median_ms=entry["median_ms"], calls=entry["calls"]
    )


def _signature(entry: Dict[str, Any]) -> Signature:
    return Signature(inputs=entry["inputs"], outputs=entry["outputs"])


def _built_engine(entry: Dict[str, Any]) -> BuiltEngine:
    shapes = tuple(None if shape is None else tuple(shape) for shape in entry["input_shapes"])
    return BuiltEngine(shapes, entry["plan_bytes"])
