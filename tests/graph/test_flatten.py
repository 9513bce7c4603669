"""Inlining and flow order, on real graphs and on made-up ones with calls that go wrong."""

import random

import pytest

from tests import edits
from tests.analyses import cached_run
from tests.command import cached_report, report
from tests.corpus import converted, corpus
from tests.made_up_graphs import chain, graph_def
from tftrt_board.catalog import load_run
from tftrt_board.graph.counts import count
from tftrt_board.graph.flatten import flatten
from tftrt_board.graph.flow import predecessors, trace_flow
from tftrt_board.model import limits
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Tensor


def flat(graph):
    return flatten(edits.stored(graph)).graph


def add_function(graph, name, nodes, result):
    signature = {"name": name, "input_arg": [{"name": "arg"}], "output_arg": [{"name": "out"}]}
    return graph.library.function.add(
        signature=signature, node_def=graph_def(nodes).node, ret={"out": result}
    )


def calling(*functions):
    """Each function is called by an op of its name."""
    graph = graph_def([("x", "Placeholder", []), ("call", "f0", ["x"]), ("y", "Relu", ["call"])])
    for index, (nodes, result) in enumerate(functions):
        add_function(graph, f"f{index}", nodes, result)
    return graph


def test_a_call_is_inlined_under_its_name_and_named_outputs_become_ports():
    graph = flat(calling(([("top", "TopKV2", ["arg"]), ("neg", "Neg", ["top:indices:0"])], "neg:y:0")))
    assert list(graph.ops) == ["x", "call/top", "call/neg", "y"]
    assert graph.ops["call/neg"].inputs == [Tensor("call/top", 1)]
    assert graph.ops["y"].inputs == [Tensor("call/neg", 0)]


def test_the_bodies_of_a_loop_count_once_and_unreached_functions_not_at_all():
    graph = graph_def([("x", "Placeholder", []), ("loop", "While", ["x"]), ("y", "Relu", ["loop"])])
    for name in ("cond", "body", "unreached"):
        add_function(graph, name, [("step", "Neg", ["arg"])], "step:y:0")
    graph.node[1].attr["cond"].func.name, graph.node[1].attr["body"].func.name = "cond", "body"
    result = flat(graph)
    assert count(result).ops_native == 4
    assert trace_flow(result).in_loop == {"loop/cond/step", "loop/body/step"}


def test_an_original_is_inlined_to_the_converters_names():
    analysis = load_run(corpus("tf2.13-float64-no-engines"))
    names = [
        {op.name for op in graph.ops.values() if not op.is_plumbing}
        for graph in (analysis.graph, analysis.run.original)
    ]
    assert "StatefulPartitionedCall/mlp/dense/MatMul" in names[0] == names[1]


@pytest.mark.parametrize(
    "graph, cause",
    [
        (graph_def([("y", "Relu", ["nowhere"])]), "'nowhere', which is not in the graph"),
        (graph_def([("a", "Relu", ["b"]), ("b", "Relu", ["a"])]), "cycle"),
        (graph_def([("a", "Const", []), ("a", "Relu", [])]), "two nodes are named 'a'"),
        (graph_def([("call", "PartitionedCall", [])]), "which the file does not have"),
        (calling(([("again", "f0", ["arg"])], "again:out:0")), "'f0' calls itself"),
        (calling(([("a", "f1", ["arg"])], "arg"), ([("b", "f0", ["arg"])], "arg")), "calls itself"),
        (calling(*[([("a", f"f{n + 1}", ["arg"])], "arg") for n in range(2000)]), "nested deeper"),
        (
            calling(*[([(name, f"f{n + 1}", ["arg"]) for name in "ab"], "arg") for n in range(50)]),
            f"{limits.MAX_NODES:,} nodes",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_graph_is_refused_with_its_cause(graph, cause):
    with pytest.raises(InputError, match=cause):
        flat(graph)


def test_a_chain_50000_ops_deep():
    graph = flat(chain(50_000))
    assert len(trace_flow(graph).longest_path) == 50_000


@pytest.mark.parametrize("case", ["tf2.13-retinanet", "tf2.13-bert"])
@pytest.mark.parametrize("seed", range(3))
def test_node_order_changes_nothing(tmp_path, case, seed):
    meta = edits.meta_graph(case)
    graph = meta.graph_def
    for nodes in (
        graph.node,
        *(function.node_def for function in graph.library.function),
        graph.library.function,
    ):
        shuffled = [type(node).FromString(node.SerializeToString()) for node in nodes]
        random.Random(seed).shuffle(shuffled)
        del nodes[:]
        nodes.extend(shuffled)
    assert report(edits.save_model(tmp_path, meta)) == cached_report(converted(case))


@pytest.mark.parametrize(
    "case, path_engines", [("tf2.13-retinanet", 4), ("tf2.13-lstm", 1), ("tf1.15-ssd", 3)]
)
def test_producers_come_first_even_around_loops(case, path_engines):
    analysis = cached_run(converted(case))
    place = {op_id: index for index, op_id in enumerate(analysis.graph.ops)}
    assert all(
        place[source] < place[op_id]
        for op_id, sources in predecessors(analysis.graph).items()
        for source in sources
    )
    assert analysis.flow.path_engines == path_engines
