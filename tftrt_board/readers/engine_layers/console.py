"""Printed layers: trtexec's `--dumpLayerInfo` and `--dumpProfile`, and EngineInspector's one-line form."""

from __future__ import annotations

import re
from typing import Any, Dict, Iterator, List, Optional, Tuple

from tftrt_board.model.engine_layers import EngineExport, Layer
from tftrt_board.model.errors import InputError
from tftrt_board.readers.engine_layers.fields import check_count, described_layer, timed_layer

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_LOGGER = re.compile(r"\[[IWEVF]\](?: |$)|&&&& ")
_BINDINGS_TITLE = re.compile(r"(?:Bindings|I/O Tensors):$")
_TYPE_KEY = ", LayerType: "
_PROFILE_TITLE = re.compile(r"=== Profile \((\d{1,15}) iterations ?\) ===")
_TIME_COLUMN = re.compile(r"(Avg\.|Median|Time) ?(?:Time ?)?(?:\(ms\)|\(?%\)?)")
_KEY = re.compile(r", ([A-Z][\w/]{0,40}):(?: |$)")
_TENSOR = re.compile(
    r"(?:Location: \w+, )?Dimensions: \[([-\d, ]{0,200})\], (?:Format/Datatype|Datatype|Format): "
)

_Lines = Iterator[Tuple[int, str]]


def read_console(text: str, path: str) -> List[EngineExport]:
    # Not `splitlines`: it also splits at the control characters that TensorRT puts into metadata.
    pieces = _COLOUR.sub("", text).split("\n" if "\n" in text else "\r")
    lines = enumerate((piece.rstrip("\r \t") for piece in pieces), 1)
    dumps, tables = _Dumps(path), []
    for number, line in lines:
        dumps.take(number, line)
        if title := _PROFILE_TITLE.search(line):
            tables.append(_time_table(lines, int(title[1]), path))
    return dumps.finish() + tables


class _Dumps:
    """A dump is "Layers:", a line for each layer, "Bindings:" and a line for each binding."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._exports: List[EngineExport] = []
        self._is_announced = False
        self._lines: Optional[List[Tuple[int, str]]] = None  # while the layers are listed
        self._bindings: Optional[List[str]] = None  # while those are
        self._prefix = 0  # the width of what Docker or a job runner put before each line
        self._single_layers: Dict[str, Layer] = {}

    def take(self, number: int, line: str) -> None:
        is_name = line[self._prefix :] and not line.endswith(":") and not _LOGGER.search(line)
        if self._bindings is not None and is_name:
            self._bindings.append(line[self._prefix :])
            return
        self._bindings = None
        if line.endswith("Layer Information:"):
            self._is_announced = True
        elif line.endswith("Layers:"):
            self._lines = []
        elif self._lines is None:
            if layer := _one_line_layer(number, line):
                self._single_layers.setdefault(line, layer)
        elif title := _BINDINGS_TITLE.search(line):
            self._prefix = title.start()
            self._close(self._lines)
        else:
            self._lines.append((number, line))

    def finish(self) -> List[EngineExport]:
        unclosed = self._lines is not None
        if unclosed and (self._is_announced or any(_TYPE_KEY in line for _, line in self._lines or ())):
            raise InputError("the layer dump is cut short: its list of bindings is missing")
        # `get_layer_information` prints single layers, often after the whole engine.
        if self._single_layers and not self._exports:
            return [EngineExport(self._path, list(self._single_layers.values()), from_console=True)]
        return self._exports

    def _close(self, lines: List[Tuple[int, str]]) -> None:
        check_count(lines)
        layers = [layer for number, line in lines if (layer := _one_line_layer(number, line))]
        if not layers:
            names = (line[self._prefix :] for _, line in lines if not _LOGGER.search(line))
            layers = [Layer(name) for name in names if name]
        self._lines, self._bindings, self._is_announced = None, [], False
        if layers:
            self._exports.append(EngineExport(self._path, layers, self._bindings, from_console=True))


def _one_line_layer(number: int, line: str) -> Optional[Layer]:
    before, is_layer, rest = line.partition(_TYPE_KEY)
    if not is_layer or "Name: " not in before:
        return None
    layer_type, has_inputs, rest = rest.partition(", Inputs: [")
    if not has_inputs:
        return None
    inputs, has_outputs, rest = rest.partition("], Outputs: [")
    if not has_outputs:
        raise InputError(f"the layer on line {number} is cut short or damaged")
    outputs, _, rest = rest.partition("]" if rest.startswith("]") else "}]")
    rest, _, metadata = rest.partition(", Metadata:")
    parts = _KEY.split(rest)
    fields: Dict[str, Any] = dict(zip(parts[1::2], map(_plain, parts[2::2])))
    fields.update(Name=before.partition("Name: ")[2], LayerType=layer_type, Metadata=metadata.strip(" "))
    return described_layer({**fields, "Inputs": _tensors(inputs), "Outputs": _tensors(outputs)})


def _plain(value: str) -> str:
    """`{"Type": "Half", "Count": 8}` reads as it does from JSON."""
    return re.sub(r'[{}":]', "", value) if value.startswith("{") else value


def _tensors(text: str) -> List[Dict[str, Any]]:
    tensors = []
    for tensor in text.split("{ Name: ")[1:]:
        if match := _TENSOR.search(tensor):
            tensors.append(
                {
                    "Name": tensor[: match.start()].rstrip(", "),
                    "Dimensions": [int(dim) for dim in re.findall(r"-?\d+", match[1])],
                    "Format/Datatype": tensor[match.end() :].rstrip(" },"),
                }
            )
    return tensors


def _time_table(lines: _Lines, iterations: int, path: str) -> EngineExport:
    """TensorRT 8 puts the name first and 10 last, and early versions have no median: the header tells."""
    columns: List[str] = []
    name_first = False
    layers: List[Layer] = []
    for number, line in lines:
        row = (line.partition("[I]")[2] if "[I]" in line else line).strip(" ")
        if not row or ("[I]" not in line and _LOGGER.search(line)) or row.startswith("[TRT]"):
            continue
        if not columns:
            columns, name_first = _TIME_COLUMN.findall(row), row.startswith("Layer")
            if columns and "Avg." not in columns:
                raise InputError(f"the profile table's header on line {number} has no column of averages")
        elif layer := _table_row(row, columns, name_first):
            if layer.name == "Total" and layers:
                return EngineExport(
                    path, layers, from_console=True, times_only=True, times_path=path, iterations=iterations
                )
            layers.append(layer)
            check_count(layers)
        elif "[I]" in line:
            raise InputError(f"line {number} is not a row of the profile table: {row[:80]!r}")
    raise InputError("the profile table is cut short: its Total row is missing")


def _table_row(row: str, columns: List[str], name_first: bool) -> Optional[Layer]:
    cells = row.rsplit(None, len(columns)) if name_first else row.split(None, len(columns))
    if len(cells) <= len(columns):
        return None
    name = cells.pop(0 if name_first else -1)
    try:
        times = [float(cell) for cell in cells]
    except ValueError:
        return None
    return timed_layer(name, times[columns.index("Avg.")])
