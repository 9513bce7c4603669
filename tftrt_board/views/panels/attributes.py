"""A node's attributes as text."""

from __future__ import annotations

from typing import Any, List, Mapping, Tuple

from tftrt_board.model.graph import Constant, TensorSpec

_LONGEST_TEXT = 400
_NOT_TEXT = "\ufffd"  # what decoding leaves of binary data


def readable_attributes(attrs: Mapping[str, Any]) -> List[Tuple[str, str]]:
    """Each attribute's name and text, with TensorFlow's private attributes last."""
    texts = [(key, _text(attrs[key])) for key in sorted(attrs, key=lambda key: key.startswith("_"))]
    return [(key, text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…") for key, text in texts]


def _text(value: Any) -> str:
    if isinstance(value, Constant):
        spec = str(TensorSpec(value.dtype, value.shape))
        if value.values is None:
            return spec
        return f"{spec} {_text(list(value.values) if value.shape else value.values[0])}"
    if isinstance(value, TensorSpec):
        return str(value) or "unknown shape"
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value[:_LONGEST_TEXT]))}]"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.7g}"
    if isinstance(value, str) and (_NOT_TEXT in value or "\0" in value):
        return "(binary data)"
    return str(value) or '""'
