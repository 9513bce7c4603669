"""What was chosen or asked for earlier does not spoil what is on show now."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Tab, tensorboard
from tests.corpus import ROOT

pytestmark = pytest.mark.browser

BERT = "bert/converted"


@pytest.fixture(scope="module")
def bert_server(tmp_path_factory):
    logdir = tmp_path_factory.mktemp("bert")
    for name in ("default", "dynamic", "fixed"):
        shutil.copytree(ROOT / "demo_logs" / "bert" / name, logdir / name)
    with tensorboard("--logdir", logdir) as url:
        yield url


@pytest.mark.parametrize("key, text", [("original", "gone"), ("shapes", "{")])
def test_another_runs_refused_choice_leaves_it_in_the_ranking(page, bert_server, key, text):
    chosen = json.dumps({"fixed": {key: text, "log": ""}})
    tab = Tab.alone(page, bert_server, run="default", panel="compare", chosen=chosen)
    expect(tab.root.locator(".left-out")).to_contain_text(f"fixed is now used without its chosen {key}")
    expect(tab.root.locator(".best-runs")).to_contain_text("fixed is the best of 3")
    expect(tab.rows).to_have_count(3)
    tab.choose_run("fixed")
    assert "p.tftrt.log=" in page.url and key not in page.url


def test_a_base_whose_chosen_file_is_gone_is_still_compared(page, bert_server):
    chosen = json.dumps({"fixed": {"original": "gone"}})
    tab = Tab.alone(
        page, bert_server, run="default", panel="compare", compare="two", base="fixed", chosen=chosen
    )
    expect(tab.root.get_by_text("moved into TensorRT").first).to_be_visible()


def test_the_message_about_a_link_goes_with_the_next_link(open_tab):
    tab = open_tab(BERT, dynamic_shape="maybe")
    expect(tab.root.locator(".left-out")).to_be_visible()
    open_tab(BERT, panel="engines")
    expect(tab.root.locator(".left-out")).to_have_count(0)


def test_a_slow_way_to_an_op_ends_when_another_run_is_chosen(page, open_tab):
    held, contents = [], re.compile(r"/contents\?.*run=bert")
    page.route(contents, lambda route: held.append(route))
    with page.expect_request(contents):
        tab = open_tab(BERT, panel="native")
        tab.rows.first.click()
    tab.choose_run("dynamic/converted")
    expect(tab.verdict).to_contain_text("84%")
    with page.expect_response(contents):
        held[0].continue_()
    page.wait_for_timeout(1000)  # nothing should happen, so there is nothing else to wait for
    assert "p.tftrt.open" not in page.url
