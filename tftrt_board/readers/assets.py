"""What lies beside a SavedModel's graph: the engines that were built, and the checkpoint."""

from __future__ import annotations

import os
import posixpath
from typing import BinaryIO, Iterator, List, Sequence, Tuple

from tensorboard.compat.proto import tensor_shape_pb2

from tftrt_board.model.attrs import dims
from tftrt_board.model.errors import InputError, error_text
from tftrt_board.model.graph import BuiltEngine
from tftrt_board.model.messages import parse
from tftrt_board.model.stored import StoredModel
from tftrt_board.readers import files, records, wire
from tftrt_board.readers.files import File
from tftrt_board.readers.wire import Span

SAVED_MODEL_NAMES = ("saved_model.pb", "saved_model.pbtxt")
FOLDERS = ("assets", "variables")
_ENGINE_PREFIX = "trt-serialized-engine."
_SHAPE, _SERIALIZED_ENGINE = 1, 2


def is_saved_model(path: str) -> bool:
    return posixpath.basename(path).lower() in SAVED_MODEL_NAMES


def companions_of(path: str, prefix: str = "") -> List[File]:
    """Of a SavedModel that was named by its graph's file."""
    folders = FOLDERS if is_saved_model(path) else ()
    found = (
        files.walk(os.path.join(os.path.dirname(path), each), files.join(prefix, each)) for each in folders
    )
    return [file for entries in found for file in entries if isinstance(file, File)]


def add_companions(model: StoredModel, companions: Sequence[File]) -> None:
    """An asset that is missing or damaged leaves it unknown which engines were built."""
    model.variable_bytes = sum(each.size for each in companions if each.name.split("/")[-2] == "variables")
    present = {posixpath.basename(file.name) for file in companions}
    missing = [name for name in model.asset_names if name.startswith(_ENGINE_PREFIX) and name not in present]
    if missing:
        model.problems.append(f"its engine asset {missing[0]} is missing; copy the whole folder")
        return
    try:
        model.engine_assets = {
            name: tuple(built for built, _, _ in _read(asset)) for name, asset in engine_assets(companions)
        }
    except InputError as error:
        model.problems.append(str(error))


def serialized_engines(companions: Sequence[File]) -> Iterator[Tuple[str, bytes]]:
    for name, asset in engine_assets(companions):
        with asset.open() as stream:
            for _, serialized, record in _read(asset):
                records.verify(stream, record)
                yield name, wire.read(stream, serialized)


def engine_assets(companions: Sequence[File]) -> Iterator[Tuple[str, File]]:
    for file in companions:
        _, found, engine = file.name.rpartition("/" + _ENGINE_PREFIX)
        if found:
            yield engine, file


def _read(asset: File) -> List[Tuple[BuiltEngine, Span, Span]]:
    try:
        with asset.open() as stream:
            if files.is_lfs_pointer(stream.read(64)):
                raise InputError(files.LFS_POINTER)
            return list(built_engines(stream))
    except (InputError, OSError) as error:
        raise InputError(f"its engine asset {asset.name}: {error_text(error)}") from error


def built_engines(asset: BinaryIO) -> Iterator[Tuple[BuiltEngine, Span, Span]]:
    """Each engine, with where its serialized bytes and its whole record lie."""
    for record in records.payloads(asset):
        shapes = tuple(
            dims(parse(tensor_shape_pb2.TensorShapeProto, wire.read(asset, shape)))
            for shape in wire.all_sized(asset, record, _SHAPE)
        )
        serialized = wire.find(asset, record, _SERIALIZED_ENGINE)
        if serialized and serialized.size:
            yield BuiltEngine(shapes, serialized.size), serialized, record
