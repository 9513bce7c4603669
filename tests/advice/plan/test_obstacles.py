"""Plans for runs with something in their way. The conversions are real; edits and log lines are made up."""

import pytest
from tensorboard.compat.proto.meta_graph_pb2 import MetaGraphDef

from tests import edits
from tests.advice.script_text import constants
from tests.analyses import altered, cached_run, served
from tests.command import report, run
from tests.corpus import converted, corpus
from tests.made_up_graphs import converted_chain
from tests.made_up_logs import BUILD_FAILED, ENGINE, NO_ENGINE
from tftrt_board.catalog import load_run
from tftrt_board.model.run import Recording, Version
from tftrt_board.model.settings import Settings
from tftrt_board.views.panels.plan import plan_view


def remedy(analysis, code):
    return next(finding.remedy for finding in analysis.findings if finding.code == code)


@pytest.mark.parametrize(
    "minor, calibrates, is_offered", [(9, True, False), (9, False, True), (10, True, True)]
)
def test_dynamic_shapes_are_offered_only_where_int8_can_be_calibrated_in_them(minor, calibrates, is_offered):
    int8 = Recording(settings=Settings(precision_mode="INT8", use_calibration=calibrates))
    analysis = altered(
        cached_run(converted("tf2.13-bert")), recording=int8, tensorflow=Version(2, minor, False)
    )
    assert ("use_dynamic_shape=True" in analysis.planner.script) == is_offered
    assert ("only from 2.10 on" in remedy(analysis, "implicit_batch")) != is_offered


def test_the_script_covers_the_shapes_that_fell_back():
    model = converted("tf2.13-retinanet-dynamic")
    # The image is this engine's second input.
    lines = [NO_ENGINE.format(f"2], [{shape}", ENGINE) for shape in ("2,640,320,3", "12,384,512,3")]
    smallest, largest = constants(served(model, *lines).planner.script)["SHAPES"]
    assert (*smallest.values(), *largest.values()) == ([1, 384, 320, 3], [12, 640, 512, 3])


def test_an_inner_engine_tells_only_the_batch():
    script = served(
        converted("tf2.13-bert-dynamic"), NO_ENGINE.format("24,7,64", "TRTEngineOp_000_003")
    ).planner.script
    assert {shape[0] for shape in constants(script)["SHAPES"][-1].values()} == {24}


def test_the_script_covers_the_shapes_that_were_built(tmp_path):
    model = edits.copy(converted("tf2.13-retinanet-min10"), tmp_path / "model")
    edits.write_asset(model, ENGINE, (4, 128, 160, 3))
    assert [*constants(load_run(model).planner.script)["SHAPES"][-1].values()] == [[8, 128, 160, 3]]


def test_a_shape_that_the_model_would_refuse_is_left_out():
    script = served(
        converted("tf2.13-retinanet-min10"), NO_ENGINE.format("2,640,640,5", ENGINE)
    ).planner.script
    assert "640" not in script


def test_an_error_that_no_setting_ends_is_the_first_step():
    analysis = served(converted("tf2.13-bert"), BUILD_FAILED.format(ENGINE))
    assert "“1 engine fell back to TensorFlow at run time”" in analysis.plan.steps[0].action


def test_a_missing_tensorrt_is_repaired_before_the_script_runs():
    analysis = served(corpus("tf2.13-bert/original"), "Linked TensorRT version: (0, 0, 0)")
    assert "built without TensorRT" in analysis.plan.steps[0].action
    assert remedy(analysis, "no_engines").startswith("Repair the installation")


def test_a_tf1_engine_that_is_built_at_run_time_is_not_told_to_be():
    analysis = cached_run(converted("tf1.15-ssd"))
    engine = max(analysis.graph.engines.values(), key=lambda each: len(each.members))
    analysis = served(converted("tf1.15-ssd"), NO_ENGINE.format("1,300,300,3", engine.short_name))
    assert "is the build that failed" in remedy(analysis, "runtime_fallback")


def test_a_plan_says_that_it_does_not_know_max_batch_size():
    assert any(
        "do not tell max_batch_size" in note for note in cached_run(converted("tf1.15-ssd")).plan.notes
    )


def test_a_graph_with_variables_and_no_signature_gets_no_script():
    trained = corpus("faults/frozen-copy/trained.pbtxt")
    answer = plan_view(load_run(trained))
    assert (answer["plan"], answer["script"]) == (None, None) and "freeze it" in answer["without_plan"]
    assert "--script" not in run("report", trained).out
    refused = run("report", trained, "--script")
    assert (refused.status, refused.out) == (2, "") and "freeze it" in refused.err


def test_weights_behind_an_identity_do_not_split_a_frozen_graph():
    plan = report(corpus("faults/frozen-copy/frozen.pbtxt"))["plan"]
    assert (plan["engine_count"], plan["coverage"]) == (1, 1)


def test_a_plan_for_all_of_a_tf1_models_signatures_says_which_the_script_converts(tmp_path):
    meta = MetaGraphDef(graph_def=converted_chain(*["Relu"] * 6))
    meta.graph_def.node[0].attr["shape"].shape.dim.add(size=1)
    meta.graph_def.node[0].attr["shape"].shape.dim.add(size=8)
    for key, output in (("serving_default", "part_5/Relu:0"), ("features", "part_4/Relu:0")):
        meta.signature_def[key].inputs["x"].name, meta.signature_def[key].outputs["y"].name = "x:0", output
    model = edits.save_model(tmp_path, meta)
    assert "converts only serving_default" in report(model)["plan"]["notes"][-1]
    chosen = report(model, "--signature", "features")["plan"]
    assert "converts only" not in str(chosen["notes"]) and 'SIGNATURE = "features"' in chosen["script"]
