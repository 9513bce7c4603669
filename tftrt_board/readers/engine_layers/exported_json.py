"""The JSON of `--exportLayerInfo`, `--exportProfile` and EngineInspector, alone or amid other output."""

from __future__ import annotations

import json
import re
from typing import Any, Dict, List, Optional

from tftrt_board.model.engine_layers import EngineExport
from tftrt_board.model.errors import InputError
from tftrt_board.readers.engine_layers.fields import check_count, described_layer, timed_layer

# A line that opens an object or a list of objects, or layer information anywhere in a line.
_START = re.compile(r'^[ \t]*(?:\{(?=\s*"[A-Z])|\[(?=\s*\{\s*"))|\{(?=\s*"Layers")', re.MULTILINE)
_LOOKS_LIKE_OURS = re.compile(r'\{\s*"Layers"\s*:\s*\[|\[\s*\{[^\[\]]{0,4000}?"averageMs"')
_MAX_OTHER_VALUES = 100
# TensorRT writes control characters into names without escaping them.
_DECODER = json.JSONDecoder(strict=False)


def read_json(text: str, path: str) -> List[EngineExport]:
    exports: List[EngineExport] = []
    single_layers: List[Any] = []  # from `get_layer_information`, one value each
    position = others = 0
    while others < _MAX_OTHER_VALUES and (start := _START.search(text, position)):
        begin = start.end() - 1
        try:
            value, position = _DECODER.raw_decode(text, begin)
        except (ValueError, RecursionError) as error:
            if _LOOKS_LIKE_OURS.match(text, begin):
                raise InputError(_cause(error)) from error
            value, position = None, max(begin + 1, getattr(error, "pos", 0))
        if _is_layer(value):
            single_layers.append(value)
        elif export := _export(value, path):
            exports.append(export)
        else:
            others += 1
    if single_layers and all(export.times_only for export in exports):
        exports.append(_layer_info({"Layers": single_layers}, path))
    return exports


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"the TensorRT export is cut short or damaged at line {error.lineno}: {error.msg}"
    return "the TensorRT export is nested too deeply, or has a number that is too long"


def _export(value: Any, path: str) -> Optional[EngineExport]:
    if isinstance(value, dict) and isinstance(value.get("Layers"), list):
        # Docker's and AWS Lambda's JSON have "Layers" too.
        is_ours = "Bindings" in value or "I/O Tensors" in value or any(map(_is_layer, value["Layers"]))
        return _layer_info(value, path) if is_ours else None
    if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
        if any("averageMs" in row and ("timeMs" in row or "percentage" in row) for row in value):
            return _layer_times(value, path)
        if all(map(_is_layer, value)):
            return _layer_info({"Layers": value}, path)
    return None


def _is_layer(value: Any) -> bool:
    return isinstance(value, dict) and "LayerType" in value and ("Inputs" in value or "Outputs" in value)


def _layer_info(value: Dict[str, Any], path: str) -> EngineExport:
    check_count(value["Layers"])
    if not value["Layers"]:
        raise InputError("the export lists no layer; build the engine with --profilingVerbosity=detailed")
    listed = value.get("Bindings", value.get("I/O Tensors"))
    bindings = [described_layer(binding).name for binding in listed] if isinstance(listed, list) else []
    return EngineExport(path, [described_layer(layer) for layer in value["Layers"]], bindings)


def _layer_times(rows: List[Dict[str, Any]], path: str) -> EngineExport:
    check_count(rows)
    count = rows[0].get("count", 0)
    return EngineExport(
        path,
        [timed_layer(row.get("name"), row.get("averageMs")) for row in rows if set(row) != {"count"}],
        times_only=True,
        times_path=path,
        iterations=int(count) if type(count) in (int, float) and 0 < count < 1 << 53 else None,
    )
