"""Search finds what is on the screen, in the tab and in an export."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Tab, tab_server
from tests.browser.exports import export, open_offline
from tests.corpus import converted, corpus

pytestmark = [pytest.mark.browser, pytest.mark.slow]


@pytest.fixture(scope="module")
def lstm_server():
    with tab_server(corpus("tf2.13-lstm")) as url:
        yield url


@pytest.fixture(scope="module")
def lstm_report(tmp_path_factory):
    return export(corpus("tf2.13-lstm"), tmp_path_factory.mktemp("report"))


@pytest.fixture(params=["served", "exported"])
def tab(request, page, lstm_server, lstm_report):
    return Tab.alone(page, lstm_server) if request.param == "served" else open_offline(page, lstm_report)


def find(tab, text):
    tab.search(text)
    tab.page.keyboard.press("Enter")


def test_a_shortened_name_is_found(tab):
    find(tab, "forward_lstm/while")
    expect(tab.selected).to_have_attribute("data-kind", "loop")
    expect(tab.selected).to_be_in_viewport()


@pytest.mark.parametrize("view", ["Segments", "Layers"])
def test_every_line_on_every_box_is_found(tab, view):
    tab.button(view).click()
    expect(
        tab.root.locator("[data-kind=engine]" if view == "Segments" else "[data-kind=scope]").first
    ).to_be_visible()
    titles = tab.root.locator("[data-box]:not([data-kind=op]) > title").all_text_contents()
    for line in {line for title in titles for line in title.split("\n")}:
        tab.search(line)
        expect(tab.root.get_by_label("Matches").get_by_role("option").first).to_be_visible()


def test_an_engine_is_found_by_its_title(tab):
    find(tab, "TensorRT 000_000")
    expect(tab.selected).to_have_attribute("data-box", "engine:TRTEngineOp_000_000")


def test_long_hits_are_whole_and_unlike(tab):
    tab.search("lstm")
    hits = tab.root.locator(".hit-text")
    expect(hits).to_have_count(100)
    assert len(set(hits.all_text_contents())) == 100
    assert hits.evaluate_all("hits => hits.every((hit) => hit.scrollWidth <= hit.clientWidth)")


def test_what_people_paste_is_found_first_served_or_exported(page, tmp_path):
    model = converted("tf2.13-style-capped")
    op = "StatefulPartitionedCall/style/conv2d_1/Conv2D"
    with tab_server(model) as url:
        for open_it in (lambda: Tab.alone(page, url), lambda: open_offline(page, export(model, tmp_path))):
            tab = open_it()
            tab.button("Layers").click()
            for text, box in {
                "conv2d_16": "scope:style/conv2d_16",
                f"  {op}:0 ": f"op:{op}",
                "conv2d": "scope:style/conv2d",
                "CONV2D_1": "scope:style/conv2d_1",
            }.items():
                find(tab, text)
                expect(tab.selected).to_have_attribute("data-box", box)


def test_a_table_takes_a_full_name_and_puts_exact_matches_first(page, open_tab):
    tab = open_tab("bert/converted", panel="native")
    field = page.get_by_label("Filter native ops")
    field.fill(" StatefulPartitionedCall/bert/layer_0_attention/key/einsum/Einsum:0 ")
    expect(tab.rows).to_have_count(1)
    field.fill("Shape")
    expect(tab.rows.first.locator("td").nth(1)).to_have_text("Shape")
    tab.button("Flat").click()
    types = tab.rows.locator("td:nth-child(2)").all_text_contents()
    assert types[:48] == ["Shape"] * 48 and "Shape" not in types[48:]
    page.get_by_label("Filter runs").fill(" resnet ")
    expect(page.locator("[data-run]")).to_have_count(1)
