"""Plans for real conversions, through the command."""

import shlex

import pytest
from tensorboard.compat.proto.graph_pb2 import GraphDef

from tests import edits
from tests.analyses import RECORDED_MODELS, altered, cached_run, logged
from tests.command import cached_report, run, run_json
from tests.corpus import ALL_CASES, ROOT, converted, corpus
from tests.graph_builder import Builder
from tftrt_board.model.run import Recording
from tftrt_board.model.settings import Settings

DEMO = ROOT / "demo_logs"
SEARCHED = ("use_dynamic_shape", "minimum_segment_size", "max_engines")
RUNS = [
    *map(corpus, ALL_CASES),
    *map(converted, ALL_CASES),
    *(corpus(f"models/{model}/{mode}") for model in RECORDED_MODELS for mode in ("implicit", "dynamic")),
]
EVERY_RUN = pytest.mark.parametrize("path", RUNS, ids=lambda path: "/".join(path.parts[-2:]))


@pytest.mark.parametrize(
    "case, settings, real",
    [
        ("tf2.13-bert", (True, 3, 0), "tf2.13-bert-dynamic-uncapped"),
        ("tf2.13-bert-dynamic", (True, 3, 0), "tf2.13-bert-dynamic-uncapped"),
        ("tf1.15-resnet50-no-gpu", (False, 3, 0), "tf1.15-resnet50"),
    ],
)
@pytest.mark.parametrize("has_log", [True, False])
def test_a_plan_predicts_the_real_conversion_with_its_settings(case, settings, real, has_log):
    plan = cached_report(corpus(case) if has_log else converted(case))["plan"]
    result = cached_report(converted(real))
    assert tuple(plan["settings"][name] for name in SEARCHED) == settings
    assert plan["engine_count"] == result["engine_count"]
    assert plan["coverage"] == pytest.approx(result["coverage"], abs=1e-4)
    assert sum(group["ops"] for group in plan["still_native"]) == result["ops_native"]


@pytest.mark.parametrize(
    "case, change, engines",
    [
        ("tf1.15-ssd", {"minimum_segment_size": "30"}, 1),
        ("tf2.13-bert96", {"dynamic_shape": "true"}, 193),
        ("tf2.13-retinanet", {"dynamic_shape": "true", "minimum_segment_size": "10"}, 1),
        ("tf2.13-style-capped", {"max_engines": "0"}, 26),
    ],
)
def test_the_best_settings_as_a_whole(case, change, engines):
    plan = cached_report(corpus(case))["plan"]
    assert (plan["change"], plan["engine_count"]) == (change, engines)


@pytest.mark.parametrize(
    "case",
    [
        "tf1.15-resnet50",
        "tf2.13-mobilenet",
        "tf2.13-float64-no-engines",
    ],
)
def test_no_plan_where_nothing_is_worth_changing(case):
    assert cached_report(corpus(case))["plan"] is None


@EVERY_RUN
def test_a_plan_neither_does_nothing_nor_harm(path):
    before = cached_report(path)
    plan = before["plan"]
    if plan and plan["change"]:
        assert plan["engine_count"] > 0
        assert plan["coverage"] > before["coverage"] or plan["engine_count"] < before["engine_count"]
    elif plan:
        has_an_error = "error" in [finding["severity"] for finding in before["findings"]]
        only_asks_for_fix = plan["fix_command"] and not plan["without_fix"]
        assert has_an_error or only_asks_for_fix


@EVERY_RUN
def test_every_quoted_prediction_is_that_of_its_link_and_builds_on_the_plan(path):
    analysis = cached_run(path)
    plan = analysis.plan
    if plan and plan.change:
        counts = analysis.what_if(plan.change).counts
        assert (counts.engine_count, counts.coverage) == pytest.approx(plan.predicted[:2])
    for finding in analysis.findings:
        assert "Converter" not in (finding.snippet or "")
        by_settings = finding.remedy.partition("With `fix`:")[0]
        assert ("(predicted)" in by_settings) == bool(finding.change), finding.code
        if finding.change:
            assert finding.change.given() == (plan.change.given() if plan else {})
            assert f"about {analysis.predict(finding.change).engine_count:,} engine" in finding.remedy


def test_the_plan_leads_the_report_and_its_commands_work():
    text = run("report", DEMO / "bert", "--details").out
    assert text.index("  Plan\n") < text.index("  Findings\n")
    commands = [shlex.split(line) for line in text.splitlines() if line.lstrip().startswith("tftrt-board")]
    get_script, what_if = commands[1][1:-2], commands[2][1:]
    plan = cached_report(DEMO / "bert/default")["plan"]
    assert run(*get_script).out == plan["script"]
    (predicted,) = run_json(*what_if)["runs"]
    assert (predicted["engine_count"], predicted["coverage"]) == (plan["engine_count"], plan["coverage"])
    assert predicted["plan"] is None


def test_the_plan_leads_the_markdown():
    text = run("report", DEMO / "bert/default", "--markdown").out
    assert text.index("### Plan") < text.index("### Findings")
    assert "| Predicted without fix | 25 | 97% | 100% |\n| Predicted | 1 | 100% | 100% |" in text


def test_the_steps_are_in_the_order_of_doing_and_end_where_the_real_fix_did():
    plan, fixed = cached_report(DEMO / "bert/default")["plan"], cached_report(DEMO / "bert/fixed")
    rewrite, edit, convert = (step["action"] for step in plan["steps"])
    assert plan["fix_command"] in rewrite and "top of fixed/convert.py" in edit
    assert "python fixed/convert.py fixed/model DEST" in convert
    assert (plan["after_fix"]["engine_count"], plan["after_fix"]["still_native"]) == (
        fixed["engine_count"],
        [],
    )
    assert plan["after_fix"]["coverage"] == pytest.approx(fixed["coverage"], abs=0.005)


@pytest.mark.parametrize("name", ["default", "dynamic-uncapped"])
def test_a_report_leads_with_the_next_command_and_says_each_thing_once(name):
    short, full = (run("report", DEMO / "bert" / name, *flags).out for flags in ([], ["--details"]))
    assert [line.split()[0] for line in short.splitlines()[2:4]] == ["Next:", "tftrt-board"]
    assert len(short.splitlines()) < 45
    assert short.count("predicted to replace") == 1 and "Remedy:" not in short
    assert "  Native ops\n" in full and "  Native ops\n" not in short


def test_the_users_choices_are_kept():
    chosen = Settings(precision_mode="FP32", op_denylist=("Erf",), max_workspace_size_bytes=1 << 28)
    plan = altered(logged("tf2.13-bert"), recording=Recording(settings=chosen)).plan
    assert plan.settings.given().items() >= chosen.given().items()
    assert plan.kept == ["precision_mode=FP32", "op_denylist=Erf", "a workspace of 268 MB"]
    assert "FP16" in plan.offers[0]


def test_a_workspace_that_tf1_shared_out_is_put_together_again():
    assert cached_report(corpus("tf1.15-ssd"))["plan"]["settings"]["max_workspace_size_bytes"] == 1 << 30


def test_an_optimal_profile_is_changed_only_with_a_step_that_says_why():
    optimal = Recording(settings=Settings(dynamic_shape_profile_strategy="Optimal"))
    plan = altered(logged("tf2.13-bert-dynamic"), recording=optimal).plan
    assert plan.settings.dynamic_shape_profile_strategy == "Range"
    assert sum('"Range"' in step.action or "Range" in step.why for step in plan.without_fix) == 1


def test_an_error_gives_a_plan_though_no_op_moves():
    plan = cached_report(corpus("tf1.15-resnet50-int8-uncalibrated"))["plan"]
    assert (plan["change"], plan["engine_count"], plan["settings"]["precision_mode"]) == (None, 1, "INT8")
    assert "converter.calibrate(" in plan["script"]


def test_a_need_for_a_cache_goes_once_the_mode_is_dynamic():
    before = cached_report(corpus("tf2.13-retinanet"))
    assert "cache_too_small" in [finding["code"] for finding in before["findings"]]
    assert before["plan"]["settings"]["maximum_cached_engines"] == 1
    assert not any("maximum_cached_engines" in finding["remedy"] for finding in before["findings"])


def test_an_unconverted_model_gets_a_plan_that_says_how_rough_it_is():
    plan = cached_report(corpus("tf2.13-bert/original"))["plan"]
    assert (plan["engine_count"], plan["without_fix"][0]["action"]) == (
        25,
        "Convert the model with the script.",
    )
    assert "only imitates" in plan["notes"][0] and plan["kept"] == []


def test_no_engine_at_all_is_not_laid_at_the_batch_modes_door():
    result = cached_report(corpus("faults/zero-engines-blames-batch-mode"))
    (finding,) = (each for each in result["findings"] if each["code"] == "implicit_batch")
    assert (finding["title"], finding["severity"]) == ("Implicit batch mode keeps 2 ops native", "info")
    assert (result["plan"]["engine_count"], result["plan"]["coverage"]) == (1, 9 / 11)
    no_engines = result["findings"][0]
    assert no_engines["title"] == "Nothing was converted, though ops look acceptable"
    assert "about 1 engine, 82% (predicted)" in no_engines["remedy"]


@pytest.mark.parametrize("small_ops, has_plan", [(2, False), (1, True)])
def test_an_engine_must_hold_more_than_it_costs(small_ops, has_plan):
    """Made up: one large engine and ten small ones, in a model with no FLOPs. An engine costs two ops."""
    made = Builder()
    last = made.chain("Relu", made.input(-1, 8), 50, engine="TRTEngineOp_000_000")
    for number in range(1, 11):
        engine = f"TRTEngineOp_000_{number:03}"
        last = made.add("Add", made.add("Erfc", last), made.weights(8, engine=engine), engine=engine)
        last = made.chain("Relu", last, small_ops - 1, engine=engine)
    made.add("Identity", last)
    recording = Recording(settings=Settings(minimum_segment_size=2))
    plan = altered(made.analysis(recording=recording), model=edits.stored(GraphDef())).plan
    assert (plan and plan.predicted.engine_count) == (1 if has_plan else None)


def test_engines_of_unknown_contents_get_no_prediction(tmp_path):
    meta = edits.meta_graph("tf2.13-bert")
    for engine in edits.engines(meta.graph_def):
        del engine.attr["segment_func"]
    result = run("report", edits.save_model(tmp_path, meta))
    assert "cannot be predicted, since the file does not hold the engines' contents" in result.out


def test_compiled_calls_that_fix_inlines_cut_no_predicted_engine():
    result = cached_report(corpus("models/resnext/dynamic"))
    assert (result["engine_count"], result["plan"]["after_fix"]["engine_count"]) == (3, 1)


def test_a_detector_is_predicted_to_end_with_its_network_alone():
    assert cached_report(corpus("tf1.15-ssd"))["plan"]["after_fix"]["engine_count"] == 1
