"""What `convert` builds for, with a made-up model and TensorFlow. test_real_converter.py has real ones."""

import numpy as np
import pytest
from tensorboard.compat.proto import meta_graph_pb2, types_pb2
from tensorboard.compat.proto.attr_value_pb2 import AttrValue

from tests import edits
from tests.command import run
from tests.corpus import converted
from tftrt_board.catalog import load_run

DECLARED = {
    "Image": (types_pb2.DT_FLOAT, [-1, -1, 3]),
    "ids": (types_pb2.DT_INT32, [-1, 5]),
    "scale": (types_pb2.DT_FLOAT, []),
}
ARGUMENTS = {"ids": "int32", "scale": "float32", "Image": "float32"}  # in an order of their own


def save_model(folder, declared):
    meta = meta_graph_pb2.MetaGraphDef()
    for key, (dtype, dims) in declared.items():
        shape = {"dim": [{"size": size} for size in dims]}
        attr = {"dtype": AttrValue(type=dtype), "shape": AttrValue(shape=shape)}
        meta.graph_def.node.add(name=f"fed_{key}", op="Placeholder", attr=attr)
        meta.signature_def["serving_default"].inputs[key].name = f"fed_{key}:0"
    meta.graph_def.node.add(name="y", op="IdentityN", input=[f"fed_{key}" for key in declared])
    meta.signature_def["serving_default"].outputs["y"].name = "y:0"
    edits.save_model(folder, meta)


def example(name, batch=2, value=7, **changes):
    arrays = {"Image": np.full([batch, 4, 3], float(value)), "ids": np.ones([batch, 5], "int64"), "scale": 2}
    np.savez(name, **{key: array for key, array in {**arrays, **changes}.items() if array is not None})
    return f"--example={name}.npz"


@pytest.fixture
def convert(tmp_path, monkeypatch, made_up_tensorflow):
    monkeypatch.chdir(tmp_path)
    save_model(tmp_path / "net", DECLARED)

    def convert(*arguments, **facts):
        made_up_tensorflow(**{"inputs": ARGUMENTS, "dynamic": True, **facts})
        result = run("convert", "net", "--logdir", "runs", *arguments)
        return result.status, result.out + result.err

    return convert


def calls(purpose):
    lines = load_run("runs").run.recording.log_text.splitlines()
    return [line.partition(": ")[2] for line in lines if line.startswith(f"{purpose}:")]


def cache_size():
    return load_run("runs").run.recording.settings.maximum_cached_engines


SHAPES = ["--input-shape=image=1,4,3", "--input-shape=Image=8,6,3", "--input-shape=Image=1,4,3"]


def test_each_shape_is_built_once_and_the_cache_holds_all(convert):
    status, text = convert(*SHAPES, "--save", "kept")
    assert status == 0 and "net/default" in text
    assert calls("build") == [
        "int32[1, 5]=0 float32[]=0 float32[1, 4, 3]=0",
        "int32[8, 5]=0 float32[]=0 float32[8, 6, 3]=0",
    ]
    assert cache_size() == 2 and "maximum_cached_engines was raised to 2" in text
    assert "no engine built" not in text


def test_a_cache_size_that_was_chosen_is_kept_with_a_warning(convert):
    text = convert(*SHAPES, "--maximum-cached-engines", "1")[1]
    assert cache_size() == 1 and "keeps only the last 1" in text


def test_dynamic_shapes_need_no_larger_cache(convert):
    text = convert(*SHAPES, "--dynamic-shape")[1]
    assert len(calls("build")) == 2 and cache_size() == 1 and "maximum_cached_engines" not in text


def test_the_engines_said_to_be_built_are_those_in_the_saved_model(convert, tmp_path):
    saved = edits.copy(converted("tf2.13-mobilenet-denylist"), tmp_path / "built")
    engines = list(load_run(saved).graph.engines)
    edits.write_asset(saved, engines[0], [1, 4, 3])
    text = convert(SHAPES[0], converted=str(saved))[1]
    assert f"Built 1 of {len(engines)} engines, for: Image=1,4,3 ids=1,5 scale=scalar." in text
    assert "The others failed to build" in text


def test_int8_calibrates_on_the_examples_alone(convert):
    examples = [example("a", value=7), example("b", value=9, label=[1, 0]), example("c", batch=3)]
    status, text = convert("--precision-mode", "INT8", *examples, SHAPES[0])
    assert status == 0 and "Calibrated on 2 of 3 example files. The others have another shape" in text
    assert calls("calibrate") == [f"int32[2, 5]=1 float32[]=2 float32[2, 4, 3]={value}" for value in (7, 9)]
    assert [call.split()[0] for call in calls("build")] == ["int32[2,", "int32[3,", "int32[1,"]


def test_int8_is_never_calibrated_on_made_up_values(convert):
    status, text = convert("--precision-mode", "INT8", SHAPES[0])
    assert status == 2 and "needs your input data" in text and "--example" in text


def test_a_lone_input_needs_no_name(convert, tmp_path):
    save_model(tmp_path / "net", {"x": (types_pb2.DT_FLOAT, [-1, 3])})
    np.savez("one", np.ones([2, 3]))
    assert convert("--example", "one.npz", "--input-shape", "4,3", inputs={"x": "float32"})[0] == 0
    assert calls("build") == ["float32[2, 3]=1", "float32[4, 3]=0"]


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--input-shape=1,4,3"], "write it as NAME=DIMS"),
        (["--input-shape=picture=1,4,3"], "no input named 'picture'. The model's inputs are: Image (float32"),
        (["--input-shape=Image=1,4,4"], "does not fit the input Image, which is float32[?,?,3]"),
        (["--input-shape=Image=4,3"], "does not fit"),
        (["--input-shape=Image=-1,4,3"], "is not a shape"),
        (["--input-shape=ids=1,5"], "add --input-shape Image=DIMS"),
        ([*SHAPES[1:], "--input-shape=ids=1,5"], "not 2 for Image, 1 for ids"),
        (["--example=nowhere.npz"], "nowhere.npz: No such file"),
        (["--example=net/saved_model.pb"], "is not a whole .npz file"),
        ({"ids": None}, "has no array named 'ids', only Image, scale"),
        ({"ids": np.ones([2, 6], "int32")}, "does not fit the input ids"),
        ({"ids": np.ones([2, 5])}, "takes int32, and its array holds float64"),
        ({"ids": np.full([2, 5], 2**40)}, "values beyond that range"),
        ({"ids": np.ones([0, 5], "int32")}, "is empty"),
        ({"ids": np.array([{}])}, "cannot be read"),
    ],
)
def test_inputs_that_do_not_fit_are_refused_before_any_work(convert, tmp_path, arguments, cause):
    status, text = convert(*([example("bad", **arguments)] if isinstance(arguments, dict) else arguments))
    assert status == 2 and cause in text
    assert not (tmp_path / "runs").exists()


def test_strings_are_not_made_up(convert, tmp_path):
    save_model(tmp_path / "net", {"text": (types_pb2.DT_STRING, [-1])})
    status, text = convert("--input-shape", "2")
    assert status == 2 and "use --example" in text


@pytest.mark.parametrize(
    "flags, outcome",
    [
        ([], "build them during inference"),
        (["--dynamic-shape"], "run every other shape in TensorFlow"),
        (["--no-build-at-runtime"], "all of it runs in TensorFlow"),
    ],
)
def test_a_model_saved_unbuilt_says_what_that_means(convert, flags, outcome):
    status, text = convert("--save", "kept", *flags)
    assert status == 0 and outcome in text and "--input-shape" in text
    assert "same engine names" not in text and "not for serving" not in text


def test_models_saved_by_a_sweep_must_not_share_a_process(convert):
    assert "same engine names" in convert("--sweep", "precision_mode=FP32,FP16", "--save", "kept")[1]


def test_tensorflow_2_5_records_dynamic_shapes_unbuilt_but_keeps_them_only_built(convert):
    assert convert("--dynamic-shape", version="2.5.3")[0] == 0
    status, text = convert("--dynamic-shape", "--save", "kept", version="2.5.3")
    assert status == 2 and "only once it is built" in text
    assert convert("--dynamic-shape", "--save", "kept", SHAPES[0], version="2.5.3")[0] == 0


@pytest.mark.parametrize("version, variable", [("2.3.4", "BLACKLIST"), ("2.4.4", "DENYLIST")])
def test_the_denylist_goes_in_that_releases_variable(convert, version, variable):
    assert convert("--op-denylist", "Pad,Mul", version=version)[0] == 0
    assert calls("variables") == [str({f"TF_TRT_OP_{variable}": "Pad,Mul"})]
    assert load_run("runs").run.recording.settings.op_denylist == ("Pad", "Mul")
