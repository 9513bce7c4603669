"""The keyboard's focus can be seen, and stays somewhere when what had it closes."""

import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.browser, pytest.mark.slow]

BERT = "bert/converted"
ENGINE = "engine:TRTEngineOp_000_000"


def press(control, key="Enter"):
    control.focus()
    control.press(key)


def picture(tab):
    return tab.root.get_by_label("Graph", exact=True)


def test_the_picture_shows_its_focus(open_tab):
    tab = open_tab(BERT)
    expect(tab.engines).to_have_count(20)
    press(tab.root.get_by_label("Colour"), "Tab")
    expect(picture(tab)).to_be_focused()
    expect(picture(tab)).to_have_css("outline-style", "solid")


def test_a_click_draws_no_ring_around_the_picture(open_tab):
    tab = open_tab("retinanet/converted")
    tab.engines.first.click()
    expect(picture(tab)).to_be_focused()
    expect(picture(tab)).to_have_css("outline-style", "none")


def test_closing_the_details_leads_to_the_picture(open_tab):
    tab = open_tab(BERT, selected=ENGINE, open=f'["{ENGINE}"]')
    press(tab.details.get_by_role("button", name="Close", exact=True))
    expect(tab.details.get_by_role("button", name="Open", exact=True)).to_be_focused()
    press(tab.button("Clear the selection"))
    expect(picture(tab)).to_be_focused()


def test_the_export_menu_gives_the_focus_back(open_tab):
    tab = open_tab(BERT)
    press(tab.button("Export"))
    expect(tab.root.get_by_role("menuitem").first).to_be_focused()
    tab.page.keyboard.press("ArrowUp")
    expect(tab.root.get_by_role("menuitem").last).to_be_focused()
    tab.page.keyboard.press("Escape")
    expect(tab.button("Export")).to_be_focused()
    tab.export("Markdown")
    expect(tab.button("Export")).to_be_focused()


def test_search_gives_the_focus_back(open_tab):
    tab = open_tab(BERT)
    press(tab.button("Open all"), "/")
    tab.page.keyboard.type("Softmax")
    tab.page.keyboard.press("Escape")
    expect(tab.button("Open all")).to_be_focused()
    tab.search("Softmax")
    tab.page.keyboard.press("Enter")
    expect(picture(tab)).to_be_focused()
    press(tab.button("Stop highlighting"))
    expect(picture(tab)).to_be_focused()


def test_a_button_that_goes_away_in_a_panel_leads_to_its_tab(open_tab):
    tab = open_tab(BERT, panel="what-if", max_engines="5")
    press(tab.button("Reset"))
    expect(tab.root.get_by_role("tab", name="What-if")).to_be_focused()
