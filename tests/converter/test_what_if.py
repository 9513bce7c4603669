from dataclasses import replace

import pytest

from tests.analyses import RECORDED_MODELS, altered, bare, codes, logged, recorded
from tests.corpus import ALL_CASES
from tests.graph_builder import Builder
from tftrt_board.converter.what_if import rank_blockers
from tftrt_board.model.run import Recording
from tftrt_board.model.settings import Change

PAIRS = [
    ("tf2.13-retinanet", Change(minimum_segment_size=10), "tf2.13-retinanet-min10"),
    ("tf2.13-retinanet-min10", Change(minimum_segment_size=3), "tf2.13-retinanet"),
    ("tf2.13-bert-dynamic", Change(max_engines=0), "tf2.13-bert-dynamic-uncapped"),
    ("tf2.13-bert-dynamic-uncapped", Change(max_engines=20), "tf2.13-bert-dynamic"),
    ("tf2.13-mobilenet-denylist", Change(assume_supported=frozenset({"Pad"})), "tf2.13-mobilenet"),
    ("tf2.13-bert", Change(use_dynamic_shape=True), "tf2.13-bert-dynamic"),
    ("tf2.13-bert", Change(use_dynamic_shape=True, max_engines=0), "tf2.13-bert-dynamic-uncapped"),
    ("tf2.13-bert-dynamic", Change(use_dynamic_shape=False), "tf2.13-bert"),
    ("tf2.13-retinanet", Change(use_dynamic_shape=True), "tf2.13-retinanet-dynamic"),
]
with_and_without_log = pytest.mark.parametrize("view", [lambda analysis: analysis, bare], ids=["log", "bare"])


def engine_contents(analysis):
    ops, engines = analysis.graph.ops, analysis.graph.engines.values()
    return {frozenset(name for name in engine.members if not ops[name].is_plumbing) for engine in engines}


@with_and_without_log
@pytest.mark.parametrize(("source", "change", "target"), PAIRS)
def test_predictions_match_the_converter_op_for_op(source, change, target, view):
    prediction, real = view(logged(source)).what_if(change), logged(target)
    assert prediction.run.predicted
    assert engine_contents(prediction) == engine_contents(real)
    assert codes(prediction) == codes(real)


@with_and_without_log
@pytest.mark.parametrize("model", RECORDED_MODELS)
def test_changes_of_mode_on_other_kinds_of_model(model, view):
    for source, target in (("implicit", "dynamic"), ("dynamic", "implicit")):
        predicted = (
            view(recorded(model, source)).what_if(Change(use_dynamic_shape=target == "dynamic")).counts
        )
        real = recorded(model, target).counts
        assert (predicted.engine_count, predicted.coverage) == (real.engine_count, real.coverage)


@pytest.mark.parametrize("case", ALL_CASES)
def test_no_change_gives_the_run_back(case):
    analysis = logged(case)
    prediction = analysis.what_if(Change())
    assert prediction.graph is analysis.graph
    assert prediction.reasons == analysis.reasons


@with_and_without_log
@pytest.mark.parametrize(
    "case", ["tf1.15-ssd", "tf2.13-bert", "tf2.13-lstm", "tf2.13-style-capped", "tf2.13-bert96"]
)
def test_so_do_the_settings_that_the_run_had(case, view):
    analysis = view(logged(case))
    change = Change(minimum_segment_size=3, use_dynamic_shape=False, assume_supported=frozenset({"Conv3D"}))
    assert analysis.what_if(change).graph is analysis.graph


@pytest.mark.parametrize(
    ("case", "change"),
    [
        ("tf2.13-bert", Change(use_dynamic_shape=True)),
        ("tf2.13-lstm", Change(minimum_segment_size=1, use_dynamic_shape=True)),
        ("tf2.13-retinanet", Change(minimum_segment_size=500)),
        ("tf1.15-ssd", Change(max_engines=5, assume_supported=frozenset({"Where", "GatherV2"}))),
    ],
)
def test_a_predicted_graph_is_whole(case, change):
    analysis = logged(case)
    prediction = analysis.predict(change)
    graph, counts = prediction.graph, analysis.what_if(change).counts
    assert (prediction.engine_count, prediction.ops_in_engines) == (
        counts.engine_count,
        counts.ops_in_engines,
    )
    assert (
        counts.ops_in_engines + counts.ops_native
        == analysis.counts.ops_in_engines + analysis.counts.ops_native
    )
    assert len(prediction.reasons) == counts.ops_native
    seen = set()
    for op in graph.ops.values():
        for tensor in op.inputs:
            source = graph.ops[tensor.op]
            assert tensor.op in seen or source.type == "NextIteration"
            if source.engine != op.engine:
                assert source.type != "Const"
                assert op.engine is None or tensor in graph.engines[op.engine].inputs
                assert source.engine is None or tensor in graph.engines[source.engine].outputs
        seen.add(op.id)
    assert list(graph.engines) == list(dict.fromkeys(op.engine for op in graph.ops.values() if op.engine))
    for engine in graph.engines.values():
        assert len(engine.input_specs) == len(engine.inputs) > 0
        assert engine.use_dynamic_shape == bool(change.use_dynamic_shape)
        assert engine.precision == next(iter(analysis.graph.engines.values())).precision


def test_constants_are_copied_as_the_converter_copies_them():
    prediction = logged("tf2.13-bert-dynamic").what_if(Change(max_engines=0))
    real = logged("tf2.13-bert-dynamic-uncapped").counts
    assert prediction.counts.nodes_after == real.nodes_after
    assert prediction.counts.nodes_in_engines == pytest.approx(real.nodes_in_engines, rel=0.01)


def test_the_dropping_line_of_an_emptied_segment_is_not_held_against_its_neighbour():
    analysis = recorded("early_exit", "implicit")
    assert analysis.run.recording.log_text.count("has only 0 effective nodes") > 0
    unset = altered(analysis, recording=Recording(), log=replace(analysis.run.log, cap=None))
    for size in (2, 5, 8):
        assert (
            unset.what_if(Change(minimum_segment_size=size)).counts
            == analysis.what_if(Change(minimum_segment_size=size)).counts
        )


def test_a_prediction_leaves_the_run_alone():
    analysis = bare(logged("tf2.13-bert"))
    before = {op.id: (op.engine, list(op.inputs)) for op in analysis.graph.ops.values()}
    first = analysis.what_if(Change(max_engines=5)).reasons
    assert (
        analysis.what_if(
            Change(
                minimum_segment_size=1,
                max_engines=0,
                use_dynamic_shape=True,
                assume_supported=frozenset({"FusedBatchNormV3"}),
            )
        ).counts.engine_count
        == 1
    )
    assert {op.id: (op.engine, list(op.inputs)) for op in analysis.graph.ops.values()} == before
    assert analysis.what_if(Change(max_engines=5)).reasons == first


@pytest.mark.parametrize(
    ("case", "change", "note"),
    [
        ("tf2.13-lstm", Change(assume_supported=frozenset({"Merge"})), "no engine holds"),
        ("tf2.13-lstm", Change(assume_supported=frozenset({"Conv3D"})), "Conv3D is not refused"),
        ("tf1.15-resnet50-no-gpu", Change(use_dynamic_shape=True), "no dynamic-shape mode"),
        ("tf1.15-resnet50-no-gpu", Change(max_engines=3), "only from 2.9"),
    ],
)
def test_a_change_that_cannot_be_had_gets_a_note(case, change, note):
    (only,) = (each for each in logged(case).what_if(change).notes if "assumes" not in each)
    assert note in only


def test_letter_case_of_an_op_type_does_not_matter():
    prediction = logged("tf2.13-mobilenet-denylist").what_if(Change(assume_supported=frozenset({"pad"})))
    assert prediction.counts.coverage == 1


def test_blockers_are_ranked_by_gain_and_not_by_count():
    made = Builder()  # five of one op in a row, and one that leaves two segments too small
    x = made.chain("Relu", made.input(-1, 4), 3, engine="engine")
    x = made.chain("Relu", made.chain("Cumsum", x, 4), 2)
    made.add("Identity", made.chain("Relu", made.add("Erfc", made.add("Log1p", made.input(-1, 4))), 2))
    made.add("Identity", made.chain("Relu", made.add("Erfc", x), 2))
    analysis = made.analysis()
    blockers = rank_blockers(analysis.predict(Change()), analysis.graph, 5)
    assert [(each.op_type, each.refused_ops, each.gained_ops) for each in blockers] == [
        ("Erfc", 2, 8),
        ("Cumsum", 4, 6),
        ("Log1p", 1, 0),
    ]


def test_the_best_blocker_of_a_real_model():
    analysis = logged("tf2.13-bert-dynamic")
    (best,) = rank_blockers(analysis.predict(Change()), analysis.graph, 1)
    assert (best.op_type, best.code, best.engine_count) == ("FusedBatchNormV3", "unsupported_use", 1)
    assert (
        analysis.what_if(best.change).counts.ops_in_engines
        == analysis.counts.ops_in_engines + best.gained_ops
    )


@pytest.mark.slow
def test_a_very_deep_chain():
    made = Builder()
    x = made.chain("Relu", made.input(-1, 4), 25_000, engine="engine")
    made.add("Identity", made.chain("Relu", made.add("Cumsum", x), 25_000, engine="other"))
    counts = made.analysis().what_if(Change(assume_supported=frozenset({"Cumsum"}))).counts
    assert (counts.engine_count, counts.ops_in_engines) == (1, 50_001)


def test_the_log_is_no_evidence_for_a_conversion_that_did_not_happen():
    real = logged("tf2.13-bert")
    assert "log" in {reason.evidence for reason in real.reasons.values()}
    for change in (Change(use_dynamic_shape=True), Change(minimum_segment_size=5)):
        predicted = real.what_if(change)
        assert "log" not in {each.evidence for each in (*predicted.reasons.values(), *predicted.findings)}
