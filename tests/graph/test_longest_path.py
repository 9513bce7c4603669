"""The path through the most engines, on made-up graphs that can be followed by eye."""

import pytest

from tests.command import report
from tests.made_up_graphs import add_engine, converted_chain, graph_def, write


def longest_path(folder, graph):
    path = report(write(folder / "graph.pb", graph))["longest_path"]
    return path["engines"], path["switches"]


@pytest.mark.parametrize(
    "parts, engines, switches",
    [
        ([3], 1, 0),
        (["Erf", 3], 1, 1),
        ([3, "Erf"], 1, 1),
        ([3, "Identity"], 1, 0),
        ([3, 3], 2, 0),
        (["Erf", "Erf", 3, "Erf", 3, "Erf"], 2, 4),
    ],
)
def test_a_switch_is_a_step_into_or_out_of_tensorrt(tmp_path, parts, engines, switches):
    assert longest_path(tmp_path, converted_chain(*parts)) == (engines, switches)


def add_function_of_one_engine(graph, name):
    engine = f"TRTEngineOp_{name}"
    add_engine(graph, engine, "arg", [("inner", "Relu", ["input"])])
    signature = {"name": name, "input_arg": [{"name": "arg"}], "output_arg": [{"name": "out"}]}
    result = {"out": f"{engine}:out_tensor:0"}
    graph.library.function.add(signature=signature, node_def=[graph.node.pop()], ret=result)


@pytest.mark.parametrize("inputs, engines", [(["x"], 1), (["x", "^TRTEngineOp_0"], 2)])
def test_the_ops_of_a_call_wait_for_what_the_call_did(tmp_path, inputs, engines):
    graph = converted_chain(3)
    add_function_of_one_engine(graph, "called")
    graph.MergeFrom(graph_def([("call", "called", inputs)]))
    assert longest_path(tmp_path, graph)[0] == engines


def test_a_branch_reads_the_inputs_after_the_condition(tmp_path):
    graph = converted_chain(3)
    graph.MergeFrom(graph_def([("flag", "Placeholder", []), ("choice", "If", ["flag", "TRTEngineOp_0"])]))
    choice = graph.node[-1]
    for branch in ("then_branch", "else_branch"):
        choice.attr[branch].func.name = branch
        add_function_of_one_engine(graph, branch)
    assert longest_path(tmp_path, graph)[0] == 2
