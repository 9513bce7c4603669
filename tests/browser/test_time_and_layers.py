"""The Time and Engine layers panels, on made-up files."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Tab, tab_server
from tests.corpus import ROOT
from tests.made_up_layer_exports import FP16, FP32, layer, layer_info, layer_times
from tools.made_up_profile import COMPUTE, GPU, HOST, Event, kernel, xplane

pytestmark = pytest.mark.browser

NAME = "<b>conv</b>\x1f + relu"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    logdir = tmp_path_factory.mktemp("timed")
    shutil.copytree(ROOT / "demo_logs" / "illustration", logdir / "illustration")
    for name, words, ms in (("fp32", FP32, 3), ("fp16", FP16, 1)):
        (logdir / f"{name}.json").write_text(layer_info([layer(NAME, words=words)]))
        (logdir / f"{name}.times").write_text(layer_times({NAME: ms}))
    unnamed = {
        HOST: {"thread": [Event("other:TRTEngineOp", 0, 5)]},
        GPU: {COMPUTE: [kernel("k", None, 1, 9)]},
    }
    (logdir / "unnamed.pb").write_bytes(xplane(unnamed))
    mixed = {HOST: {"thread": [Event("a:Where", 0, 20)]}, GPU: {COMPUTE: [kernel("k", "b:Relu", 30, 100)]}}
    (logdir / "mixed.pb").write_bytes(xplane(mixed))
    with tab_server(logdir) as address:
        yield address


def test_the_slowest_op_leads_to_the_graph(page, url):
    tab = Tab.alone(page, url, run="illustration", panel="time")
    expect(page.locator(".breakdown li").first).to_contain_text("TensorRT engines")
    tab.rows.first.click()
    expect(tab.selected).to_have_attribute("data-box", "engine:TRTEngineOp_000_002")


def test_an_engine_with_unnamed_kernels_is_not_attributed(page, url):
    Tab.alone(page, url, run="unnamed.pb")
    expect(page.get_by_role("row").filter(has_text="TRTEngineOp")).to_contain_text("not attributed")


def test_a_total_is_named_for_what_it_adds_up(page, url):
    Tab.alone(page, url, run="mixed.pb")
    expect(page.locator(".lead-figure")).to_have_text(
        "120 µs of GPU and CPU time: 100 µs on the GPU and 20.0 µs on the CPU"
    )


def microseconds(figure):
    number, unit = figure.lstrip("≈ ").split()
    return float(number) * {"µs": 1, "ms": 1000}[unit]


def test_the_layers_times_add_up_and_estimates_are_marked(page, url):
    Tab.alone(page, url, run="illustration", view="layers", color="time")
    expect(page.get_by_label("Legend")).to_contain_text("≈ is an estimate")
    figures = page.locator("[data-box] .figure")
    expect(figures.filter(has_text="≈").first).to_be_visible()
    whole, *parts = sorted(figures.all_text_contents(), key=microseconds, reverse=True)
    assert whole == "1.41 ms"
    assert sum(map(microseconds, parts)) == pytest.approx(1410, rel=0.01)


def test_a_fused_layer_lists_its_ops_and_leads_to_them(page, url):
    tab = Tab.alone(page, url, run="illustration", panel="layers")
    fused = tab.rows.nth(1)
    expect(fused.get_by_role("listitem")).to_have_text(
        ["Conv1/Conv2D", "bn_Conv1/FusedBatchNormV3", "Conv1_relu/Relu6"]
    )
    fused.click()
    expect(tab.details).to_contain_text("Conv1/Conv2D")


def test_two_engines_side_by_side(page, url):
    Tab.alone(page, url, run="fp16.json", panel="compare", base="fp32.json")
    row = page.get_by_role("row").filter(has_text="<b>conv</b>")
    expect(row).to_contain_text("3.00 × faster")
