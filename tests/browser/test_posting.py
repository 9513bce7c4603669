"""Copying an answer, and reading one on a phone."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Tab, tab_server
from tests.browser.exports import check_fits_a_phone, export, open_offline
from tests.corpus import ROOT

pytestmark = [pytest.mark.browser, pytest.mark.slow]

BERT = ROOT / "demo_logs/bert"


def copied(page):
    return page.evaluate("navigator.clipboard.readText()")


def test_one_click_copies_the_answer_or_a_finding(page, open_tab):
    tab = open_tab("dynamic/converted", panel="findings")
    tab.button("Copy the answer").click()
    assert copied(page).startswith("### 84% of ops run in TensorRT") and "`tftrt-board fix " in copied(page)
    page.locator("[data-finding=engine_cap]").get_by_label("Copy this finding").click()
    assert copied(page).startswith("#### warning: The cap of 20 engines")


def test_an_export_is_readable_on_a_phone(page, tmp_path):
    check_fits_a_phone(open_offline(page, export(BERT / "default", tmp_path)))


def test_compare_shows_what_fix_did(page):
    with tab_server(BERT) as url:
        tab = Tab.alone(page, url, run="fixed", panel="compare", compare="two", base="dynamic-uncapped")
        expect(page.get_by_text("24 native ops were replaced by 336 in TensorRT.")).to_be_visible()
        expect(tab.rows).to_have_count(12)
        tab.button("In one run only (744)").click()
        page.get_by_label("Filter ops in one run").fill("FusedBatchNormV3 native")
        tab.rows.first.click()
        expect(tab.verdict).to_contain_text("25 engines")
        expect(tab.selected).to_contain_text("FusedBatchNormV3")
