import re

import pytest
from playwright.sync_api import expect

from tests import made_up_graphs as made_up
from tests.browser.driver import Tab, tab_server
from tests.corpus import converted, corpus

pytestmark = pytest.mark.browser

BERT = "bert/converted"
ENGINE = "engine:TRTEngineOp_000_000"
ERF = "op:StatefulPartitionedCall/bert/layer_{}_ffn/Gelu/Erf"


def test_the_first_picture_has_the_verdict_and_closed_engines(open_tab):
    tab = open_tab(BERT)
    expect(tab.verdict).to_contain_text(re.compile("11% of ops run in TensorRT.*20 engines.*FP16.*TF 2.13"))
    expect(tab.engines).to_have_count(20)
    expect(tab.root.locator("[data-kind=native][data-placement=native]")).to_have_count(21)
    expect(tab.root.locator("[data-kind=op]")).to_have_count(0)
    expect(tab.root.locator("[data-kind=input]")).to_be_in_viewport()
    expect(tab.root.locator(".tensor").first).to_have_text("int64[?,128]")


def test_an_engine_opens_and_closes_in_place(open_tab):
    tab = open_tab(BERT)
    tab.box(ENGINE).dblclick()
    expect(tab.root.locator("[data-kind=op][data-placement=tensorrt]")).to_have_count(6)
    expect(tab.box(ERF.format(0))).to_be_in_viewport()
    expect(tab.engines).to_have_count(20)
    expect(tab.details).to_contain_text(re.compile("FP16.*implicit batch.*layer_0_ffn.*Erf.*precision_mode"))
    tab.box(ENGINE).dblclick()
    expect(tab.root.locator("[data-kind=op]")).to_have_count(0)


def test_all_engines_open_and_close(open_tab):
    tab = open_tab(BERT)
    tab.button("Open all").click()
    expect(tab.root.locator("[data-kind=op]")).to_have_count(88)
    tab.button("Close all").click()
    expect(tab.root.locator("[data-kind=op]")).to_have_count(0)


@pytest.mark.slow
@pytest.mark.parametrize("view", ["segments", "layers"])
def test_no_two_boxes_overlap(open_tab, view):
    tab = open_tab("retinanet/converted", view=view)
    tab.button("Open all").click()
    expect(tab.root.locator("[data-kind=op]").nth(300)).to_be_attached()
    overlaps = """boxes => {
      const rects = boxes.map(box => box.getBoundingClientRect());
      const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      return rects.filter((a, index) => rects.slice(0, index).some(b => meet(a, b))).length;
    }"""
    assert tab.root.locator("[data-box] > .tint").evaluate_all(overlaps) == 0


def test_layers_keep_the_selected_op(open_tab):
    tab = open_tab(BERT)
    tab.box(ENGINE).dblclick()
    tab.box(ERF.format(0)).click()
    tab.button("Layers").click()
    expect(tab.box("scope:bert/layer_0_ffn")).to_have_attribute("data-placement", "mixed")
    expect(tab.selected).to_contain_text("Erf · TensorRT 000_000")
    expect(tab.selected).to_be_in_viewport()
    expect(tab.engines).to_have_count(0)


@pytest.mark.slow
def test_a_stack_opens_to_its_engines_in_rows(page):
    with tab_server(converted("tf1.15-ssd").parent) as url:
        tab = Tab.alone(page, url)
        tab.root.locator("[data-kind=loop]").filter(has_text="180 engines").dispatch_event("dblclick")
        tab.engines.filter(has_text="× 180").dblclick()
        tab.root.locator("[data-kind=section]").first.dblclick()
        stacked = tab.engines.filter(has_text=re.compile(r"TensorRT \d+ · 1 op"))
        expect(stacked).to_have_count(45)
        expect(stacked.nth(8)).to_be_in_viewport()


@pytest.mark.slow
@pytest.mark.parametrize("view", ["segments", "layers"])
def test_a_loop_is_one_box_that_opens_to_its_body(page, view):
    with tab_server(corpus("loops/nested/converted")) as url:
        tab = Tab.alone(page, url, view=view)
        expect(tab.root.locator("[data-kind=loop]")).to_have_count(4)
        expect(tab.root.locator("[data-kind=output]").filter(has_text="alpha")).to_have_count(1)
        outer = tab.box("loop:PartitionedCall/outer")
        expect(outer).to_contain_text("Loop · 5 iterations · 2 engines")
        outer.dblclick()
        expect(tab.root.locator("[data-kind=loop]")).to_have_count(6)
        expect(tab.box("control:PartitionedCall/outer")).to_contain_text("Loop control")
        expect(tab.details).to_contain_text(re.compile("counted once.*Iterations5.*Engines2"))
        expect(tab.root.locator(".edge.loop")).to_have_count(0)


def test_a_folded_op_is_found_in_its_loop(open_tab):
    tab = open_tab("retinanet/converted")
    tab.search("while/merge/_368")
    tab.page.keyboard.press("Enter")
    expect(tab.selected).to_contain_text("Loop control")
    expect(tab.selected).to_be_in_viewport()
    expect(tab.details).to_contain_text(re.compile("Merge.*Loop.*filter_detections/while"))


@pytest.mark.slow
@pytest.mark.parametrize("view", ["segments", "layers"])
def test_a_loops_control_is_found_by_its_title(open_tab, view):
    tab = open_tab("retinanet/converted", view=view)
    tab.search("Loop control")
    tab.page.keyboard.press("Enter")
    expect(tab.selected).to_contain_text("repeats or ends the loop")
    expect(tab.selected).to_be_in_viewport()
    expect(tab.details).to_contain_text("Loop control")


def test_the_address_names_the_run_once_a_box_is_open(page, server):
    Tab.alone(page, server).box(ENGINE).dblclick()
    expect(page).to_have_url(re.compile("p.tftrt.run=bert%2Fconverted"))


def test_pan_zoom_and_fit(open_tab):
    tab = open_tab(BERT)
    last = tab.root.locator("[data-kind=output]")
    before = tab.box(ENGINE).bounding_box()
    expect(last).not_to_be_in_viewport()
    tab.page.mouse.move(300, 600)
    tab.page.mouse.down()
    tab.page.mouse.move(340, 570)
    tab.page.mouse.up()
    assert tab.box(ENGINE).bounding_box()["x"] == pytest.approx(before["x"] + 40, abs=1)
    tab.button("Zoom in").click()
    assert tab.box(ENGINE).bounding_box()["width"] > before["width"] * 1.2
    tab.button("Fit").click()
    expect(last).to_be_in_viewport()


def test_the_keyboard_selects_opens_and_closes(open_tab):
    tab = open_tab(BERT)
    tab.root.get_by_role("application").focus()
    for box in ("op:token_ids", "native:0", ENGINE):
        tab.page.keyboard.press("ArrowDown")
        expect(tab.selected).to_have_attribute("data-box", box)
    tab.page.keyboard.press("Enter")
    expect(tab.box(ENGINE)).to_have_attribute("data-open", "true")
    tab.page.keyboard.press("Escape")
    expect(tab.box(ENGINE)).to_have_attribute("data-open", "false")
    tab.page.keyboard.press("/")
    expect(tab.root.get_by_label("Search", exact=True)).to_be_focused()


def test_the_strip_navigates(open_tab):
    tab = open_tab(BERT)
    strip = tab.button("Placement of the ops")
    strip.click(position={"x": strip.bounding_box()["width"] - 3, "y": 8})
    expect(tab.selected).to_have_attribute("data-box", "native:20")
    expect(tab.selected).to_be_in_viewport()


def test_search_opens_down_to_a_hit_and_steps_on(open_tab):
    tab = open_tab(BERT)
    tab.search("TRT")
    expect(tab.root.get_by_text("20 matches")).to_be_visible()
    tab.search("layer_(7|9)_ffn.*erf")
    tab.page.keyboard.press("Enter")
    expect(tab.selected).to_have_attribute("data-box", ERF.format(7))
    expect(tab.selected).to_be_in_viewport()
    tab.button("Next").click()
    expect(tab.selected).to_have_attribute("data-box", ERF.format(9))
    expect(tab.selected).to_be_in_viewport()


def test_an_engine_that_fell_back_is_marked(open_tab):
    tab = open_tab(BERT)
    expect(tab.box(ENGINE)).to_contain_text("fell back")
    expect(tab.root.locator(".tag.mark")).to_have_count(1)


def test_colouring_by_reason(open_tab):
    tab = open_tab("float64/converted")
    op = tab.root.locator("[data-kind=op] .tint").first
    native = op.evaluate("shape => getComputedStyle(shape).fill")
    tab.root.get_by_label("Colour").select_option("Reason")
    expect(tab.root.get_by_label("Legend")).to_contain_text("Unsupported data type (12)")
    expect(op).not_to_have_css("fill", native)


def test_colouring_by_time_puts_a_figure_on_engines(open_tab):
    tab = open_tab("illustration", color="time")
    expect(tab.engines.first.locator(".figure")).to_have_text(re.compile(r"[\d.]+ [µm]s"))


def test_an_engine_with_unknown_contents_says_so(open_tab):
    tab = open_tab("opaque.pb")
    expect(tab.verdict).to_contain_text("does not hold")
    tab.engines.dblclick()
    expect(tab.details).to_contain_text("does not hold the engine's contents")


@pytest.mark.slow
def test_a_long_model_starts_with_an_engine_in_view(page):
    with tab_server(converted("tf2.13-bert96")) as url:
        tab = Tab.alone(page, url)
        expect(tab.engines.first).to_be_in_viewport()
        tab.search("layer_95_ffn/Gelu/Erf")
        page.keyboard.press("Enter")
        expect(tab.box(ERF.format(95))).to_be_in_viewport()


@pytest.mark.slow
def test_a_chain_50000_ops_deep(page, tmp_path):
    made_up.write(tmp_path / "chain.pb", made_up.chain(50_000))
    with tab_server(tmp_path) as url:
        tab = Tab.alone(page, url)
        tab.search("step_49999/")
        page.keyboard.press("Enter")
        expect(tab.box("op:step_49999/Relu")).to_be_in_viewport()
