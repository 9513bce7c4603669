"""The plan, the findings and the script agree, for every real run and for seeded what-ifs on each."""

import functools
import random
import re
from dataclasses import replace

import pytest

from tests.analyses import RECORDED_MODELS, altered, bare, cached_run, logged, recorded
from tests.corpus import ALL_CASES, ROOT, corpus
from tftrt_board.advice.reason_wording import reason_wording
from tftrt_board.converter.settings import known_settings
from tftrt_board.converter.version import tensorflow_release
from tftrt_board.converter.what_if.words import change_words
from tftrt_board.model.settings import ENGINE_CAP_SINCE, NO_CAP, Change
from tftrt_board.model.usual_sizes import usual_shape
from tftrt_board.model.wording import plural
from tftrt_board.views.panels.plan import plan_view

DEMO = sorted(path.parent for path in (ROOT / "demo_logs").rglob("*.tftrt"))
LARGE = ("tf1.15-ssd", "tf2.13-bert96")


def original(case):
    found = [path for path in corpus(case).iterdir() if path.name in ("original", "frozen_graph.pb")]
    return cached_run(found[0]) if found else pytest.skip("it is a variant of another case")


def runs():
    for case in ALL_CASES:
        marks = [pytest.mark.slow] if case in LARGE else []
        yield pytest.param(functools.partial(logged, case), id=case, marks=marks)
        yield pytest.param(lambda case=case: bare(logged(case)), id=f"{case} alone", marks=marks)
        if case != "tf2.17-bert" and not re.search("bert96|dynamic|denylist|min10", case):
            yield pytest.param(functools.partial(original, case), id=f"{case} original", marks=marks)
    for folder in DEMO:
        yield pytest.param(functools.partial(cached_run, folder), id=f"demo {folder.name}")
    for model in RECORDED_MODELS:
        yield pytest.param(functools.partial(recorded, model, "implicit"), id=model)


def steps_of(plan):
    return " ".join(" ".join(step) for step in (*plan.steps, *plan.without_fix)) if plan else ""


def check_script(analysis):
    planner = analysis.planner
    settings = analysis.plan.settings if analysis.plan else planner.present
    script, variables = planner.script, dict(re.findall(r'environ\["(\w+)"\] = "(.*?)"', planner.script))
    assert re.search(rf"minimum_segment_size\W+{settings.minimum_segment_size}\b", script)
    assert bool(re.search(r"use_dynamic_shape\W+True", script)) == settings.use_dynamic_shape
    assert int(variables.get("TF_TRT_MAX_ALLOWED_ENGINES", NO_CAP)) == settings.max_engines
    denied = set(filter(None, variables.get("TF_TRT_OP_DENYLIST", "").split(",")))
    assert denied == set(settings.op_denylist)
    assert denied <= set(known_settings(analysis.run).op_denylist or ())
    assert denied.isdisjoint(planner.allowed)


def check_steps(analysis):
    plan, present, known = analysis.plan, analysis.planner.present, known_settings(analysis.run)
    steps = steps_of(plan)
    for stated in re.findall(r"minimum_segment_size from (\d+)", steps):
        assert int(stated) == known.minimum_segment_size
    for stated in re.findall(r"Lift the cap of (\d+)", steps):
        assert int(stated) == known.max_engines
    assert not re.search(r"\b0 (op|segment)s", steps)
    if plan and plan.offers_settings:
        for name, words in [
            ("use_dynamic_shape", "use_dynamic_shape=True"),
            ("max_engines", "TF_TRT_MAX_ALLOWED_ENGINES"),
            ("minimum_segment_size", "minimum_segment_size|nodes native"),
            ("op_denylist", "TF_TRT_OP_DENYLIST"),
        ]:
            assert getattr(plan.settings, name) == getattr(present, name) or re.search(words, steps)
    if plan and plan.change and plan.predicted.coverage is not None:
        counts = analysis.what_if(plan.change).counts
        assert (counts.engine_count, counts.coverage) == pytest.approx(plan.predicted[:2])


def check_remedies(analysis):
    plan = analysis.plan
    steps = steps_of(plan)
    for finding in analysis.findings:
        remedy = finding.remedy
        assert plan or not re.search("Follow the plan|The plan (converts|keeps)", remedy)
        for asked, step in [
            ("use_dynamic_shape=True|converts in dynamic-shape mode", "use_dynamic_shape=True"),
            ("lifts the cap", "TF_TRT_MAX_ALLOWED_ENGINES=0"),
            ("with \\w+ off the denylist", "TF_TRT_OP_DENYLIST|tftrt-board fix"),
            ("Run `tftrt-board fix`|Run this command on the unconverted", "tftrt-board fix"),
        ]:
            assert not re.search(asked, remedy) or re.search(step, steps), (finding.code, asked)
        for refused, step in [
            ("Leave it. What dynamic-shape mode", "use_dynamic_shape=True"),
            ("Leave the cap", "TF_TRT_MAX_ALLOWED_ENGINES=0"),
        ]:
            assert refused not in remedy or step not in steps, (finding.code, refused)
        if "Follow the plan" in remedy:
            rows = {
                "`fix`": plan.after_fix,
                change_words(plan.change): plan.offers_settings and plan.predicted,
            }
            for condition, engines in re.findall(r"With (.+?): about ([\d,]+ engines?)", remedy):
                assert engines == plural(rows[condition].engine_count, "engine")
        if size := re.search(r"minimum segment size of (\d+)", remedy):
            assert (
                "leaves no engine in a loop" not in remedy
                or plan.fix_command
                or all(
                    int(largest) < int(size[1]) for largest in re.findall(r"of up to (\d+)", finding.message)
                )
            )


def check_no_engines(analysis):
    if analysis.counts.engine_count:
        assert "no_engines" not in [finding.code for finding in analysis.findings]
        return
    (finding,) = [each for each in analysis.findings if each.code == "no_engines"]
    if "The findings say why" in (plan_view(analysis)["without_plan"] or ""):
        titles = {reason_wording(reason.code, analysis.run).title for reason in analysis.reasons.values()}
        assert "minimum_segment_size" in finding.message or any(title in finding.message for title in titles)


def check_story(analysis):
    check_no_engines(analysis)
    if not analysis.planner.why_no_script:
        for check in (check_script, check_steps, check_remedies):
            check(analysis)


@pytest.mark.parametrize("load", list(runs()))
def test_a_run_tells_one_story(load):
    check_story(load())


def seeded_change(analysis, seed):
    draw = random.Random(f"{analysis.counts} {seed}").choice
    refused = sorted({op.type for op in analysis.graph.native_ops})
    return Change(
        use_dynamic_shape=draw([None, True]),
        minimum_segment_size=draw([1, 3, 10, 50, 1000]),
        max_engines=draw([NO_CAP, 1, 5, 20]),
        assume_supported=frozenset(draw([[], [], [draw(refused)]]) if refused else ()),
    )


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))])
@pytest.mark.parametrize(
    "load", [each for each in runs() if " original" not in each.id and " alone" not in each.id]
)
def test_a_what_if_tells_one_story(load, seed):
    real = load()
    change = seeded_change(real, seed)
    predicted = real.what_if(change)
    findings = {finding.code: finding for finding in predicted.findings}
    check_no_engines(predicted)
    assert not any("Follow the plan" in finding.remedy for finding in findings.values())
    assert not (change.use_dynamic_shape and "implicit_batch" in findings)
    if "engine_cap" in findings:
        assert f"cap of {plural(change.max_engines, 'engine')}" in findings["engine_cap"].title
    if "no_engines" in findings:
        is_the_cause = real.predict(replace(change, minimum_segment_size=3)).engine_count > 0
        assert ("minimum_segment_size" in findings["no_engines"].title) == is_the_cause
    if not change.assume_supported and tensorflow_release(real.run) >= ENGINE_CAP_SINCE:
        # Made up: the prediction as a run that was recorded with those settings.
        check_story(altered(predicted, predicted=False))


@pytest.mark.parametrize(
    "case", ["tf2.13-retinanet", "tf2.13-retinanet-dynamic", "tf2.13-bert", "tf2.13-lstm"]
)
def test_a_shape_for_flops_changes_no_finding(case):
    analysis = logged(case)
    shapes = {}
    for op_id in analysis.graph.inputs:
        declared = [None if size < 0 else size for size in analysis.specs[op_id][0].shape]
        shapes[op_id] = tuple(usual_shape(declared, True, 1))
    with_shape = altered(analysis, input_shapes=shapes)
    assert {each.title for each in with_shape.findings} == {each.title for each in analysis.findings}
    check_story(with_shape)
