"""Made-up exports, in the formats of TensorRT 8 and 10."""

import json

from tftrt_board.measured.engine_layers import layers_graph, merge_exports
from tftrt_board.model.run import Run
from tftrt_board.readers.engine_layers import read_engine_exports

FP16, FP32 = "Channel major FP16 format where channel % 8 == 0", "Row major linear FP32"
STAMP = "[01/02/2026-10:00:00] [I] "


def layer(name, kind="CaskConvolution", reads=("x",), writes=("y",), words=FP16, **fields):
    def tensors(names):
        return [{"Name": each, "Dimensions": [1, 8], "Format/Datatype": words} for each in names]

    return {"Name": name, "LayerType": kind, "Inputs": tensors(reads), "Outputs": tensors(writes), **fields}


def layer_info(layers, bindings=("x", "y")):
    return json.dumps({"Layers": layers, "Bindings": list(bindings)}, indent=1)


def layer_times(times):
    rows = [{"name": name, "timeMs": 1, "averageMs": ms} for name, ms in times.items()]
    return json.dumps([{"count": 10}, *rows], indent=1)


def exports(files):
    return merge_exports(
        [export for path, text in files.items() for export in read_engine_exports(text, path)]
    )


def engine_run(*texts):
    (export,) = exports({str(index): text for index, text in enumerate(texts)})
    return Run("engine", layers_graph(export), engine_exports=[export])


CONSOLE = f"""&&&& RUNNING TensorRT.trtexec [TensorRT v8503]
{STAMP}Layer Information:
{STAMP}Layers:
conv 1 + relu
{{ForeignNode[a...z]}}

Bindings:
x
y
{STAMP}
{STAMP}=== Profile (200 iterations ) ===
{STAMP}                 Layer   Time (ms)   Avg. Time (ms)   Median Time (ms)   Time %
{STAMP}         conv 1 + relu       50.00           0.2500             0.2400     25.0
{STAMP}  {{ForeignNode[a...z]}}      150.00           0.7500             0.7400     75.0
{STAMP}                 Total      200.00           1.0000             0.9800    100.0
{STAMP}
"""
