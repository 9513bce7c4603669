"""An engine's layers as DOT."""

from __future__ import annotations

from typing import Dict, List, TypedDict

from tftrt_board.advice.analysis import Analysis
from tftrt_board.measured.engine_layers import layer_specs, layers_graph
from tftrt_board.measured.engine_layers.described import DescribedExport, DescribedLayer, describe_exports
from tftrt_board.measured.engine_layers.graph import layer_ids
from tftrt_board.measured.engine_layers.traits import REFORMAT, UNKNOWN, is_fused
from tftrt_board.model.wording import duration_of_ms
from tftrt_board.views.panels.engine_layers.one_run import export_headline, serialized_engine_notes
from tftrt_board.views.reports.dot.picture import TENSORRT_FILL
from tftrt_board.views.reports.dot.writer import Dot
from tftrt_board.views.verdict import caption_lines

_SINGLE_FILL, _REFORMAT_FILL = "#e0f2f1", "#ffab91"
_LEGEND = {TENSORRT_FILL: "Fused from several", _SINGLE_FILL: "Not fused", _REFORMAT_FILL: "Reformat"}
_ORDER_NOTE = "Dotted edges give the order of the layers, not the flow of data, which names do not tell."
_MOST_OPS_NAMED = 6


class LayersDotJson(TypedDict):
    dots: List[str]  # in the order of `LayersJson.exports`


def layers_dots(analysis: Analysis) -> LayersDotJson:
    return {"dots": [layers_dot(analysis, export) for export in describe_exports(analysis.run)]}


def layers_dot(analysis: Analysis, export: DescribedExport) -> str:
    graph, specs = layers_graph(export.source), layer_specs(export.source)
    notes = [*serialized_engine_notes(export), *(() if export.source.is_detailed else [_ORDER_NOTE])]
    dot = Dot([*caption_lines(analysis), export_headline(export)], _LEGEND, notes)
    ids: Dict[str, str] = {
        op_id: dot.node([graph.ops[op_id].name, "input"], shape="oval", fillcolor="white")
        for op_id in graph.inputs
    }
    for op_id, row in zip(layer_ids(export.source), export.layers):
        ids[op_id] = dot.node(_lines(row), fillcolor=_fill(row), color="#00897b", tooltip=row.layer.name)
    for op in graph.ops.values():
        for tensor in dict.fromkeys(op.inputs):
            dot.edge(ids[tensor.op], ids[op.id], str(specs[tensor.op][tensor.port]))
        for previous in op.control_inputs:
            dot.edge(ids[previous], ids[op.id], style="dotted")
    return dot.text()


def _lines(row: DescribedLayer) -> List[str]:
    time = row.layer.average_ms
    facts = [row.kind != UNKNOWN and row.kind, row.precision, time is not None and duration_of_ms(time)]
    names = [] if row.kind == REFORMAT else row.label.split(" + ")
    if len(names) > _MOST_OPS_NAMED:
        names[_MOST_OPS_NAMED - 1 :] = [f"and {len(names) - _MOST_OPS_NAMED + 1} more"]
    return [" · ".join(fact for fact in facts if fact), *names]


def _fill(row: DescribedLayer) -> str:
    if row.kind == REFORMAT:
        return _REFORMAT_FILL
    return TENSORRT_FILL if is_fused(row.layer) else _SINGLE_FILL
