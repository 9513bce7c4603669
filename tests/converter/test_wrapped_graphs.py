"""Real conversions, edited as importing or calling them would."""

from tensorboard.compat.proto.tensor_shape_pb2 import TensorShapeProto

from tests import edits
from tests.command import report, run_json
from tests.corpus import corpus
from tests.made_up_graphs import graph_def, write


def test_a_log_explains_a_graph_that_was_imported_under_a_scope(tmp_path):
    case = "tf1.15-resnet50-no-gpu"
    graph = edits.frozen(f"{case}/trt_graph.pb")
    for node in graph.node:
        node.name, node.input[:] = f"import/{node.name}", [f"import/{name}" for name in node.input]
    run = report(write(tmp_path / "graph.pb", graph), "--log", corpus(f"{case}/convert.log"))
    assert {op["reason"]["evidence"] for op in run["native"]} == {"log"}


def test_ops_around_the_converted_function_are_not_blamed_on_the_converter(tmp_path):
    library = edits.meta_graph("tf2.13-mobilenet").graph_def.library
    graph = graph_def([("x", "Placeholder", []), ("call", "PartitionedCall", ["x"]), ("y", "Relu", ["call"])])
    graph.node[0].attr["shape"].shape.MergeFrom(TensorShapeProto(dim=[{"size": n} for n in (-1, 96, 96, 3)]))
    graph.library.function.extend(each for each in library.function if "traced" not in each.signature.name)
    graph.node[1].attr["f"].func.name = next(
        f.signature.name for f in library.function if "wrapper" in f.signature.name
    )
    path = write(tmp_path / "graph.pb", graph)
    (predicted,) = run_json("what-if", path, "--dynamic-shape")["runs"]
    for run in (report(path), predicted):
        (op,) = run["native"]
        assert (op["name"], "never saw it" in op["reason"]["explanation"]) == ("y", True)


def test_weights_behind_a_switch_are_a_matter_of_control_flow(tmp_path):
    nodes = [("x", "Placeholder", []), ("on", "Placeholder", []), ("w", "Const", [])]
    nodes += [
        ("switch", "Switch", ["w", "on"]),
        ("conv", "Conv2D", ["x", "switch:1"]),
        ("y", "Identity", ["conv"]),
    ]
    graph = graph_def(nodes)
    for shape in (graph.node[0].attr["shape"].shape, graph.node[2].attr["value"].tensor.tensor_shape):
        shape.MergeFrom(TensorShapeProto(dim=[{"size": 4}] * 4))
    assert {op["reason"]["code"] for op in report(write(tmp_path / "graph.pb", graph))["native"]} == {
        "control_flow"
    }
