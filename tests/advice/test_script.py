"""What the scripts say, and what they do before they import TensorFlow.

test_real_scripts.py runs them whole.
"""

import ast
import re
import subprocess
import sys

import pytest

from tests import edits
from tests.advice.script_text import constants
from tests.command import report, run
from tests.corpus import ALL_CASES, ROOT, corpus
from tests.made_up_graphs import graph_def, write
from tftrt_board.advice.script import write_script
from tftrt_board.advice.script.target import Api, Input, Target
from tftrt_board.model.graph import TensorSpec
from tftrt_board.model.settings import Settings

DEMO = ROOT / "demo_logs"
IMAGES = Input("images", TensorSpec("float32", (-1, -1, -1, 3)), None)


def script(path, *options):
    result = run("report", path, "--script", *options)
    assert result.status == 0, result.err
    return result.out


def made_up_script(tensorflow, api=Api.V2, inputs=(IMAGES,), key="serving_default", **settings):
    target = Target(api, tensorflow, key, list(inputs), ["out"], False)
    return write_script(target, Settings(**{"precision_mode": "FP16", **settings}))


def start(text, folder, *arguments):
    (folder / "convert.py").write_text(text)
    command = [sys.executable, "convert.py", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("case", ALL_CASES)
def test_a_script_is_short_and_fits_its_tensorflow(case):
    text = script(corpus(case))
    ast.parse(text, feature_version=(3, 5))
    assert len(text.splitlines()) <= 340
    assert ("TrtGraphConverterV2" in text) == case.startswith("tf2")
    assert ("conversion_params" in text) == case.startswith("tf2.5")
    assert ("TF_TRT_MAX_ALLOWED_ENGINES" in text) == case.startswith("tf2.1")
    set_late = re.findall(r'environ\["(\w+)', text[text.index("import tensorflow") :])
    assert set(set_late) <= {"TF_TRT_ALLOW_ENGINE_NATIVE_SEGMENT_EXECUTION", "TF_FORCE_GPU_ALLOW_GROWTH"}
    assert "Optimal" not in text


def test_each_input_has_its_name_dtype_and_range():
    assert constants(script(DEMO / "bert/default")) == {
        "SHAPES": [
            {"positions": [1, 128], "token_ids": [1, 128]},
            {"positions": [8, 128], "token_ids": [8, 128]},
        ],
        "DTYPES": {"positions": "int32", "token_ids": "int32"},
        "SIGNATURE": "serving_default",
    }


def test_a_given_shape_is_the_largest():
    shapes = constants(script(corpus("tf2.13-retinanet"), "--input-shape", "4,640,512,3"))["SHAPES"]
    assert shapes == [{"images": [1, 640, 512, 3]}, {"images": [4, 640, 512, 3]}]


def test_a_batch_given_for_one_input_holds_for_all():
    shapes = constants(script(ROOT / "demo_logs/bert/default", "--input-shape", "token_ids=32,128"))["SHAPES"]
    assert shapes[-1] == {"positions": [32, 128], "token_ids": [32, 128]}


def test_a_frozen_graph_has_tensors_and_outputs():
    assert constants(script(corpus("tf1.15-resnet50"))) == {
        "SHAPES": [{"input:0": [8, 224, 224, 3]}],
        "DTYPES": {"input:0": "float32"},
        "OUTPUTS": ["classes", "logits"],
    }


def test_a_graph_that_was_logged_from_a_saved_model_is_converted_as_one():
    text = script(corpus("events/tf2-summary-graph"))
    assert "TrtGraphConverterV2" in text and constants(text)["DTYPES"] == {"input_1": "float32"}


def test_with_no_plan_the_script_has_the_present_settings():
    assert "use_dynamic_shape=" not in script(corpus("tf2.13-mobilenet"))
    assert '"1000"' in script(corpus("tf2.13-bert-dynamic-uncapped"))


def test_tf1s_largest_batch_is_kept(tmp_path):
    graph = edits.frozen("tf1.15-ssd/trt_graph.pb")
    for engine in edits.engines(graph):
        engine.attr["cached_engine_batches"].list.i.append(32)
    plan = report(write(tmp_path / "graph.pb", graph))["plan"]
    assert "max_batch_size=32," in plan["script"] and "max_batch_size=32" in plan["kept"]
    assert constants(plan["script"])["SHAPES"][0]["image_tensor:0"][0] == 32


@pytest.mark.parametrize("cache, stated", [(None, "len(SHAPES)"), (4, "max(4, len(SHAPES))")])
def test_the_cache_holds_every_shape_that_is_built(cache, stated):
    assert f"maximum_cached_engines={stated}," in made_up_script((2, 13), maximum_cached_engines=cache)


@pytest.mark.parametrize(
    "tensorflow, api, key, has, lacks",
    [
        ((2, 3), Api.V2, "k", "TF_TRT_OP_BLACKLIST", "DENYLIST"),
        ((2, 4), Api.V2, "k", "TF_TRT_OP_DENYLIST", "BLACKLIST"),
        ((2, 3), Api.V1, None, "nodes_blacklist", "nodes_denylist"),
        ((2, 4), Api.V1, None, "nodes_denylist", "nodes_blacklist"),
        ((1, 12), Api.CONTRIB, None, "is_dynamic_op=True", "TF_TRT_"),
        ((1, 8), Api.CONTRIB, None, "max_batch_size", "is_dynamic_op"),
    ],
)
def test_names_follow_the_release(tensorflow, api, key, has, lacks):
    text = made_up_script(tensorflow, api, key=key, op_denylist=("Pad",), max_engines=0)
    assert has in text and lacks not in text


@pytest.mark.parametrize("api", Api)
@pytest.mark.parametrize("name", ['"""\nimport evil', "x'); evil('", "\\", "{braces}\r\x00", "入力\u2028"])
def test_names_from_the_model_stay_text(api, name):
    inputs = [Input(name, TensorSpec("float32", (1,)), None)]
    text = made_up_script((2, 13), api, inputs, key=name, op_denylist=(name,))
    found = constants(text)
    assert (found["SIGNATURE"], list(found["DTYPES"])) == (name, [name])
    assert text.isascii()
    plain = made_up_script((2, 13), api, [inputs[0]._replace(name="x")], key="x", op_denylist=("x",))
    assert [type(node) for node in ast.walk(ast.parse(text))] == [
        type(node) for node in ast.walk(ast.parse(plain))
    ]


def test_int8_does_not_start_without_real_data(tmp_path):
    result = start(script(corpus("tf1.15-resnet50-int8-uncalibrated")), tmp_path, "in.pb", "out.pb")
    assert result.returncode == 1 and result.stderr.startswith("INT8 needs real calibration data.")


def test_an_input_of_unknown_rank_must_be_filled_in(tmp_path):
    model = write(tmp_path / "model.pb", graph_def([("x", "Placeholder", []), ("y", "Relu", ["x"])]))
    assert "Fill in SHAPES" in start(script(model), tmp_path, "in.pb", "out.pb").stderr


def test_several_runs_are_named_and_one_can_be_chosen():
    result = run("report", DEMO / "bert", "--script")
    assert (result.status, result.out) == (2, "")
    names = ("default", "dynamic", "dynamic-uncapped", "fixed")
    assert result.err.split()[-4:] == [f"--run={name}" for name in names]
    assert script(DEMO / "bert", "--run=default") == script(DEMO / "bert/default")


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ([corpus("tf2.13-lstm/convert.log")], "is written for a model"),
        ([DEMO / "bert", "--run", "none"], "no run named 'none', only default,"),
        ([DEMO / "bert/default", "--max-engines", "3"], "takes no threshold"),
        ([DEMO / "bert/default", "--json"], "not allowed with"),
    ],
)
def test_a_script_that_cannot_be_written_says_why(arguments, cause):
    result = run("report", *arguments, "--script")
    assert (result.status, result.out) == (2, "") and cause in result.err


def test_inputs_that_are_declared_alike_get_the_sizes_that_one_is_known_to_have():
    ids, mask = (Input(name, TensorSpec("int32", (-1, -1)), None, name) for name in ("ids", "mask"))
    target = Target(
        Api.V2, (2, 13), "serving_default", [ids, mask], [], False, [{"ids": (2, 77)}, {"ids": (16, 9)}]
    )
    assert constants(write_script(target, Settings()))["SHAPES"] == [
        {"ids": [16, 77], "mask": [16, 77]},
        {"ids": [16, 9], "mask": [16, 9]},
    ]
