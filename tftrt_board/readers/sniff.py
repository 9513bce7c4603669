"""Tells what a file is from its content. A name only decides whether silence would mislead."""

from __future__ import annotations

import itertools
import re
from typing import BinaryIO, Optional

from tftrt_board.model.errors import InputError
from tftrt_board.readers import events, files, models, recorded, text_models, wire
from tftrt_board.readers.engine_layers import is_engine_plan
from tftrt_board.readers.files import File
from tftrt_board.readers.profiles import looks_like_profile
from tftrt_board.readers.text import decode

_NAMED_AS_OURS = re.compile(r"(?i)(\.pb|\.pbtxt|\.meta|\.trace\.json\.gz)$|tfevents[^/]*$")
_SURELY_OURS = re.compile(r"(?i)(saved_model\.pb(txt)?|\.xplane\.pb|\.trace\.json\.gz)$|tfevents\.[^/]*$")
# What TensorFlow writes beside its files, often empty.
_BY_PRODUCT = re.compile(
    r"\.profile-empty$|plugins/profile/.*(?<!\.xplane)\.pb$|(fingerprint|keras_metadata)\.pb$"
)
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f\ufffd]")
_ONNX_GRAPH = 7


def identify(file: File) -> Optional[str]:
    """One of "events", "model", "recording", "profile", "plan" or "text"; None if it is not ours."""
    if _BY_PRODUCT.search(file.path):
        return None
    with file.open_head(models.HEAD_BYTES) as stream:
        head = stream.read(models.HEAD_BYTES)
        kind = _known_kind(stream, head)
        if kind:
            return kind
        _refuse_foreign(stream, head, file.name.lower())
        if is_engine_plan(head, file.name):
            return "plan"
        if _NAMED_AS_OURS.search(file.name):
            _refuse_damaged(stream, head, file)
    return "text" if head and is_text(head) else None


def _known_kind(stream: BinaryIO, head: bytes) -> Optional[str]:
    if events.is_event_file(head):
        return "events"
    if recorded.is_recording(head):
        return "recording"
    if models.binary_model_kind(stream) or text_models.text_model_kind(decode(head)):
        return "model"
    return "profile" if looks_like_profile(head) else None


def is_text(head: bytes) -> bool:
    text = decode(head).lstrip("\0")  # a log that was rotated while open starts with a hole
    return len(_NOT_TEXT.findall(text)) < 0.2 * len(text)  # logs do pick up stray bytes


def _refuse_foreign(stream: BinaryIO, head: bytes, name: str) -> None:
    files.refuse_lfs_pointer(head)
    if head[4:8] == b"TFL3":
        raise InputError("is a TFLite model; TF-TRT converts SavedModels and frozen graphs")
    is_h5 = head.startswith(b"\x89HDF") and (name.endswith((".h5", ".hdf5")) or b"keras" in head)
    is_archive = head.startswith(b"PK") and (name.endswith(".keras") or b"keras_version" in head)
    if is_h5 or is_archive:
        kind = "an HDF5 file, as Keras saves" if is_h5 else "a Keras model"
        raise InputError(f"is {kind}; export the model as a SavedModel, and convert that with TF-TRT")
    if head.startswith(b"\x08") and (name.endswith(".onnx") or _has_onnx_fields(stream)):
        raise InputError(
            "is an ONNX model, not a TensorFlow one; to see its TensorRT engine, add the output of "
            "`trtexec --onnx=MODEL --profilingVerbosity=detailed --exportLayerInfo=layers.json`"
        )


def _has_onnx_fields(stream: BinaryIO) -> bool:
    try:
        for field in itertools.islice(wire.fields(stream, wire.whole(stream), allow_cut=True), _ONNX_GRAPH):
            if field.number >= _ONNX_GRAPH:
                return field.number == _ONNX_GRAPH and field.is_sized
    except InputError:
        pass
    return False


def _refuse_damaged(stream: BinaryIO, head: bytes, file: File) -> None:
    if not head:
        raise InputError("the file is empty; if it is still being written, it will show once complete")
    if file.name.lower().endswith(".pb") and wire.whole(stream).size == file.size:
        for _ in itertools.islice(wire.fields(stream, wire.whole(stream)), 1000):
            pass  # another kind of protobuf is unrelated, but one that does not parse is damaged
    if _SURELY_OURS.search(file.name):
        raise InputError("the file is damaged or cut short: it does not start as such a file does")
