"""In a serialized engine of an unknown layout, the names that can only be those of layers.

From TensorFlow 2.5, TF-TRT calls a layer `<engine>/<node>:<TYPE>`, and never a tensor. TensorRT's own names
for reformats and unnamed layers are as distinct. Other names could be tensors', and give nothing.
"""

from __future__ import annotations

import re
from typing import BinaryIO, List

from tftrt_board.readers import wire
from tftrt_board.readers.serialized_engines.scanning import Names, matches, number_at
from tftrt_board.readers.wire import Span

# The last six bytes of a length of eight, before some text.
_BEFORE_TEXT = re.compile(rb"\0{6}[ -~]{12}")
_TO_LENGTH, _TO_TEXT = -2, 6
_BY_TF_TRT = re.compile(rb"TRTEngineOp\w{0,40}/\S{1,1000}:[A-Z][A-Z_0-9]+\b")
_UNNAMED = re.compile(rb"\(Unnamed Layer\* \d+\) \[[\w ]+\]$")
_TENSOR = re.compile(rb"(?i)\breformatted |_output$|_out_tensor$")
_PRINTABLE = re.compile(rb"[ -~]+")


def layer_names(stream: BinaryIO, engine: Span) -> List[str]:
    names = Names(stream, engine)
    is_of_tf_trt = False
    for start in matches(stream, engine, _BEFORE_TEXT):
        length = number_at(stream, engine, start + _TO_LENGTH, 2)
        span = Span(start + _TO_TEXT, start + _TO_TEXT + length)
        text = wire.read(stream, Span(span.start, min(span.end, engine.end)))
        if not _PRINTABLE.fullmatch(text) or _TENSOR.search(text):
            continue
        by_tf_trt = bool(_BY_TF_TRT.search(text))
        is_of_tf_trt |= by_tf_trt
        if by_tf_trt or _UNNAMED.search(text) or text.startswith(b"Reformatting CopyNode for "):
            names.add(span)  # which refuses one that is cut
    return list(dict.fromkeys(names.found)) if is_of_tf_trt else []
