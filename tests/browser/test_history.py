"""Back, Forward, reloads and pasted links, inside TensorBoard's own page."""

import json
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Tab

pytestmark = [pytest.mark.browser, pytest.mark.tensorboard_page, pytest.mark.slow]

BERT = "bert/converted"
ENGINE = "engine:TRTEngineOp_000_011"


def link(server, **keys):
    return f"{server}#tftrt" + "".join(f"&p.tftrt.{key}={quote(text, safe='')}" for key, text in keys.items())


def check_place(tab, run, panel):
    expect(tab.root.locator(".run[aria-current=true]")).to_have_attribute("title", run)
    expect(tab.root.locator("[role=tab][aria-selected=true]")).to_contain_text(panel)


def test_back_and_forward_go_through_panels_and_runs(page, server):
    tab = Tab.inside(page, server)
    tab.choose_run("retinanet/converted")
    tab.engines.first.click()  # which is no step
    tab.panel("Engines")
    page.go_back()
    check_place(tab, "retinanet/converted", "Graph")
    expect(tab.selected).to_have_count(1)
    assert "retinanet" in page.url and "panel" not in page.url
    page.go_back()
    check_place(tab, BERT, "Graph")
    assert page.url.endswith("#tftrt")
    page.go_forward()
    page.go_forward()
    check_place(tab, "retinanet/converted", "Engines")
    page.reload()
    check_place(tab, "retinanet/converted", "Engines")
    page.go_back()
    check_place(tab, "retinanet/converted", "Graph")


def test_one_click_is_one_step(page, server):
    tab = Tab.inside(page, link(server, run=BERT, panel="findings"))
    tab.button("Show the prediction").first.click()
    expect(tab.verdict).to_contain_text("Predicted")
    page.go_back()
    check_place(tab, BERT, "Findings")
    expect(tab.verdict).to_contain_text("11% of ops")


def test_back_from_another_of_tensorboards_tabs(page, server):
    tab = Tab.inside(page, link(server, run=BERT))
    tab.panel("Engines")
    expect(tab.rows.first).to_be_visible()
    page.goto(f"{server}#scalars")
    page.go_back()
    check_place(tab, BERT, "Engines")
    page.go_back()
    check_place(tab, BERT, "Graph")


def test_a_pasted_link_brings_its_engine_into_view(page, server):
    tab = Tab.inside(page, link(server, run=BERT))
    expect(tab.box(ENGINE)).not_to_be_in_viewport()
    expect(tab.engines).to_have_count(20)
    page.goto(link(server, run=BERT, selected=ENGINE))
    expect(tab.box(ENGINE)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("view", ["segments", "layers"])
def test_a_link_opens_the_way_to_its_op(open_tab, view):
    op = "op:StatefulPartitionedCall/bert/layer_7_attention/softmax/Softmax"
    tab = open_tab(BERT, view=view, selected=op, open=json.dumps(["scope:gone", "section:9:gone"]))
    expect(tab.box(op)).to_be_in_viewport()
    expect(tab.root.get_by_role("alert")).to_have_count(0)
