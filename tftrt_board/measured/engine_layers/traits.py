"""What a single layer is: its kind, its precision, and the source nodes that its name lists."""

from __future__ import annotations

import re
from typing import List, Optional, Tuple

from tftrt_board.model.engine_layers import Layer

REFORMAT = "Reformat"
NO_OP = "No-op"
FOREIGN_NODE = "ForeignNode"
UNKNOWN = "Unknown"

# In this order, since "BFloat16" holds "Float16" and that holds "Float".
_PRECISIONS = [
    (precision, re.compile(pattern, re.IGNORECASE))
    for precision, pattern in (
        ("BF16", r"bf16|bfloat"),
        ("FP16", r"fp16|float16|half"),
        ("FP8", r"fp8"),
        ("FP4", r"fp4"),
        ("UINT8", r"uint8"),
        ("INT8", r"int8"),
        ("INT4", r"int4"),
        ("INT32", r"int32"),
        ("INT64", r"int64"),
        ("BOOL", r"bool"),
        ("FP32", r"fp32|float"),
    )
]
_REFORMAT_NAME = re.compile(r"^Reformatting CopyNode for | (?:in|out)put reformatter \d+$")
_REFORMAT_OF = (
    re.compile(r"Reformatting CopyNode for (?P<side>In|Out)put Tensor \d+ to (?P<layer>.+)"),
    re.compile(r"(?P<layer>.+) (?P<side>in|out)put reformatter \d+"),
)
_FOREIGN_NODE = re.compile(r"\{ForeignNode\[(.*)\]\}", re.DOTALL)
_SEPARATOR = re.compile(r" \+ | \|\| |, ")
_ADDED_PREFIX = re.compile(r"^(?:PWN\(|reshape_(?:before|after)_|(?:un)?squeeze_(?:before|after)_)+")
_ADDED_SUFFIX = re.compile(r"_myl\d+(?:_\d+)?$|_clone_\d+$| \[profile \d+\]")
_GENERATED = ("__my", "(Unnamed Layer*", "[trainStation")
_METADATA_SOURCE = re.compile(r"\[ONNX Layer: ([^\x1e\x1f]{1,2000}?)\](?=[\x1e\x1f\[]|$)")
_TF_TRT_TYPE = re.compile(r":([A-Z][A-Z_0-9]+)$")
_UNNAMED_TYPE = re.compile(r"^\(Unnamed Layer\* \d+\) \[([\w ]+)\]")


def layer_kind(layer: Layer) -> str:
    """The layer's type, or in a names-only export as much of it as the name gives away."""
    if layer.type == "NoOp":  # often a reformat that turned out to need no copy
        return NO_OP
    if layer.type:
        return layer.type
    if _REFORMAT_NAME.search(layer.name):
        return REFORMAT
    if is_opaque(layer):
        return FOREIGN_NODE
    spelled = list(filter(None, map(_spelled_type, _pieces(layer.name))))
    # A fused layer is known by its heaviest part.
    heavy = [kind for kind in spelled if kind.endswith(("onvolution", "Multiply", "Connected"))]
    return next(iter(heavy or [kind for kind in spelled if kind != "Constant"] or spelled), UNKNOWN)


def _spelled_type(piece: str) -> Optional[str]:
    if match := _TF_TRT_TYPE.search(piece):
        return match[1].title().replace("_", "")
    unnamed = _UNNAMED_TYPE.match(piece)
    return unnamed[1].replace(" ", "") if unnamed else None


def is_reformat(layer: Layer) -> bool:
    return layer_kind(layer) == REFORMAT


def reformatted_layer(layer: Layer) -> Optional[Tuple[str, bool]]:
    """The name of the layer that a reformat serves, and whether the reformat runs before that layer."""
    match = next(filter(None, (pattern.fullmatch(layer.name) for pattern in _REFORMAT_OF)), None)
    return (match["layer"], match["side"].lower() == "in") if match else None


def is_fused(layer: Layer) -> bool:
    """Whether its name lists several of the network's layers."""
    return not _REFORMAT_NAME.search(layer.name) and len(_pieces(layer.name)) > 1


def is_opaque(layer: Layer) -> bool:
    """Whether the layer is a whole subgraph that TensorRT's Myelin compiler runs as one."""
    return layer.type == "Myelin" or layer.name.startswith("{ForeignNode[")


def is_dense_convolution(layer: Layer) -> bool:
    """Depthwise convolutions have little use for Tensor Cores."""
    kind = f"{layer.type} {layer.attrs.get('ParameterType')}".lower()
    return "convolution" in kind and "depthwise" not in kind and layer.attrs.get("Groups", "1") == "1"


def format_precision(words: str) -> Optional[str]:
    return next((precision for precision, pattern in _PRECISIONS if pattern.search(words)), None)


def layer_precision(layer: Layer) -> Optional[str]:
    """Exports state no precision, so this is that of the layer's input or, for a reformat, of its output."""
    inputs, outputs = ([tensor.format for tensor in side] for side in (layer.inputs, layer.outputs))
    formats = outputs if is_reformat(layer) else [*inputs, layer.attrs.get("Weights", ""), *outputs]
    return next(filter(None, map(format_precision, formats)), None)


def source_names(layer: Layer) -> List[str]:
    """The names of the network's nodes in a layer. A ForeignNode's name gives only the first and the last."""
    if _REFORMAT_NAME.search(layer.name):
        return []
    named = _METADATA_SOURCE.findall(layer.metadata) or _pieces(layer.name)
    return list(dict.fromkeys(name for name in named if name and not name.startswith(_GENERATED)))


def _pieces(name: str) -> List[str]:
    if foreign := _FOREIGN_NODE.match(name):
        name = foreign[1].replace("...", " + ")
    pieces = []
    for piece in _SEPARATOR.split(name):
        piece = _ADDED_PREFIX.sub("", piece)
        closers = max(piece.count(")") - piece.count("("), 0)  # left by "PWN(A, B)"
        pieces.append(_ADDED_SUFFIX.sub("", piece[: len(piece) - closers]))
    return pieces
