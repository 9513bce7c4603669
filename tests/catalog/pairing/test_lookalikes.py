"""Models that share their names, and graphs that only look like conversions. All are made up."""

import shutil

import pytest
from tensorboard.compat.proto import types_pb2

from tests import edits
from tests.command import report, run, run_json
from tests.corpus import corpus
from tests.made_up_graphs import dense_net, graph_def, write
from tests.made_up_logs import NO_TENSORRT


def pairs(folder, **graphs):
    for name, graph in graphs.items():
        write(folder / name, graph)
    runs = run_json("report", folder)["runs"]
    return {each["name"]: [pairing["source"] for pairing in each["pairings"]] for each in runs}


def test_a_frozen_copy_is_no_conversion():
    folder = corpus("faults/frozen-copy")
    runs = run_json("report", folder)["runs"]
    assert {each["name"]: each["pairings"] for each in runs} == {"frozen.pbtxt": [], "trained.pbtxt": []}
    forced = report(folder / "frozen.pbtxt", "--original", folder / "trained.pbtxt")
    for each in (*runs, forced):
        assert {op["reason"]["code"] for op in each["native"]} == {"unknown"}


def test_another_architecture_is_no_original():
    runs = run_json("report", corpus("faults/other-architecture"))["runs"]
    assert {each["name"]: each["nodes_before"] for each in runs} == {
        "converted.pbtxt": None,
        "unrelated.pbtxt": None,
    }


@pytest.mark.parametrize("stage", ["trained", "frozen"])
def test_the_same_model_is_the_original(tmp_path, stage):
    assert pairs(tmp_path, after=dense_net(stage="traced"), before=dense_net(stage=stage)) == {
        "after": ["before"]
    }


@pytest.mark.parametrize(
    "difference, objection",
    [
        ({"widths": (8, 8, 10)}, "its dense_2/MatMul has weights of shape [8, 10], not [8, 8]"),
        ({"widths": (8, 8, 10), "stage": "trained"}, "has weights of shape [8, 10]"),
        ({"widths": (8, 8, 8, 8)}, "its y is at layer 4, not at layer 3"),
        ({"widths": (8, 8)}, "it has 2 of the conversion's 3 MatMul ops"),
        ({"activation": "Tanh"}, "it has 0 of the conversion's 3 Relu ops"),
        ({"join": "Minimum"}, "its dense_0/join is of type Minimum, not Maximum"),
    ],
)
def test_a_lookalike_is_an_original_only_by_force(tmp_path, difference, objection):
    after, other = tmp_path / "after", tmp_path / "other"
    assert pairs(tmp_path, after=dense_net(stage="traced"), other=dense_net(**difference)) == {
        "after": [],
        "other": [],
    }
    forced = run("report", after, "--original", other)
    assert forced.status == 0 and "Original: " in forced.out and objection in forced.err
    imported = run("import", after, "--original", other, "--logdir", tmp_path / "run")
    assert imported.status == 0 and objection in imported.err


def test_the_real_original_beats_a_nearer_lookalike(tmp_path):
    write(tmp_path / "far/away/before", dense_net())
    found = pairs(tmp_path, after=dense_net(stage="traced"), other=dense_net((4, 4, 4)))
    assert found == {"after": ["far/away/before"], "other": []}


def test_of_several_given_originals_the_right_one_attaches(tmp_path):
    after = write(tmp_path / "after", dense_net(stage="traced"))
    right, wrong = write(tmp_path / "right", dense_net()), write(tmp_path / "wrong", dense_net((4, 4, 4)))
    (pairing,) = report(after, "--original", right, "--original", wrong)["pairings"]
    assert pairing["source"].endswith("right")


def test_lookalikes_in_one_event_file_are_two_runs(tmp_path):
    graphs = [dense_net(), dense_net((4, 4, 4))]
    edits.write_events(
        tmp_path / "run", *(edits.event(graph_def=each.SerializeToString()) for each in graphs)
    )
    assert len(pairs(tmp_path)) == 2


@pytest.mark.parametrize(
    "larger, is_original",
    [
        pytest.param({}, True, id="the same, before folding"),
        pytest.param({"stage": "trained"}, False, id="with variables"),
        pytest.param({"widths": (8, 8, 8, 8)}, False, id="deeper"),
        pytest.param({"widths": (8, 8, 8, 8), "stage": "folded"}, False, id="deeper and folded"),
        pytest.param({"widths": (4, 4, 4)}, False, id="narrower"),
    ],
)
def test_without_traces_a_conversion_is_a_frozen_graph_folded(tmp_path, larger, is_original):
    found = pairs(tmp_path, smaller=dense_net(stage="folded"), larger=dense_net(**larger))
    assert found["smaller"] == (["larger"] if is_original else [])


@pytest.mark.parametrize("stage, is_converted", [("trained", False), ("frozen", False), ("folded", True)])
def test_grapplers_traces_count_only_in_a_frozen_and_folded_graph(tmp_path, stage, is_converted):
    graph = dense_net(stage=stage)
    graph.node.add(name="ConstantFolding/scale", op="Const")
    text = run("report", write(tmp_path / "graph.pb", graph)).out
    assert ("no sign of a conversion" not in text) == is_converted


def refusals(op_type):
    line = "Not a TF-TRT candidate, (Op type: {}), (Op name: dense_{}/join), (Reason: made up)\n"
    return "".join(line.format(op_type, index) for index in range(3))


def terse(op_types):
    return "There are 3 ops of 2 different types in the graph that are not converted to TensorRT: " + (
        f"{op_types}, (For more"
    )


@pytest.mark.parametrize(
    "lines, is_its_own",
    [
        (refusals("Maximum"), True),
        (refusals("Minimum"), False),
        (terse("Maximum, NoOp"), True),
        (terse("MirrorPad, NoOp"), False),
        (terse("Maximum, Conv2D"), False),
    ],
)
def test_a_log_must_have_the_models_op_types(tmp_path, lines, is_its_own):
    (tmp_path / "log").write_text(f"{lines}\nNumber of TensorRT candidate segments: 0\n")
    assert pairs(tmp_path, model=dense_net(stage="traced"))["model"] == (["log"] if is_its_own else [])


@pytest.mark.parametrize("stage", ["trained", "traced"])
def test_a_neighbours_warning_of_missing_tensorrt_attaches_only_if_given(tmp_path, stage):
    (tmp_path / "train.log").write_text(f"{NO_TENSORRT}\nEpoch 1\n")
    assert pairs(tmp_path, model=dense_net(stage=stage)) == {"model": []}
    given = report(tmp_path / "model", "--log", tmp_path / "train.log")
    assert "tensorrt_missing" in [finding["code"] for finding in given["findings"]]


def test_that_warning_attaches_from_the_log_of_a_conversion(tmp_path):
    (tmp_path / "log").write_text(f"{NO_TENSORRT}\nNumber of TensorRT candidate segments: 0\n")
    assert pairs(tmp_path, model=dense_net(stage="traced")) == {"model": ["log"]}


def test_a_log_that_names_nothing_stays_apart_from_a_model_that_has_its_own(tmp_path):
    shutil.copytree(corpus("tf1.15-resnet50"), tmp_path / "resnet")
    shutil.copytree(corpus("faults/running-against"), tmp_path / "other")
    assert pairs(tmp_path) == {
        "resnet/trt_graph.pb": ["resnet/frozen_graph.pb", "resnet/convert.log"],
        "other/run.log": [],
    }


@pytest.mark.parametrize("shape, owner", [("4,128,256", "bert"), ("4,96,96,3", "mobilenet"), ("4,7", None)])
def test_a_serving_log_goes_by_its_input_shapes_where_engine_names_agree(tmp_path, shape, owner):
    for model in ("bert", "mobilenet"):
        shutil.copytree(corpus(f"tf2.13-{model}/converted"), tmp_path / "models" / model)
    (tmp_path / "logs").mkdir()
    line = f"Building a new TensorRT engine for TRTEngineOp_000_000 with input shapes: [[{shape}]]"
    (tmp_path / "logs/serve.log").write_text(line)
    paired = [name for name, sources in pairs(tmp_path).items() if sources]
    assert paired == ([f"models/{owner}"] if owner else [])


def test_another_conversions_save_adds_nothing_to_a_model_with_its_own_log(tmp_path):
    shutil.copytree(corpus("tf2.13-lstm"), tmp_path / "lstm")
    shutil.copytree(corpus("faults/not-built-at-save"), tmp_path / "other")
    assert pairs(tmp_path)["lstm/converted"] == ["lstm/original", "lstm/convert.log"]


def conv_net(
    stage="frozen", strides=(1, 2, 2, 1), layout="NHWC", shape=(-1, 32, 32, 3), dtype="FLOAT", pools=0
):
    pooling = [
        (f"pool_{n}/MaxPool", "MaxPool", [f"pool_{n - 1}/MaxPool" if n else "x"]) for n in range(pools)
    ]
    graph = graph_def(
        [
            ("x", "Placeholder", []),
            *pooling,
            ("ConstantFolding/kernel" if stage == "traced" else "kernel", "Const", []),
            ("conv/Relu", "Relu", ["conv/Conv2D"]),
        ]
    )
    conv = graph.node.add(name="conv/Conv2D", op="Conv2D", input=[graph.node[-3].name, graph.node[-2].name])
    conv.attr["strides"].list.i.extend(strides)
    conv.attr["data_format"].s = layout.encode()
    graph.node[0].attr["dtype"].type = types_pb2.DataType.Value(f"DT_{dtype}")
    for size in shape:
        graph.node[0].attr["shape"].shape.dim.add(size=size)
    return graph


@pytest.mark.parametrize(
    "difference, objection",
    [
        ({"strides": (1, 1, 1, 1)}, "its conv/Conv2D has strides of [1, 1], not [2, 2]"),
        ({"shape": (-1, 64, 64, 3)}, "its input x is float32[?,64,64,3], not float32[?,32,32,3]"),
        ({"dtype": "HALF"}, "its input x is float16[?,32,32,3]"),
        ({"pools": 1}, "its conv/Conv2D is at layer 2, not at layer 1"),
    ],
)
def test_the_same_layers_with_other_strides_inputs_or_poolings(tmp_path, difference, objection):
    assert pairs(tmp_path, after=conv_net("traced"), other=conv_net(**difference))["after"] == []
    assert objection in run("report", tmp_path / "after", "--original", tmp_path / "other").err


def test_the_layout_pass_and_fixed_sizes_do_not_hide_the_original(tmp_path):
    after = conv_net("traced", strides=(1, 1, 2, 2), layout="NCHW", shape=(8, 32, 32, 3))
    assert pairs(tmp_path, after=after, before=conv_net(shape=(1, -1, -1, 3))) == {"after": ["before"]}


def traced_trial(*extra_layers):
    """Made up as Keras traces a function, with its variables as arguments."""
    nodes = [("x", "Placeholder", []), ("kernel", "Placeholder", []), ("read", "ReadVariableOp", ["kernel"])]
    steps = [(f"dense/step_{n}", "Mul", ["x", "read"]) for n in range(12)]
    return graph_def([*nodes, *steps, *extra_layers])


@pytest.mark.parametrize(
    "trials",
    [
        (dense_net(stage="trained"), dense_net((8, 8, 8, 8), stage="trained")),
        (dense_net(), dense_net((8, 8, 8, 8))),
        (
            traced_trial(("rate", "Const", [])),
            traced_trial(("rate", "Neg", ["x"]), ("drop", "Abs", ["rate"])),
        ),
    ],
    ids=["with variables", "frozen", "traced"],
)
def test_sibling_trials_are_two_runs(tmp_path, trials):
    for index, graph in enumerate(trials):
        write(tmp_path / f"trial{index}/graph.pb", graph)
    assert [each["pairings"] for each in run_json("report", tmp_path)["runs"]] == [[], []]
