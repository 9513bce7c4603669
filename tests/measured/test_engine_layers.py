"""An engine's layers, joined to the ops of a real conversion. The exports are made up."""

import pytest

from tests.corpus import converted
from tests.made_up_layer_exports import engine_run, exports, layer, layer_info
from tests.made_up_profiles import CASE, CONV, ENGINE, SCOPE
from tftrt_board.graph.flatten import flatten
from tftrt_board.measured.engine_layers import layer_specs, match_engine
from tftrt_board.measured.engine_layers.traits import layer_kind, source_names
from tftrt_board.model.engine_layers import Layer
from tftrt_board.model.run import Run
from tftrt_board.readers.models import read_model
from tftrt_board.views.panels.engine_layers import (
    layer_totals,
    layers_view,
)

RELU = f"{SCOPE}/Conv1_relu/Relu6"
BINDINGS = ["TensorRTInputPH_0", "TensorRTOutputPH_0"]


@pytest.fixture(scope="module")
def model():
    return read_model(converted(CASE))


def attached(model, layers, bindings=BINDINGS):
    return Run(
        "made-up", flatten(model).graph, model, engine_exports=exports({"x": layer_info(layers, bindings)})
    )


@pytest.mark.parametrize(
    "name, sources, kind",
    [
        ("a + b || c", ["a", "b", "c"], "Unknown"),
        ("w + PWN(PWN(a, (Unnamed Layer* 3) [Shuffle]), b)", ["w", "a", "b"], "Shuffle"),
        ("{ForeignNode[/head/a.../b]}", ["/head/a", "/b"], "ForeignNode"),
        ("Reformatting CopyNode for Input Tensor 0 to a + b", [], "Reformat"),
        ("a input reformatter 0", [], "Reformat"),
        ("reshape_after_a", ["a"], "Unknown"),
        ("a [profile 1]_myl11_2", ["a"], "Unknown"),
        ("E/c:CONSTANT + E/m:MATRIX_MULTIPLY", ["E/c:CONSTANT", "E/m:MATRIX_MULTIPLY"], "MatrixMultiply"),
    ],
)
def test_what_a_name_gives_away(name, sources, kind):
    assert (source_names(Layer(name)), layer_kind(Layer(name))) == (sources, kind)


def test_the_graph_follows_tensors_through_repeated_names_and_several_writers():
    layers = [
        layer("x", writes=["joined"]),
        layer("x", writes=["joined"]),
        layer("end", reads=["joined"]),
        layer("call", "shape_call", (), ()),
    ]
    run = engine_run(layer_info(layers))
    assert list(run.graph.ops) == ["x (input)", "x", "x (2)", "end", "call"]
    assert [tensor.op for tensor in run.graph.ops["end"].inputs] == ["x", "x (2)"]
    assert run.graph.outputs == ["end"]
    assert str(layer_specs(run.engine_exports[0])["x (input)"][0]) == "float16[1,8]"


@pytest.mark.parametrize(
    "fused",
    [
        f"{ENGINE}/{CONV}-conv:CONVOLUTION + PWN({ENGINE}/{RELU}-activation:ACTIVATION)",
        f"PartitionedCall/TRTEngineOp_007_001/{CONV}-conv:CONVOLUTION + {ENGINE}/{RELU}:ACTIVATION",
        f"{CONV} + {RELU}-activation",
        f"{{ForeignNode[{ENGINE}/{CONV}-pad:PADDING...{ENGINE}/{RELU}-a-b_0:SHUFFLE]}}",
    ],
    ids=["2.5+", "renumbered", "2.4", "foreign"],
)
def test_a_fused_layer_lists_its_tensorflow_ops(model, fused):
    run = attached(model, [f"{ENGINE}/_tftrt_constant_-0:CONSTANT", fused])
    (export,) = layers_view(run)["exports"]
    assert export["engine"] == ENGINE
    assert [each["ops"] for each in export["layers"]] == [[], [CONV, RELU]]


def test_an_unnamed_layer_is_known_by_its_output(model):
    run = attached(model, [layer("(Unnamed Layer* 3) [Activation]", writes=[f"{RELU}:0"])])
    assert layers_view(run)["exports"][0]["layers"][0]["ops"] == [RELU]


@pytest.mark.parametrize(
    "layers, bindings",
    [([CONV], ["input_1", "predictions"]), ([f"{ENGINE}/other/Conv2D-conv:CONVOLUTION"], BINDINGS)],
    ids=["by-way-of-onnx", "another-model"],
)
def test_another_engines_export_does_not_attach(model, layers, bindings):
    assert layer_totals(attached(model, layers, bindings))[0]["engine"] is None


def test_with_no_names_at_all_the_file_that_extract_wrote_tells_the_engine(model):
    (export,) = exports(
        {f"{ENGINE}.engine.layers.json": layer_info(["(Unnamed Layer* 1) [Scale]"], BINDINGS)}
    )
    assert match_engine(export, flatten(model).graph) == ENGINE
