"""A wrong value, in a field or in a link, spoils nothing else."""

import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.browser, pytest.mark.slow]

BERT = "bert/converted"


@pytest.mark.parametrize(
    "text, cause",
    [("1,512,512", "does not fit the input"), ("0,512,512,3", "positive"), ("1,?,?,3", "as a number")],
)
def test_a_wrong_shape_gets_a_message_at_its_field(open_tab, text, cause):
    tab = open_tab("retinanet/converted", panel="coverage")
    field = tab.root.get_by_label("Shape of")
    field.fill(text)
    field.press("Enter")
    expect(tab.root.locator("form").get_by_role("alert")).to_contain_text(cause)
    expect(field).to_have_value(text)
    expect(tab.rows.first).to_be_visible()
    assert "shapes" not in tab.page.url
    field.fill("2,512,512,3")
    field.press("Enter")
    expect(tab.button("Clear")).to_be_visible()
    expect(tab.root.get_by_role("alert")).to_have_count(0)


def test_a_dimension_of_zero_is_refused_in_the_fields_own_words(open_tab):
    tab = open_tab("retinanet/converted", panel="coverage")
    field = tab.root.get_by_label("Shape of")
    field.fill("1,0,512,3")
    field.press("Enter")
    expect(tab.root.locator("form").get_by_role("alert")).to_contain_text("such as 8, 224, 224, 3")


@pytest.mark.parametrize("text", ["0", "2.5", "1e30"])
def test_a_wrong_setting_leaves_the_last_prediction(open_tab, text):
    tab = open_tab(BERT, panel="what-if", minimum_segment_size="100")
    field = tab.root.get_by_label("Minimum segment size")
    field.fill(text)
    field.press("Enter")
    expect(tab.root.locator(".what-if").get_by_role("alert")).to_contain_text("whole number")
    expect(field).to_have_attribute("aria-invalid", "true")
    expect(tab.verdict).to_contain_text("0 engines")
    assert "minimum_segment_size=100" in tab.page.url


@pytest.mark.parametrize(
    "key, text",
    [
        ("minimum_segment_size", "many"),
        ("minimum_segment_size", "-5"),
        ("dynamic_shape", "maybe"),
        ("shapes", "{"),
        ("signature", "gone"),
        ("original", "gone"),
    ],
)
def test_a_link_is_shown_without_its_bad_value(open_tab, key, text):
    tab = open_tab(BERT, max_engines="5", **{key: text})
    expect(tab.root.locator(".left-out code")).to_have_text(key)
    expect(tab.engines).to_have_count(5)
    assert key not in tab.page.url
    tab.button("Dismiss").click()
    expect(tab.root.locator(".left-out")).to_have_count(0)


def test_the_message_about_a_link_goes_with_the_next_link(open_tab):
    tab = open_tab(BERT, dynamic_shape="maybe")
    expect(tab.root.locator(".left-out")).to_be_visible()
    open_tab(BERT, panel="engines")
    expect(tab.root.locator(".left-out")).to_have_count(0)


def test_a_link_with_unknown_choices_of_view(open_tab):
    tab = open_tab(BERT, panel="compare", compare="x", view="x", color="x", chosen='{"a": null}', open="{")
    expect(tab.button("All runs")).to_have_attribute("aria-pressed", "true")
    expect(tab.rows.first).to_be_visible()
    expect(tab.root.get_by_role("alert")).to_have_count(0)
