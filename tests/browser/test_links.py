"""Links and box attributes, as release ced0d53 has them. Each key of a link must keep its effect."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Tab
from tests.command import run
from tests.corpus import corpus

pytestmark = [pytest.mark.browser, pytest.mark.slow]

BERT = "bert/converted"
ENGINE = "engine:TRTEngineOp_000_003"
PANELS = {
    "engines": "Engines",
    "native": "Native ops",
    "coverage": "Coverage",
    "time": "Time",
    "layers": "Engine layers",
    "findings": "Findings",
    "compare": "Compare",
    "what-if": "What-if",
}


@pytest.mark.parametrize(
    "name, keys, selector, text",
    [
        (BERT, {}, ".verdict", "11% of ops"),
        (BERT, {"view": "layers"}, "[data-kind=scope][data-placement=mixed]", "in TensorRT"),
        (BERT, {"open": f'["{ENGINE}"]'}, f'[data-box="{ENGINE}"][data-open=true]', "000_003"),
        (BERT, {"selected": ENGINE}, "[data-selected][data-kind=engine][data-placement=tensorrt]", "000_003"),
        (BERT, {"color": "reason"}, ".legend", "Needs dynamic-shape mode"),
        (BERT, {"minimum_segment_size": "100"}, ".verdict", "0 engines"),
        (BERT, {"max_engines": "5"}, ".verdict", "5 engines"),
        (BERT, {"dynamic_shape": "true"}, ".verdict", "84% of ops"),
        ("dynamic/converted", {"assume_supported": "Prod,GatherV2,Erf"}, ".verdict", "Predicted"),
        (
            BERT,
            {"panel": "compare", "compare": "two", "base": "dynamic/converted"},
            "main",
            "out of TensorRT",
        ),
        ("float64/converted", {"panel": "compare", "compare": "original"}, "main", "Native"),
        (
            "float64/converted",
            {"panel": "compare", "compare": "original", "original": ""},
            "main",
            "before conversion",
        ),
        (BERT, {"shapes": '{"no_such_input": [1]}'}, "body", "must name one of this model's inputs"),
        ("signatures.meta", {"signature": "no_such_key"}, "body", "no signature 'no_such_key'"),
        (BERT, {"log": "nothing"}, "body", "no log named 'nothing'"),
        (BERT, {"profile": "nothing"}, "body", "no profile named 'nothing'"),
        (BERT, {"engine_layers": "nothing"}, "body", "no engine layers named 'nothing'"),
    ],
)
def test_a_key_keeps_its_effect(open_tab, name, keys, selector, text):
    expect(open_tab(name, **keys).root.locator(selector).first).to_contain_text(text)


@pytest.mark.parametrize("panel, label", PANELS.items())
def test_a_panel_keeps_its_key(open_tab, panel, label):
    tab = open_tab("illustration", panel=panel)
    expect(tab.root.get_by_role("tab", name=label, exact=True)).to_have_attribute("aria-selected", "true")


def test_the_chosen_layer_export_keeps_its_key(open_tab):
    tab = open_tab("illustration", panel="layers", export="2")
    expect(tab.root.locator("main").get_by_role("combobox", name="Engine")).to_have_value("2")


@pytest.mark.parametrize(
    "view, gone",
    [
        ("segments", "native:5"),
        ("segments", "op:no_such_op"),
        ("layers", "scope:filter_detections/while"),
        ("layers", "section:2:scope:retinanet"),
    ],
)
def test_a_box_that_does_not_exist_is_passed_over(open_tab, view, gone):
    tab = open_tab("retinanet/converted", view=view, selected=gone, open=f'["{gone}"]')
    expect(tab.root.locator("[data-kind=input]")).to_be_visible()
    expect(tab.details).to_contain_text("The whole graph")
    expect(tab.root.get_by_role("alert")).to_have_count(0)


def test_an_export_passes_over_a_box_that_does_not_exist(page, tmp_path):
    report, gone = tmp_path / "report.html", "scope:outer/body"
    assert run("export", corpus("loops/nested/converted"), "-o", report).status == 0
    link = {"view": "layers", "selected": gone, "open": f'["{gone}"]'}
    keys = "".join(f"&p.tftrt.{key}={quote(value, safe='')}" for key, value in link.items())
    page.goto(f"{report.as_uri()}#tftrt{keys}")
    tab = Tab(page, page)
    expect(tab.root.locator("[data-kind=loop]")).to_have_count(4)
    expect(tab.details).to_contain_text("The whole graph")
    expect(tab.root.get_by_role("alert")).to_have_count(0)


def test_a_selected_op_that_steers_a_loop_is_shown_by_the_loops_control_box(page, tmp_path):
    report = tmp_path / "report.html"
    assert run("export", corpus("loops/nested/converted"), "-o", report).status == 0
    page.goto(
        f"{report.as_uri()}#tftrt&p.tftrt.selected={quote('op:PartitionedCall/outer/exit/_23', safe='')}"
    )
    expect(Tab(page, page).selected).to_have_attribute("data-box", "control:PartitionedCall/outer")
