"""Turns a model in protobuf's text format into the binary format, less the bulk of its weights."""

from __future__ import annotations

import functools
import re
from typing import Any, BinaryIO, Dict, Iterator, Optional, TextIO

from google.protobuf import descriptor_pb2, message_factory, text_format
from tensorboard.compat.proto import graph_pb2, meta_graph_pb2

from tftrt_board.model import limits
from tftrt_board.model.errors import InputError
from tftrt_board.readers.text import open_text

_OPENINGS = {
    "saved_model": re.compile(r"(saved_model_schema_version\s*:|meta_graphs\s*:?\s*[{<])"),
    "meta_graph": re.compile(r"(meta_info_def|graph_def)\s*:?\s*[{<]"),
    # MediaPipe's graphs open with `node {` too, but have no `op`.
    "graph_def": re.compile(r"(node|versions|library)\s*:?\s*[{<].{0,4000}?\bop\s*:\s*[\"']", re.DOTALL),
}
_COMMENTS = re.compile(r"^[ \t]*#.*$", re.MULTILINE)
_WEIGHT_CONTENT = re.compile(r'\s*tensor_content: ".*"\s*$')
_WEIGHT_VALUE = re.compile(r"\s*(float|double|half)_val: \S+\s*$")
_LONG_LINE = 4096


def text_model_kind(head: str) -> Optional[str]:
    head = _COMMENTS.sub("", head).lstrip()
    return next((kind for kind, opening in _OPENINGS.items() if opening.match(head)), None)


def to_binary(stream: BinaryIO, kind: str) -> bytes:
    classes = {"graph_def": graph_pb2.GraphDef, "meta_graph": meta_graph_pb2.MetaGraphDef}
    message = (classes.get(kind) or _saved_model_class())()
    try:
        # Newer TensorFlows write fields that the installed TensorBoard may not know.
        text_format.MergeLines(list(_light_lines(open_text(stream))), message, allow_unknown_field=True)
    except (text_format.ParseError, RecursionError) as error:
        raise InputError(
            f"the text does not parse, so it is cut short or damaged: {str(error)[:200]}"
        ) from error
    return bytes(message.SerializeToString())


def _light_lines(text: TextIO) -> Iterator[str]:
    kept = 0
    in_values = False
    for line in text:
        is_value = bool(_WEIGHT_VALUE.match(line))
        is_weight = (is_value and in_values) or (len(line) > _LONG_LINE and _WEIGHT_CONTENT.match(line))
        in_values = is_value
        kept += 0 if is_weight else len(line)
        if kept > limits.MAX_TEXT_STRUCTURE_BYTES:
            limit = limits.describe_limit(limits.MAX_TEXT_STRUCTURE_BYTES)
            raise InputError(
                f"the text is over the limit of {limit} without weights; save the model as binary"
            )
        yield "" if is_weight else line  # a blank keeps the line numbers in errors right


@functools.lru_cache(maxsize=None)
def _saved_model_class() -> Any:
    """TensorBoard has MetaGraphDef, but not the message that wraps it."""
    files: Dict[str, Any] = {}
    pending = [meta_graph_pb2.DESCRIPTOR]
    while pending:
        file = pending.pop()
        if file.name not in files:
            files[file.name] = descriptor_pb2.FileDescriptorProto.FromString(file.serialized_pb)
            pending += file.dependencies
    wrapper = text_format.Parse(
        f"""name: "tftrt_board/saved_model.proto" package: "tftrt_board" syntax: "proto3"
        dependency: "{meta_graph_pb2.DESCRIPTOR.name}"
        message_type {{ name: "SavedModel" field {{
          name: "meta_graphs" number: 2 label: LABEL_REPEATED type: TYPE_MESSAGE
          type_name: ".{meta_graph_pb2.MetaGraphDef.DESCRIPTOR.full_name}" }} }}""",
        descriptor_pb2.FileDescriptorProto(),
    )
    return message_factory.GetMessages([*files.values(), wrapper])["tftrt_board.SavedModel"]
