import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.analyses import RECORDED_MODELS, logged, recorded
from tests.corpus import ALL_CASES
from tests.graph_builder import Builder
from tftrt_board.converter.reasons.converters import all_converters
from tftrt_board.graph.shapes import infer_specs
from tftrt_board.graph.shapes.tensor_info import RULES
from tftrt_board.model.graph import Constant, Graph, Op, Tensor, TensorSpec
from tftrt_board.model.settings import Change


def undeclared(graph):
    """The graph with every shape that the file states, but for the inputs', taken out."""
    ops = {
        op.id: Op(
            op.id,
            op.name,
            op.type,
            op.inputs,
            attrs={k: op.attrs[k] for k in op.attrs if k != "_output_shapes"},
        )
        for op in graph.ops.values()
    }
    return Graph(ops, {}, graph.inputs)


def assert_agrees_with_tensorflow(graph):
    specs = infer_specs(undeclared(graph))
    declared = [
        (Tensor(op.id, port), spec)
        for op in graph.ops.values()
        for port, spec in enumerate(op.attrs.get("_output_shapes", ()))
    ]
    for engine in graph.engines.values():
        declared += [*zip(engine.inputs, engine.input_specs), *zip(engine.outputs, engine.output_specs)]
    found = known = 0
    for (name, port), spec in declared:
        mine = specs[name][port]
        assert spec.dtype in (None, mine.dtype), name
        if spec.shape and mine.shape is not None:
            assert len(mine.shape) == len(spec.shape), name
            assert all(a == b or -1 in (a, b) for a, b in zip(mine.shape, spec.shape)), name
            found += sum(a == b >= 0 for a, b in zip(mine.shape, spec.shape))
        known += sum(dim >= 0 for dim in spec.shape or ())
    assert declared
    assert found >= 0.9 * known


@pytest.mark.parametrize("case", ALL_CASES)
def test_corpus_shapes_agree_with_those_that_tensorflow_wrote(case):
    assert_agrees_with_tensorflow(logged(case).graph)


@pytest.mark.parametrize("model", RECORDED_MODELS)
def test_other_models_shapes_agree_too(model):
    assert_agrees_with_tensorflow(recorded(model, "implicit").graph)


def test_a_frozen_graph_gets_shapes_inside_its_engine():
    analysis = logged("tf1.15-resnet50")
    (softmax,) = [op for op in analysis.graph.ops.values() if op.type == "Softmax"]
    assert softmax.engine is not None
    assert analysis.specs[softmax.id] == [TensorSpec("float32", (-1, 1000))]


def test_the_users_input_shape_settles_unknown_sizes():
    graph = logged("tf2.13-retinanet").graph
    first = next(op for op in graph.ops.values() if op.type == "Conv2D")
    assert infer_specs(graph)[first.id][0].shape == (-1, -1, -1, 64)
    assert infer_specs(graph, {"images": (2, 128, 256, 3)})[first.id][0].shape == (2, 64, 128, 64)


def test_computed_sizes_are_known_here_but_not_to_the_converter():
    made = Builder()
    x = made.input(-1, 6, 4)
    sizes = made.add("GatherV2", made.add("Shape", x), made.ints([1, 2]), made.ints(0))
    flat = made.add("Reshape", x, made.add("Pack", made.ints(-1), made.add("Prod", sizes, made.ints([0]))))
    specs = infer_specs(made.graph())
    assert specs[flat][0].shape == (-1, 24)
    assert not any(isinstance(dim, int) for dim in specs.info(Tensor(flat, 0)).shape)


def test_a_size_that_grows_in_a_loop_is_unknown():
    made = Builder()
    merge = made.add("Merge", made.add("Enter", made.input(2, 3)), "next")
    switch = made.add("Switch", merge, made.add("LoopCond", made.input(dtype="bool")))
    longer = made.add("ConcatV2", Tensor(switch, 1), Tensor(switch, 1), made.ints(1))
    made.add("NextIteration", longer, name="next")
    result = made.add("Relu", made.add("Exit", switch))
    assert infer_specs(made.graph())[result][0].shape == (2, -1)


def test_an_unknown_op_gives_an_unknown_shape():
    made = Builder()
    result = made.add("Relu", made.add("SomeonesOwnOp", made.input(2, 3)))
    assert infer_specs(made.graph())[result] == [TensorSpec("float32", None)]


def test_sizes_that_square_at_every_step_stay_small():
    made = Builder()
    size = made.ints([3])
    for _ in range(200):
        size = made.add("Mul", size, size)
    filled = made.add("Fill", size, made.weights())
    assert infer_specs(made.graph())[filled][0].shape == (-1,)


ATTRS = """
    N T DstT axis batch_dims begin_mask block_size data_format dilations element_shape ellipsis_mask
    equation explicit_paddings keep_dims ksize new_axis_mask num num_split padding shape shrink_axis_mask
    squeeze_dims strides value _output_shapes
"""
SMALL = st.integers(-3, 4)
DIMS = st.lists(st.integers(-1, 4), max_size=5).map(tuple)
ANYTHING = st.one_of(
    SMALL,
    st.sampled_from(
        [2**62, 1.5, True, "", "SAME", "VALID", "EXPLICIT", "NCHW", "int32", "ab,bc->ac", "...a->"]
    ),
    st.lists(SMALL | st.just("x"), max_size=5),
    st.builds(TensorSpec, st.none(), st.none() | DIMS),
    st.lists(st.builds(TensorSpec, st.none(), st.none() | DIMS), max_size=2),
    st.builds(Constant, st.just("int32"), DIMS, st.none() | st.lists(SMALL, max_size=4).map(tuple)),
)


@pytest.mark.slow
@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.data())
def test_made_up_nonsense_never_raises(data):
    made = Builder()
    names = [made.input(*data.draw(DIMS)), made.input(None), made.ints(data.draw(SMALL))]
    names.append(made.ints(data.draw(st.lists(SMALL, min_size=1, max_size=4))))
    for op_type in data.draw(st.lists(st.sampled_from(sorted({*RULES, *all_converters()})), max_size=8)):
        inputs = data.draw(
            st.lists(st.builds(Tensor, st.sampled_from(names), st.sampled_from([0, 0, 0, 2])), max_size=4)
        )
        attrs = data.draw(st.dictionaries(st.sampled_from(ATTRS.split()), ANYTHING, max_size=6))
        engine = data.draw(st.sampled_from([None, None, f"engine{len(names)}"]))
        names.append(made.add(op_type, *inputs, engine=engine, **attrs))
    analysis = made.analysis()
    for name in names:
        assert all(dim >= -1 for spec in analysis.specs[name] for dim in spec.shape or ())
    assert all(flops >= 0 for flops in analysis.work.flops.values())
    for each in (analysis, analysis.what_if(Change(minimum_segment_size=1, use_dynamic_shape=True))):
        native = {op.id for op in each.graph.ops.values() if op.engine is None and not op.is_plumbing}
        assert each.reasons.keys() == native
