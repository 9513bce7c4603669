"""What every table does: it keeps its state, filters by what it shows, and saves that as CSV."""

import csv
import io

import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.browser, pytest.mark.slow]

BERT, DYNAMIC = "bert/converted", "dynamic/converted"


def saved_rows(tab):
    return list(csv.DictReader(io.StringIO(tab.download(tab.button("CSV")).decode())))


def shown_rows(tab):
    return tab.rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.textContent))")


def native_ops(open_tab, **address):
    tab = open_tab(BERT, panel="native", **address)
    expect(tab.rows.first).to_be_visible()
    return tab, tab.root.get_by_label("Filter native ops")


def test_a_table_is_as_it_was_left(open_tab, page):
    tab, field = native_ops(open_tab)
    field.fill("attention")
    tab.button("By type").click()
    page.get_by_role("columnheader", name="Op", exact=True).get_by_role("button").click()
    tab.button("Hide these rows").first.click()
    tab.button("more of").first.click()
    tab.rows.nth(40).scroll_into_view_if_needed()
    left, place = shown_rows(tab), tab.rows.nth(40).bounding_box()
    tab.rows.nth(40).click()
    expect(tab.selected).to_be_visible()
    tab.panel("Native ops")
    expect(field).to_have_value("attention")
    assert shown_rows(tab) == left
    assert tab.rows.nth(40).bounding_box() == place


def test_another_run_keeps_the_order_but_has_its_own_filter(open_tab, page):
    tab, field = native_ops(open_tab)
    field.fill("einsum")
    by_type = page.get_by_role("columnheader", name="Type")
    by_type.get_by_role("button").click()
    open_tab(DYNAMIC, panel="native")
    expect(field).to_have_value("")
    expect(by_type).to_have_attribute("aria-sort", "ascending")
    open_tab(BERT, panel="native")
    expect(field).to_have_value("einsum")


def test_the_filter_matches_what_is_shown(open_tab, page):
    tab, field = native_ops(open_tab)
    field.fill("Stateful")
    expect(page.get_by_text("No row matches the filter.")).to_be_visible()
    field.fill("from the log einsum")
    expect(page.get_by_text("72 of 744 rows")).to_be_visible()


def test_a_grouped_tables_csv_has_its_order_and_wording(open_tab):
    tab, _ = native_ops(open_tab)
    more = tab.button("more of")
    while more.count():
        more.first.click()
    rows = saved_rows(tab)
    full_names = [row.pop("Full name") for row in rows]
    assert [list(row.values()) for row in rows] == shown_rows(tab)
    assert all(name.startswith("StatefulPartitionedCall/") for name in full_names)
    assert "Predicted with" not in rows[0]


@pytest.mark.parametrize("panel", ["native", "engines", "coverage"])
def test_a_predictions_csv_says_so(open_tab, panel):
    rows = saved_rows(open_tab(BERT, panel=panel, dynamic_shape="true", max_engines="0"))
    assert {row["Predicted with"] for row in rows} == {"dynamic shapes and no cap"}
    assert not any("log" in row.get("Evidence", "") for row in rows)


def is_cut(cell):
    return cell.evaluate("cell => cell.scrollWidth > cell.clientWidth")


def test_cut_text_can_be_read_by_keyboard(open_tab, page):
    page.set_viewport_size({"width": 900, "height": 900})
    tab = open_tab("illustration", panel="time")
    tab.button("Kernels").click()
    names = page.locator("td.wide")
    index = next(index for index in range(names.count()) if is_cut(names.nth(index)))
    page.get_by_role("columnheader").last.get_by_role("button").focus()
    for _ in range(index + 1):
        page.keyboard.press("Tab")
    assert not is_cut(names.nth(index))
    tab.button("Wrap text").press("Enter")
    expect(tab.button("Unwrap text")).to_be_focused()
    assert not any(map(is_cut, names.all()))
