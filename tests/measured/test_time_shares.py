"""What a total is called, and how an engine's time is divided. The profiles are made up, but for tfprof's."""

import pytest

from tests.analyses import altered
from tests.corpus import ROOT, converted, public
from tests.graph_builder import Builder
from tests.made_up_profiles import CASE, CONV, ENGINE, ENGINE_OP, PAD, profile
from tftrt_board.catalog import load_run
from tftrt_board.views.panels.compare.best import best_view
from tftrt_board.views.panels.overlays import time_overlay
from tftrt_board.views.panels.timing import timing_lines
from tools.made_up_profile import Event, kernel


@pytest.fixture(scope="module")
def mobilenet():
    return load_run(str(converted(CASE)))


def timed(analysis, *on_the_cpu):
    host = [Event(ENGINE_OP, 0, 5), *on_the_cpu]
    return altered(analysis, profile=profile([kernel("k", ENGINE_OP, 5, 80)], host))


def test_a_real_total_with_time_on_the_cpu():
    analysis = load_run(str(public("profile/tfprof-testdata-runmeta")))
    assert timing_lines(analysis.timing)[0] == (
        "492 µs of GPU and CPU time in about 1 call: 410 µs on the GPU and 82.0 µs on the CPU"
    )


def test_time_on_the_cpu_is_named_wherever_it_is_counted(mobilenet):
    pure, mixed = timed(mobilenet), timed(mobilenet, Event(f"{PAD}:Pad", 90, 20))
    assert timing_lines(pure.timing)[0].startswith("80.0 µs of GPU time")
    assert timing_lines(mixed.timing)[0].startswith("100 µs of GPU and CPU time")
    assert time_overlay(mixed)["note"].startswith("GPU and CPU time in the profile")
    (verdict,) = best_view([("pure", pure), ("mixed", mixed)])
    assert (verdict["best"], verdict["label"]) == (["pure"], "GPU and CPU time")


def test_a_part_of_an_engine_has_an_estimate_and_the_whole_has_none(mobilenet):
    analysis = timed(mobilenet)
    ops, flops = analysis.graph.ops, analysis.work.flops
    members = [ops[name] for name in analysis.graph.engines[ENGINE].members]
    expected = 80 * flops[CONV] / sum(flops.get(op.id, 0) for op in members)
    assert analysis.time.share_of([ops[CONV]]) == (pytest.approx(expected), True)
    assert analysis.time.exact_us([ops[CONV]]) is None
    assert analysis.time.share_of(members) == (pytest.approx(80), False)


def test_layer_times_divide_an_engine_where_there_are_some():
    analysis = load_run(str(ROOT / "demo_logs" / "illustration"))
    overlay = time_overlay(analysis)
    assert overlay["note"].endswith("divided by layer times")
    assert sum(overlay["estimates"].values()) == pytest.approx(sum(overlay["engines"].values()))


def test_an_engine_without_flops_is_divided_equally():
    made = Builder()
    made.chain("Relu", made.input(4), 4, engine=ENGINE)
    made.engines[ENGINE].members.extend(name for name, op in made.ops.items() if op.engine)
    by, op_us = timed(made.analysis()).time.divided_engines[ENGINE]
    assert (by, set(op_us.values())) == ("op count", {20})
