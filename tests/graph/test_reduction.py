"""Each step of the node-count reduction, against counts that owe nothing to tftrt_board."""

import pytest
from tensorboard.compat.proto import graph_pb2

from tests import edits
from tests import made_up_graphs as made_up
from tests.command import cached_report, report, run
from tests.corpus import converted, corpus, expected
from tests.made_up_graphs import add_engine

# The other TF2 originals have While ops, whose bodies the counting below does not open.
WITH_AN_ORIGINAL = [
    "tf1.15-resnet50",
    "tf1.15-resnet50-no-gpu",
    "tf1.15-ssd",
    "tf2.13-bert",
    "tf2.13-float64-no-engines",
    "tf2.13-mobilenet",
    "tf2.13-resnet152v2",
    "tf2.13-style-capped",
]


def steps_in(reported):
    return {step["step"]: step["nodes"] for step in reported["reduction"]}


def steps(*arguments):
    return steps_in(report(*arguments))


def functions_of(graph):
    return {function.signature.name: function for function in graph.library.function}


def only_call(nodes):
    (call,) = [node for node in nodes if node.op.endswith("PartitionedCall")]
    return call


def serving_function(meta):
    output = next(iter(meta.signature_def["serving_default"].outputs.values()))
    call = only_call(node for node in meta.graph_def.node if node.name == output.name.split(":")[0])
    return functions_of(meta.graph_def)[call.attr["f"].func.name]


def original_names(case):
    """For a SavedModel: the serving function's arguments and nodes, with its one call inlined."""
    if case.startswith("tf1"):
        return {node.name for node in edits.frozen(f"{case}/frozen_graph.pb").node}
    meta = edits.meta_graph(case, "original")
    serving = serving_function(meta)
    call = only_call(serving.node_def)
    model = functions_of(meta.graph_def)[call.attr["f"].func.name]
    arguments = {argument.name for argument in serving.signature.input_arg}
    around_the_call = {node.name for node in serving.node_def} - {call.name}
    return arguments | around_the_call | {f"{call.name}/{node.name}" for node in model.node_def}


def converted_names(case):
    """Of the native nodes, of the nodes that are only in engines, and of the engines."""
    if case.startswith("tf1"):
        graph = graph_pb2.GraphDef.FromString(converted(case).read_bytes())
        nodes, arguments = graph.node, set()
    else:
        meta = edits.meta_graph(case)
        graph, call = meta.graph_def, only_call(serving_function(meta).node_def)
        body = functions_of(graph)[call.attr["f"].func.name]
        nodes, arguments = body.node_def, {argument.name for argument in body.signature.input_arg}
    functions = functions_of(graph)
    engines = [node for node in nodes if node.op == "TRTEngineOp"]
    segments = [functions[engine.attr["segment_func"].func.name] for engine in engines]
    native = arguments | {node.name for node in nodes if node.op != "TRTEngineOp"}
    inside = {node.name for segment in segments for node in segment.node_def}
    return native, inside - native, {engine.name for engine in engines}


@pytest.mark.parametrize("case", WITH_AN_ORIGINAL)
def test_real_conversions_step_by_step(case):
    before = original_names(case)
    native, moved, engines = converted_names(case)
    assert len(engines) == expected(case)["engine_count"]
    ending = {"moved": -len(moved), "engines": len(engines), "after": len(native) + len(engines)}
    segmented = native | moved
    assert steps_in(cached_report(corpus(case))) == {
        "before": len(before),
        "removed": -len(before - segmented),
        "added": len(segmented - before),
        **ending,
    }
    assert steps_in(cached_report(converted(case))) == {"segmented": len(segmented), **ending}


# The graphs below are made up, and small enough to count by eye. A node is (name, op type, inputs).
INPUT = ("x", "Placeholder", [])
WEIGHT = ("w", "Const", [])


def saved(folder, conversion, original_nodes=None):
    """The command's arguments for a conversion and, if there is one, its original."""
    path = made_up.write(folder / "converted.pb", conversion)
    if original_nodes is None:
        return [path]
    return [path, "--original", made_up.write(folder / "original.pb", made_up.graph_def(original_nodes))]


def two_engines_that_share_a_const(*native):
    graph = made_up.graph_def([INPUT, ("gap", "Erf", ["TRTEngineOp_0"]), *native])
    add_engine(graph, "TRTEngineOp_0", "x", [WEIGHT, ("a", "Mul", ["input", "w"])])
    add_engine(graph, "TRTEngineOp_1", "gap", [WEIGHT, ("b", "Mul", ["input", "w"])])
    return graph


SHARED_CONST = [INPUT, WEIGHT, ("a", "Mul", ["x", "w"]), ("gap", "Erf", ["a"]), ("b", "Mul", ["gap", "w"])]


def test_a_const_that_two_engines_copy_moves_once(tmp_path):
    arguments = saved(tmp_path, two_engines_that_share_a_const(), SHARED_CONST)
    assert steps(*arguments) == {"before": 5, "removed": 0, "added": 0, "moved": -3, "engines": 2, "after": 4}
    assert report(*arguments)["nodes_in_engines"] == 4


def test_a_const_that_also_stays_native_has_not_moved(tmp_path):
    conversion = two_engines_that_share_a_const(WEIGHT, ("y", "Atan2", ["TRTEngineOp_1", "w"]))
    arguments = saved(tmp_path, conversion, [*SHARED_CONST, ("y", "Atan2", ["b", "w"])])
    assert steps(*arguments) == {"before": 6, "removed": 0, "added": 0, "moved": -2, "engines": 2, "after": 6}


def test_without_an_original_the_steps_start_at_what_was_segmented(tmp_path):
    arguments = saved(tmp_path, two_engines_that_share_a_const())
    assert steps(*arguments) == {"segmented": 5, "moved": -3, "engines": 2, "after": 4}


def test_the_scopes_of_importing_and_calling_do_not_make_a_node_new(tmp_path):
    scope = "import/StatefulPartitionedCall/"
    original = [(scope + name, op, [scope + each for each in inputs]) for name, op, inputs in SHARED_CONST]
    arguments = saved(tmp_path, two_engines_that_share_a_const(), original)
    assert steps(*arguments) == {"before": 5, "removed": 0, "added": 0, "moved": -3, "engines": 2, "after": 4}


def test_layout_nodes_are_added_on_both_sides_of_an_engines_edge(tmp_path):
    original = [
        INPUT,
        WEIGHT,
        ("w/read", "Identity", ["w"]),
        ("a", "Mul", ["x", "w/read"]),
        ("y", "Relu", ["a"]),
    ]
    there, back = "PermConstNHWCToNCHW-LayoutOptimizer", "PermConstNCHWToNHWC-LayoutOptimizer"
    first, last = "a-0-TransposeNHWCToNCHW-LayoutOptimizer", "y-0-0-TransposeNCHWToNHWC-LayoutOptimizer"
    conversion = made_up.graph_def([INPUT, (there, "Const", []), (first, "Transpose", ["x", there])])
    inside = [WEIGHT, ("a", "Mul", ["input", "w"]), ("y", "Relu", ["a"])]
    add_engine(
        conversion, "TRTEngineOp_0", first, [*inside, (back, "Const", []), (last, "Transpose", ["y", back])]
    )
    arguments = saved(tmp_path, conversion, original)
    assert steps(*arguments) == {
        "before": 5,
        "removed": -1,
        "added": 4,
        "moved": -5,
        "engines": 1,
        "after": 4,
    }


def test_an_engine_of_unknown_contents_leaves_removed_and_moved_together(tmp_path):
    original = [INPUT, WEIGHT, ("a", "Mul", ["x", "w"]), ("b", "Relu", ["a"]), ("out", "Softmax", ["b"])]
    arguments = saved(tmp_path, made_up.opaque_engine(), original)
    assert steps(*arguments) == {"before": 5, "removed": -3, "added": 0, "moved": 0, "engines": 1, "after": 3}
    assert "removed, folded or moved into engines" in " ".join(run("report", *arguments).out.split())


def test_an_engine_of_unknown_contents_and_no_original_leave_only_the_last_step(tmp_path):
    assert steps(*saved(tmp_path, made_up.opaque_engine())) == {"after": 3}
