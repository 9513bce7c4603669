"""The viewer keeps their place while files change, and no control is left telling of an earlier state."""

import shutil

import pytest
from playwright.sync_api import expect

from tests import made_up_graphs as made_up
from tests.browser.driver import Tab, tab_server, tensorboard
from tests.corpus import converted, corpus

pytestmark = [pytest.mark.browser, pytest.mark.slow]

LATE_OP = "op:StatefulPartitionedCall/bert/layer_9_attention/softmax/Softmax"


def reload(page):
    page.locator("iframe[src*=tftrt]").evaluate("frame => frame.reload()")


@pytest.mark.parametrize("is_seen_half_written", [False, True])
def test_the_selection_stays_in_view_when_the_model_is_written_again(page, tmp_path, is_seen_half_written):
    model = shutil.copytree(converted("tf2.13-bert"), tmp_path / "bert") / "saved_model.pb"
    with tensorboard("--logdir", tmp_path) as url:
        tab = Tab.inside(page, f"{url}#tftrt&p.tftrt.run=bert&p.tftrt.selected={LATE_OP}")
        expect(tab.box(LATE_OP)).to_be_in_viewport()
        again = (converted("tf2.13-bert-dynamic-uncapped") / model.name).read_bytes()
        if is_seen_half_written:
            model.write_bytes(again[:9999])
            reload(page)
            expect(tab.root.get_by_role("alert")).to_contain_text("This run cannot be read")
        model.write_bytes(again)
        reload(page)
        expect(tab.verdict).to_contain_text("25 engines")
        expect(tab.box(LATE_OP)).to_be_in_viewport()


def test_a_log_follows_the_model_that_it_gains(page, tmp_path):
    shutil.copy(corpus("tf2.13-lstm/convert.log"), tmp_path)
    with tensorboard("--logdir", tmp_path) as url:
        tab = Tab.inside(page, f"{url}#tftrt&p.tftrt.run=convert.log&p.tftrt.panel=findings")
        expect(tab.verdict).to_contain_text("no model beside it")
        shutil.copytree(converted("tf2.13-lstm"), tmp_path / "converted")
        reload(page)
        expect(tab.root.get_by_label("Plan", exact=True)).to_be_visible()
        assert "run=converted" in page.url


def test_a_damaged_run_is_not_called_missing(open_tab):
    expect(open_tab("broken").root.get_by_role("alert")).to_contain_text("broken/saved_model.pb: ")


def test_the_slash_works_before_the_tab_is_clicked(page, server):
    tab = Tab.inside(page, server)
    expect(tab.boxes.first).to_be_visible()
    page.wait_for_timeout(200)  # Preact attaches listeners after the paint
    page.keyboard.press("/")
    page.keyboard.type("Einsum")
    expect(tab.root.get_by_label("Search", exact=True)).to_have_value("Einsum")


def test_down_reaches_every_box(page, open_tab):
    tab = open_tab("retinanet/converted", view="layers", selected="op:images")
    expect(tab.selected).to_be_visible()
    page.locator(".picture").focus()
    reached = {"op:images"}
    for _ in range(tab.boxes.count() - 1):
        before = tab.selected.get_attribute("data-box")
        page.keyboard.press("ArrowDown")
        expect(tab.selected).not_to_have_attribute("data-box", before)
        reached.add(tab.selected.get_attribute("data-box"))
    assert "scope:retinanet" in reached and len(reached) == tab.boxes.count()


@pytest.mark.parametrize("selected", ["op:StatefulPartitionedCall/mul", "scope:retinanet"])
def test_an_engines_link_leads_the_keyboard_to_the_picture(page, open_tab, selected):
    tab = open_tab("retinanet/converted", view="layers", selected=selected)
    tab.details.get_by_role("button", name="TRTEngineOp_000_000").press("Enter")
    expect(tab.selected).to_have_attribute("data-box", "engine:TRTEngineOp_000_000")
    expect(page.locator(".picture")).to_be_focused()


def test_a_link_opens_only_the_boxes_that_it_lists(open_tab):
    tab = open_tab("bert/converted", selected=LATE_OP, open='["engine:TRTEngineOp_000_000"]')
    expect(tab.selected).to_be_in_viewport()
    expect(tab.root.locator("[data-open=true]")).to_have_count(1)


def test_opened_in_part_belongs_to_its_picture(page, tmp_path):
    for name, ops in (("large.pb", 9000), ("small.pb", 3)):
        made_up.write(tmp_path / name, made_up.chain(ops))
    with tab_server(tmp_path) as url:
        tab = Tab.alone(page, url, run="large.pb")
        tab.button("Open all").click()
        expect(page.get_by_text("Opened in part")).to_be_visible()
        tab.choose_run("small.pb")
        expect(page.get_by_text("Opened in part")).to_have_count(0)


def test_reset_clears_a_refused_entry(page, open_tab):
    tab = open_tab("bert/converted", panel="what-if", max_engines="0")
    field = page.get_by_label("Assume supported")
    field.fill("Einsun")
    field.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean Einsum?")
    tab.button("Reset").click()
    expect(field).to_have_value("")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_prediction_never_shows_under_the_real_header(page, open_tab):
    tab = open_tab("bert/converted", panel="what-if")
    expect(tab.verdict).to_contain_text("11%")
    held = []
    page.route("**/summary?*dynamic_shape*", lambda route: held.append(route))
    page.get_by_label("Batch mode").select_option("true")
    expect(page.get_by_text("moved into TensorRT")).to_be_visible()
    expect(page.locator("header")).to_have_text("PredictedWorking out the what-if…")
    page.unroute_all()
    expect(tab.verdict).to_contain_text("84%")


def test_an_open_loop_offers_the_shape_that_settles_it(page):
    with tab_server(corpus("loops/open_steps")) as url:
        tab = Tab.alone(page, url)
        page.locator("[data-kind=loop]").first.click()
        field = tab.details.get_by_label("Shape of")
        field.fill(" [2, 17, 8] ")
        field.press("Enter")
        expect(tab.details).to_contain_text("Iterations16")


def test_sorted_scopes_stay_under_their_parents(page, open_tab):
    tab = open_tab("bert/converted", panel="coverage")
    page.get_by_role("button", name="Ops", exact=True).click()
    cells = tab.rows.locator("td:first-child")
    rows = cells.evaluate_all(
        "all => all.map((td) => [td.textContent, parseInt(td.style.textIndent || 0) / 14])"
    )
    path = []
    for label, depth in rows:
        path[depth:] = [label]
        assert depth < 2 or label.startswith((f"{path[1]}/", f"{path[1]}_"))
    assert max(depth for _, depth in rows) == 2


def test_a_lone_log_is_offered_no_picture(page, open_tab):
    open_tab("alone.log").button("Export").click()
    expect(page.get_by_role("menuitem")).to_have_count(2)
