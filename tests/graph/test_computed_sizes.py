"""Models that compute their own sizes, against the shapes that TensorFlow gave when it ran them."""

import json
import lzma

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.analyses import altered
from tests.corpus import corpus
from tests.graph_builder import Builder
from tftrt_board.catalog import load_run
from tftrt_board.graph.shapes import infer_specs
from tftrt_board.graph.shapes.exact import SIZE_INPUTS
from tftrt_board.graph.shapes.folding import FOLDS
from tftrt_board.model.graph import Constant, Tensor

REAL = {
    name: tuple(shape)
    for name, shape in json.loads(lzma.decompress(corpus("shapes/shapes.json.xz").read_bytes())).items()
}
MODELS = sorted({name.partition("/")[0] for name in REAL})
WITHOUT_A_BATCH = ("audio_ops", "patches_of_a_spectrogram")
AFTER_AN_IF = "dct/dct_2/"  # the converter lowers an If, and only then is its taken branch followed


def load(name, folder):
    (folder / name).write_bytes(lzma.decompress(corpus(f"shapes/{name}.xz").read_bytes()))
    return load_run(str(folder / name))


@pytest.fixture(scope="module")
def declared(tmp_path_factory):
    return load("graph.pb", tmp_path_factory.mktemp("shapes"))


@pytest.fixture(scope="module")
def whole(declared):
    return altered(declared, input_shapes={name: REAL[name] for name in declared.graph.inputs})


def shapes_in(analysis, model):
    return {name: analysis.specs[name][0].shape for name in REAL if name.startswith(f"{model}/")}


def contradicted(shapes):
    return [
        name
        for name, shape in shapes.items()
        if shape is not None
        and (len(shape) != len(REAL[name]) or any(a not in (-1, b) for a, b in zip(shape, REAL[name])))
    ]


@pytest.mark.parametrize("model", MODELS)
def test_a_whole_input_shape_gives_every_shape(whole, model):
    shapes = shapes_in(whole, model)
    assert contradicted(shapes) == []
    assert [name for name in shapes if shapes[name] != REAL[name] and not name.startswith(AFTER_AN_IF)] == []


def test_the_work_of_framed_sound(whole):
    frames = 1 + (4001 - 40) // 16
    assert whole.work.flops["frame/conv1d"] == 2 * 2 * ((frames - 3) // 2 + 1) * 4 * 3 * 40
    assert whole.work.unknown == []


def test_the_converted_models_have_the_same_work(whole, tmp_path):
    converted = load("saved_model.pb", tmp_path)
    names = {op_id: converted.graph.ops[op_id].name for op_id in converted.graph.inputs}
    shapes = {op_id: REAL[f"{name.replace('serving_default_', '')}/x"] for op_id, name in names.items()}
    work = altered(converted, input_shapes=shapes).work
    assert converted.graph.engines
    assert (work.total, work.unknown) == (whole.work.total, [])


def test_an_open_batch_gives_the_work_of_one_example(declared):
    def with_batch(batch):
        shapes = {f"{model}/x": (batch, *REAL[f"{model}/x"][1:]) for model in MODELS}
        shapes.update({f"{model}/x": REAL[f"{model}/x"] for model in WITHOUT_A_BATCH})
        return altered(declared, input_shapes=shapes)

    analysis = with_batch(-1)
    assert [name for model in MODELS for name in contradicted(shapes_in(analysis, model))] == []
    assert analysis.work.flops == with_batch(1).work.flops


def test_no_length_is_guessed(declared):
    assert [name for model in MODELS for name in contradicted(shapes_in(declared, model))] == []
    assert {"frame/x", "mfcc/x", "patches_of_a_spectrogram/x"} <= set(declared.work.open_inputs)
    assert not [name for name in declared.work.flops if name.startswith(WITHOUT_A_BATCH)]


def scaled(made, size, factor):
    factor = made.add("Const", dtype="float32", value=Constant("float32", (), (factor,)))
    product = made.add("Mul", made.add("Cast", size, DstT="float32"), factor)
    return made.add("Cast", product, DstT="int32")


def test_the_converter_does_not_see_a_size_that_went_through_floats():
    made = Builder()
    filled = made.add("Fill", scaled(made, made.add("Shape", made.input(6, 5)), 1.5), made.weights())
    specs = infer_specs(made.graph())
    assert specs[filled][0].shape == (9, 7)
    assert not any(isinstance(dim, int) for dim in specs.info(Tensor(filled, 0)).shape)


def test_a_computed_size_that_changes_in_a_loop_is_unknown():
    made = Builder()
    merge = made.add("Merge", made.add("Enter", made.input(2, 3)), "next")
    switch = made.add("Switch", merge, made.add("LoopCond", made.input(dtype="bool")))
    filled = made.add("Fill", scaled(made, made.add("Shape", Tensor(switch, 1)), 2.0), made.weights())
    longer = made.add("ConcatV2", Tensor(switch, 1), Tensor(switch, 1), made.ints(1))
    made.add("NextIteration", longer, name="next")
    assert infer_specs(made.graph())[filled][0].shape == (4, -1)


def test_a_long_chain_of_arithmetic_is_given_up():
    made = Builder()
    size = made.chain("Floor", made.add("Cast", made.ints([3]), DstT="float32"), 5000)
    filled = made.add("Fill", made.add("Cast", size, DstT="int32"), made.weights())
    assert infer_specs(made.graph())[filled][0].shape == (-1,)


@pytest.mark.slow
@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.data())
def test_made_up_arithmetic_never_raises(data):
    made, small = Builder(), st.integers(-2, 3)
    names = [made.add("Shape", made.input(-1, 3, -1)), made.ints(data.draw(small))]
    names.append(made.ints(data.draw(st.lists(small | st.just(2**62), min_size=4, max_size=4)), (2, 2)))
    names.append(made.ints(data.draw(st.lists(small, max_size=2))))
    for op_type in data.draw(st.lists(st.sampled_from(sorted({*FOLDS, *SIZE_INPUTS, "Merge"})), max_size=12)):
        inputs = data.draw(st.lists(st.sampled_from(names), min_size=1, max_size=4))
        dtype = data.draw(st.sampled_from(["int32", "float32"]))
        names.append(made.add(op_type, *inputs, T=dtype, DstT=dtype, num=2, num_split=2))
        made.add("Fill", names[-1], made.weights())
    specs = infer_specs(made.graph())
    assert all(dim >= -1 for name in made.ops for spec in specs[name] for dim in spec.shape or ())
