"""Links from before loops and groups of layers were boxes."""

import json
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Tab, tensorboard
from tests.browser.exports import export
from tests.corpus import corpus

pytestmark = pytest.mark.browser

FFN = "scope:bert/layer_7_ffn"


def test_a_scope_that_is_now_in_a_group_is_shown(open_tab):
    tab = open_tab("bert/converted", view="layers", selected=FFN, open=json.dumps(["scope:bert", FFN]))
    expect(tab.box(FFN)).to_have_attribute("data-open", "true")
    expect(tab.selected).to_be_in_viewport()
    tab.box("prefix:bert/layer_7").dispatch_event("dblclick")
    expect(tab.box(FFN)).to_have_count(0)
    tab.page.reload()
    expect(tab.details).to_contain_text("bert/layer_7")
    expect(tab.box("prefix:bert/layer_7")).to_have_attribute("data-open", "false")


def test_an_engine_and_an_op_that_are_now_in_a_loop_are_shown(page):
    with tensorboard("--logdir", corpus("loops/nested/converted")) as url:
        tab = Tab.alone(page, url)
        tab.search("TRTEngineOp_000_002")
        page.keyboard.press("Enter")
        expect(tab.selected).to_have_attribute("data-kind", "engine")
        engine = tab.selected.get_attribute("data-box")
        page.goto("about:blank")
        tab = Tab.alone(page, url, open=json.dumps([engine]))
        expect(tab.box(engine)).to_have_attribute("data-open", "true")
        page.goto("about:blank")
        tab = Tab.alone(page, url, selected="op:PartitionedCall/outer/exit/_23")
        expect(tab.selected).to_have_attribute("data-box", "control:PartitionedCall/outer")


def test_an_export_passes_over_a_group_that_is_gone(page, tmp_path):
    gone = "scope:outer/body"
    link = {"view": "layers", "selected": gone, "open": json.dumps([gone])}
    keys = "".join(f"&p.tftrt.{key}={quote(value, safe='')}" for key, value in link.items())
    report = export(corpus("loops/nested/converted"), tmp_path)
    page.goto(f"{report.as_uri()}#tftrt{keys}")
    tab = Tab(page, page)
    expect(tab.root.locator("[data-kind=loop]")).to_have_count(4)
    expect(tab.details).to_contain_text("The whole graph")
    expect(tab.root.get_by_role("alert")).to_have_count(0)
