"""The cause that a finding or a step names is the true one, and a guess is not stated as fact."""

import re
from dataclasses import replace

import pytest

from tests.analyses import altered, bare, cached_run, logged, recorded
from tests.command import run
from tests.corpus import ROOT, corpus
from tftrt_board.advice.analysis import Analysis
from tftrt_board.model.run import Reason, Recording, Run
from tftrt_board.model.settings import Change, Settings
from tftrt_board.views.panels.plan import plan_view

DEMO = ROOT / "demo_logs"


def finding(analysis, code):
    return next(each for each in analysis.findings if each.code == code)


def actions(analysis):
    return [step.action for step in (*analysis.plan.steps, *analysis.plan.without_fix)]


@pytest.mark.parametrize(
    "load, action",
    [
        (lambda: logged("tf2.13-mobilenet-denylist"), "Take Pad off the denylist, TF_TRT_OP_DENYLIST."),
        (lambda: bare(logged("tf2.13-mobilenet-denylist")), "Convert without Pad in TF_TRT_OP_DENYLIST."),
        # Its only log is a script's result, which would not name a denylist.
        (lambda: cached_run(DEMO / "illustration"), "Convert without Pad in TF_TRT_OP_DENYLIST."),
    ],
)
def test_a_denylist_that_splits_the_model_is_dropped(load, action):
    analysis = load()
    assert actions(analysis)[0] == action
    assert analysis.plan.predicted[:2] == (1, 1)
    assert finding(analysis, "fragmented").remedy.startswith("Follow the plan.")
    (line,) = [line for line in analysis.planner.script.splitlines() if "DENYLIST" in line]
    assert line == 'os.environ.pop("TF_TRT_OP_DENYLIST", None)'


def test_a_type_that_is_denied_for_its_hazard_stays_denied():
    """Made up: the prediction for RetinaNet with its resizes refused, as a recorded run."""
    real = logged("tf2.13-retinanet-dynamic")
    assert {each.op.type for each in real.hazards} == {"ResizeNearestNeighbor"}
    refused = {each.op.id: Reason("denylisted", "inferred", "") for each in real.hazards}
    predicted = real.predict(Change(minimum_segment_size=3)).varied(Change(), refused).run
    settings = Settings(op_denylist=("ResizeNearestNeighbor",))
    analysis = Analysis(replace(predicted, predicted=False, recording=Recording(settings=settings)))
    assert not analysis.planner.allowed
    assert 'os.environ["TF_TRT_OP_DENYLIST"] = "ResizeNearestNeighbor"' in analysis.planner.script


def test_no_engine_because_of_the_minimum_size():
    real = recorded("gru", "min50")
    what_if = cached_run(DEMO / "bert/default").what_if(Change(minimum_segment_size=1000))
    for analysis, size in ((real, "50"), (what_if, "1,000")):
        first = analysis.findings[0]
        assert first.title == "Nothing was converted: minimum_segment_size is too large"
        assert first.message.endswith(f"minimum_segment_size is {size}.")
    assert any(action.startswith("Lower minimum_segment_size from 50") for action in actions(real))
    assert "a minimum_segment_size above that" in bare(real).findings[0].message


def test_an_unconverted_model_is_told_why_it_would_get_no_engine():
    analysis = cached_run(corpus("tf2.13-float64-no-engines/original"))
    assert plan_view(analysis)["without_plan"].endswith("The findings say why.")
    assert "It works on float64" in analysis.findings[0].message
    assert analysis.findings[0].remedy.startswith("Use float32")


def test_only_a_stated_minimum_size_is_named():
    real = logged("tf2.13-lstm").what_if(Change(use_dynamic_shape=True))
    stated = altered(real, predicted=False)
    assert any(re.match(r"Raise minimum_segment_size from 3 to \d+", action) for action in actions(stated))
    assert any(re.match(r"Set minimum_segment_size=\d+", action) for action in actions(bare(stated)))


def test_fix_is_predicted_alike_before_and_after_a_conversion():
    """The real `fix` gives one engine."""
    for name in ("original", "converted"):
        assert cached_run(corpus(f"tf2.13-lstm/{name}")).plan.after_fix.engine_count == 1
    assert (
        "`tftrt-board fix`" in finding(cached_run(corpus("tf2.13-lstm/convert.log")), "control_flow").remedy
    )


def test_a_log_alone_names_layer_normalization_and_quotes_that_op():
    first = cached_run(corpus("tf2.13-bert-dynamic-uncapped/convert.log")).findings[0]
    assert first.remedy.startswith("Run `tftrt-board fix`") and "layer normalization" in first.remedy
    assert "(Op type: FusedBatchNormV3)" in first.quotes[0].text


@pytest.mark.parametrize(
    "op_type, status, said",
    [
        ("Einsun", 2, "Did you mean Einsum?"),
        ("einsum", 0, "taken as supported"),
        ("Conv3D", 0, "not refused"),
    ],
)
def test_a_what_if_takes_only_op_types(op_type, status, said):
    result = run("what-if", DEMO / "bert/default", "--assume-supported", op_type)
    assert result.status == status and said in " ".join((result.out + result.err).split())


@pytest.mark.parametrize(
    "load",
    [
        lambda: recorded("gru", "dynamic"),
        lambda: recorded("early_exit", "dynamic"),
        lambda: cached_run(corpus("tf2.13-lstm")),
        lambda: cached_run(corpus("loops/nested")),
    ],
)
def test_an_unconverted_loop_gets_a_range_that_holds_the_real_share(load):
    real = load()
    unconverted = Analysis(
        Run("", real.run.original, real.run.original_model, tensorflow=real.run.tensorflow)
    )
    predicted = unconverted.what_if(Change(use_dynamic_shape=real.run.engines[0].use_dynamic_shape))
    low, high = re.search(r"from about (\d+)% to (\d+)%", " ".join(predicted.notes)).groups()
    assert int(low) - 2 <= 100 * real.counts.coverage <= int(high) + 2
