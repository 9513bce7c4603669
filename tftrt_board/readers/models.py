"""SavedModels, MetaGraphDefs and GraphDefs, binary or text."""

from __future__ import annotations

import io
import itertools
import os
import re
from typing import Any, BinaryIO, Dict, Iterator, List, Optional, Sequence, Tuple, Union

from tensorboard.compat.proto import meta_graph_pb2

from tftrt_board.model.errors import InputError, error_text
from tftrt_board.model.messages import parse
from tftrt_board.model.stored import Signature, StoredModel
from tftrt_board.readers import assets, files, text_models, wire
from tftrt_board.readers.files import File
from tftrt_board.readers.text import decode
from tftrt_board.readers.weightless import read_graph_def, serialized_engine_span, small_serialized_engine
from tftrt_board.readers.wire import Field, Span

PathLike = Union[str, "os.PathLike[str]"]

HEAD_BYTES = 1 << 16
_MOST_META_GRAPHS = 8

_SAVED_META_GRAPH = 2
_META_INFO, _META_GRAPH, _META_SIGNATURE, _META_ASSET = 1, 2, 5, 6
_INFO_TAG, _INFO_VERSION = 4, 5
_ASSET_NAME = 2
_OP_TYPE = re.compile(rb"[A-Za-z_][\w>./-]*")


def _first_fields(stream: BinaryIO, message: Span, count: int) -> List[Field]:
    found: List[Field] = []
    try:
        found.extend(itertools.islice(wire.fields(stream, message, allow_cut=True), count))
    except InputError:
        return found
    return found


def _is_node(stream: BinaryIO, node: Span) -> bool:
    found = _first_fields(stream, node, 2)
    if [(field.number, field.is_sized) for field in found] != [(1, True), (2, True)]:
        return False
    op_type = found[1].value
    return 0 < op_type.size < 200 and bool(_OP_TYPE.fullmatch(wire.read(stream, op_type)))


def _holds_nodes(stream: BinaryIO, message: Span, path: Sequence[int]) -> bool:
    if not path:
        return _is_node(stream, message)
    return any(
        field.number == path[0] and field.is_sized and _holds_nodes(stream, field.value, path[1:])
        for field in _first_fields(stream, message, 3)
    )


def binary_model_kind(stream: BinaryIO) -> Optional[str]:
    """`.pb` means many things. They differ in how deep their first nodes lie."""
    paths = {
        "graph_def": [1],
        "meta_graph": [_META_GRAPH, 1],
        "saved_model": [_SAVED_META_GRAPH, _META_GRAPH, 1],
    }
    return next(
        (kind for kind, path in paths.items() if _holds_nodes(stream, wire.whole(stream), path)), None
    )


def read_meta_graph(stream: BinaryIO, span: Span) -> StoredModel:
    graph = version = None
    signatures, asset_names = b"", []
    for number, start, value, _ in wire.fields(stream, span):
        if number == _META_INFO:
            version = wire.find(stream, value, _INFO_VERSION)
        elif number == _META_GRAPH:
            graph = value
        elif number == _META_SIGNATURE:
            signatures += wire.read(stream, Span(start, value.end))
        elif number == _META_ASSET and (name := wire.find(stream, value, _ASSET_NAME)):
            asset_names.append(wire.read(stream, name).decode(errors="replace"))
    if graph is None:
        raise InputError("the MetaGraphDef holds no graph")
    return StoredModel(
        read_graph_def(stream, graph),
        _signatures(parse(meta_graph_pb2.MetaGraphDef, signatures)),
        wire.read(stream, version).decode(errors="replace") if version else None,
        asset_names=asset_names,
    )


def _signatures(meta_graph: Any) -> Dict[str, Signature]:
    def names(tensors: Any) -> Dict[str, str]:
        return {key: tensors[key].name for key in sorted(tensors) if tensors[key].name}

    return {
        key: Signature(names(signature.inputs), names(signature.outputs))
        for key, signature in sorted(meta_graph.signature_def.items())
        if not key.startswith("__saved_model_") and names(signature.outputs)
    }


def _read_saved_model(stream: BinaryIO, span: Span) -> StoredModel:
    def serves(meta_graph: Span) -> bool:
        info = wire.find(stream, meta_graph, _META_INFO) or Span(0, 0)
        return any(wire.read(stream, tag) == b"serve" for tag in wire.all_sized(stream, info, _INFO_TAG))

    meta_graphs = sorted(wire.all_sized(stream, span, _SAVED_META_GRAPH), key=serves, reverse=True)
    if not meta_graphs:
        raise InputError("the SavedModel holds no graph")
    models = [read_meta_graph(stream, each) for each in meta_graphs[:_MOST_META_GRAPHS]]
    return max(models, key=lambda model: any(model.graph_def.engine_nodes())) if models[1:] else models[0]


def read_bare_graph(stream: BinaryIO, span: Span) -> StoredModel:
    return StoredModel(read_graph_def(stream, span))


def model_from_graph_bytes(data: bytes) -> StoredModel:
    return read_bare_graph(io.BytesIO(data), Span(0, len(data)))


def _kind(stream: BinaryIO) -> Tuple[str, bool]:
    binary = binary_model_kind(stream)
    stream.seek(0)
    kind = binary or text_models.text_model_kind(decode(stream.read(HEAD_BYTES)))
    if kind is None:
        raise InputError("not a SavedModel, a MetaGraphDef or a GraphDef")
    return kind, binary is None


def model_kind(path: PathLike) -> Tuple[str, bool]:
    """Which message a model's file holds, and whether as text."""
    with locate(path)[0].open() as stream:
        return _kind(stream)


def read_model_file(file: File, companions: Sequence[File] = ()) -> StoredModel:
    """`companions` are the files in a SavedModel's `assets` and `variables` folders."""
    with file.open() as opened:
        kind, is_text = _kind(opened)
        stream = io.BytesIO(text_models.to_binary(opened, kind)) if is_text else opened
        reader = {
            "saved_model": _read_saved_model,
            "meta_graph": read_meta_graph,
            "graph_def": read_bare_graph,
        }
        model = reader[kind](stream, wire.whole(stream))
    model.file_bytes = file.size or None
    if kind == "saved_model":
        assets.add_companions(model, companions)
    return model


def reopen_as_binary(file: File) -> BinaryIO:
    """The bytes that the offsets of a model's serialized engines count in."""
    with file.open_head(HEAD_BYTES) as head:
        kind, is_text = _kind(head)
    if not is_text:
        return file.open()
    with file.open() as text:
        return io.BytesIO(text_models.to_binary(text, kind))


def locate(path: PathLike) -> Tuple[File, List[File]]:
    """The graph's file, and a SavedModel's assets and variables."""
    path = os.path.expanduser(os.fspath(path))
    if os.path.isdir(path):
        choices = [os.path.join(path, name) for name in assets.SAVED_MODEL_NAMES]
        if not any(map(os.path.exists, choices)):
            raise InputError("the folder has no saved_model.pb")
        path = next(filter(os.path.exists, choices))
    return files.stat_file(path, os.path.basename(path)), assets.companions_of(path)


def read_model(path: PathLike) -> StoredModel:
    """The model in a file or a SavedModel's folder."""
    try:
        return read_model_file(*locate(path))
    except (InputError, OSError) as error:
        raise InputError(f"{os.fspath(path)}: {error_text(error)}") from error


def read_serialized_engines(path: PathLike) -> Iterator[Tuple[str, bytes]]:
    """(name, bytes) of each serialized engine in a model. An engine has one for each build."""
    model = read_model(path)
    file, companions = locate(path)
    yield from assets.serialized_engines(companions)
    for engine in model.graph_def.engine_nodes():
        if in_file := serialized_engine_span(engine):
            with file.open() as stream:
                if binary_model_kind(stream) is None:
                    raise InputError(
                        f"{file.path}: serialized engines cannot be taken from a model in text format"
                    )
                yield engine.name, wire.read(stream, in_file)
        elif small := small_serialized_engine(engine):
            yield engine.name, small
