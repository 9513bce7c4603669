"""Small things in the picture and its fields that a user meets at once."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_sharing import caption

pytestmark = pytest.mark.browser

RETINANET = "retinanet/converted"


def test_a_click_draws_no_ring_around_the_picture(open_tab):
    tab = open_tab(RETINANET)
    tab.engines.first.click()
    picture = tab.root.get_by_label("Graph", exact=True)
    expect(picture).to_be_focused()
    expect(picture).to_have_css("outline-style", "none")


@pytest.mark.parametrize("view", ["segments", "layers"])
def test_a_loops_control_is_found_by_its_title(open_tab, view):
    tab = open_tab(RETINANET, view=view)
    tab.search("Loop control")
    tab.page.keyboard.press("Enter")
    expect(tab.selected).to_contain_text("repeats or ends the loop")
    expect(tab.selected).to_be_in_viewport()
    expect(tab.details).to_contain_text("Loop control")


def test_a_dimension_of_zero_is_refused_in_the_fields_own_words(open_tab):
    tab = open_tab(RETINANET, panel="coverage")
    field = tab.root.get_by_label("Shape of")
    field.fill("1,0,512,3")
    field.press("Enter")
    expect(tab.root.locator("form").get_by_role("alert")).to_contain_text("such as 8, 224, 224, 3")


def test_a_previews_picture_says_so(open_tab):
    tab = open_tab("measured")
    expect(tab.engines.first).to_be_visible()
    assert "A preview, converted without a GPU" in caption(tab)
