"""Exports, and other people's names in each of them."""

import base64
import csv
import gzip
import io
import re
import shutil
import struct
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect
from tensorboard.compat.proto import types_pb2

from tests import made_up_graphs as made_up
from tests.browser.driver import Tab, tab_server
from tests.browser.exports import caption, check_names_stay_text, export, open_offline
from tests.corpus import ROOT
from tests.graphviz import Drawing

pytestmark = pytest.mark.browser

BERT = "bert/converted"


def test_an_export_works_offline(page, logdir, tmp_path):
    report = export(logdir / "bert", tmp_path)
    assert report.stat().st_size < 2_000_000
    tab = open_offline(page, report)
    expect(tab.engines).to_have_count(20)
    tab.engines.first.dblclick()
    expect(tab.details).to_contain_text("implicit batch")
    tab.button("Layers").click()
    tab.search("layer_[34]_attention/.*softmax")
    expect(tab.root.get_by_text("2 matches")).to_be_visible()
    page.keyboard.press("Enter")
    expect(tab.selected).to_contain_text("Softmax")
    expect(tab.details).to_contain_text("Segment too small")
    tab.root.get_by_label("Colour").select_option("Reason")
    expect(tab.root.get_by_label("Legend")).to_contain_text("Needs dynamic-shape mode")
    assert b"11%" in tab.export("Markdown")
    for panel in ("Engines", "Native ops", "Coverage"):
        tab.panel(panel)
        expect(tab.rows.first).to_be_visible()
    tab.panel("Findings")
    predict = tab.button("Show the prediction for dynamic shapes and no cap").first
    expect(predict).to_be_disabled()
    expect(predict).to_have_attribute("title", re.compile("needs the server"))


@pytest.mark.slow
def test_an_export_compares_its_runs(page, tmp_path):
    tab = open_offline(page, export(ROOT / "demo_logs" / "bert", tmp_path))
    tab.panel("Compare")
    expect(tab.rows).to_have_count(4)
    expect(tab.root.get_by_label("Best run")).to_contain_text("fixed is the best of 4 runs")
    tab.button("Two runs").click()
    tab.root.get_by_label("Changes since").select_option("dynamic")
    expect(tab.root.get_by_label("Best run")).to_contain_text("dynamic is the better of 2 runs")
    tab.button("Colour the graph by change").click()
    expect(tab.root.get_by_label("Legend")).to_contain_text(re.compile("out of TensorRT", re.IGNORECASE))
    tab.panel("What-if")
    expect(tab.root.get_by_text("This needs the server")).to_be_visible()


def test_the_button_exports_the_run_on_show(open_tab, tmp_path):
    tab = open_tab("resnet/trt_graph.pb", original="")
    report = tmp_path / "report.html"
    report.write_bytes(tab.export("Offline report"))
    exported = open_offline(tab.page, report)
    expect(exported.engines).to_have_count(1)
    expect(exported.root.locator(".reduction")).to_contain_text("before segmenting")


def reopened(tab, tmp_path):
    report = tmp_path / "report.html"
    report.write_bytes(tab.download(tab.root.get_by_role("menuitem", name="Offline report")))
    return open_offline(tab.page, report)


@pytest.mark.slow
def test_an_export_under_a_what_if_has_the_real_run_too(open_tab, tmp_path):
    tab = open_tab(BERT, dynamic_shape="True", panel="what-if")
    tab.button("Export").click()
    expect(tab.root.get_by_role("menu")).to_contain_text(
        f"Includes {BERT}; its prediction with dynamic shapes"
    )
    report = reopened(tab, tmp_path)
    expect(report.root.locator(".outcome")).to_contain_text(["As converted11%", "Predicted84%"])
    expect(report.root.locator("header")).to_contain_text("with dynamic shapes")
    expect(report.root.get_by_label("Batch mode")).to_have_value("true")
    expect(report.root.get_by_text("moved into TensorRT, and")).not_to_contain_text(re.compile("^0 ops"))
    report.panel("Compare")
    expect(report.rows).to_contain_text([re.compile("11%"), re.compile("Predicted with dynamic shapes.*84%")])
    report.button("Back to the real conversion").click()
    expect(report.verdict).to_contain_text("11% of ops")
    report.panel("What-if")
    report.button("Show this report's prediction").click()
    expect(report.verdict).to_contain_text("84% of ops")


@pytest.mark.slow
def test_an_export_has_the_runs_that_were_chosen_and_the_view_on_show(open_tab, tmp_path):
    tab = open_tab(BERT, panel="compare", compare="two", base="dynamic/converted")
    tab.button("Export").click()
    tab.root.get_by_text("Choose other runs").click()
    tab.root.get_by_role("checkbox", name="float64/converted").check()
    expect(tab.root.get_by_role("menu")).to_contain_text(
        f"Includes {BERT}; dynamic/converted; float64/converted"
    )
    report = reopened(tab, tmp_path)
    expect(report.root.get_by_label("Changes since")).to_have_value("dynamic/converted")
    expect(report.root.get_by_text("moved into TensorRT, and")).to_be_visible()
    expect(report.root.locator(".run")).to_have_count(3)
    expect(report.root.get_by_text("broken")).to_have_count(0)


def test_an_export_holds_no_weights(tmp_path):
    graph = made_up.graph_def([("x", "Placeholder", []), ("w", "Const", []), ("y", "Mul", ["x", "w"])])
    tensor = graph.node[1].attr["value"].tensor
    tensor.dtype = types_pb2.DT_FLOAT
    tensor.tensor_shape.dim.add(size=4)
    tensor.float_val.extend([1234.5, 1.0, 2.0, 3.0])
    page = export(made_up.write(tmp_path / "model.pb", graph), tmp_path).read_text()
    packed = gzip.decompress(base64.b64decode(re.search(r'id="tftrt-report">([^<]*)', page)[1]))
    assert b"float32[4]" in packed
    assert b"1234.5" not in packed


def test_the_picture_saves_as_svg_and_png(open_tab):
    tab = open_tab(BERT)
    expect(tab.engines).to_have_count(20)
    svg = ElementTree.fromstring(tab.export("SVG"))
    assert len(svg.findall(".//*[@data-kind='engine']")) == 20
    assert "fill:rgb(0, 137, 123)" in svg.find(".//*[@data-kind='engine']/*[@class='tint']").get("style")
    png = tab.export("PNG")
    assert png.startswith(b"\x89PNG")
    assert struct.unpack(">II", png[16:24]) == (2 * int(svg.get("width")), 2 * int(svg.get("height")))


def test_a_picture_has_its_run_verdict_and_legend(open_tab):
    tab = open_tab(BERT, color="reason")
    expect(tab.root.get_by_label("Legend")).to_contain_text("Needs dynamic-shape mode")
    text = caption(tab)
    assert f"{BERT} 11% of ops run in TensorRT · 20 engines" in text
    assert "Colour: Reason" in text and "Needs dynamic-shape mode" in text
    assert "redicted" not in text


def test_a_predictions_picture_says_so(open_tab):
    tab = open_tab(BERT, dynamic_shape="true")
    expect(tab.engines).to_have_count(20)
    assert "predicted with dynamic shapes, not converted Predicted: 84% of ops" in caption(tab)


def test_a_previews_picture_says_so(open_tab):
    tab = open_tab("measured")
    expect(tab.engines.first).to_be_visible()
    assert "A preview, converted without a GPU" in caption(tab)


def test_the_picture_saves_as_dot_with_its_open_boxes(open_tab):
    tab = open_tab(BERT, max_engines="5")
    tab.engines.first.dblclick()
    expect(tab.root.locator("[data-open=true]")).to_have_count(1)
    drawing = Drawing(tab.export("DOT"))
    assert len(drawing.clusters) == 1
    assert len(drawing.clusters) + len(drawing.nodes) == tab.boxes.count()
    assert "redicted" in drawing.caption


@pytest.mark.slow
def test_a_png_too_large_to_read_points_to_svg(open_tab):
    tab = open_tab(BERT, view="layers")
    tab.button("Open all").click()
    expect(tab.boxes.nth(800)).to_be_attached()
    tab.button("Export").click()
    tab.root.get_by_role("menuitem", name="PNG").click()
    expect(tab.root.get_by_role("alert")).to_contain_text("Save it as SVG")


def test_a_file_keeps_its_runs_name(page, tmp_path):
    shutil.copytree(ROOT / "demo_logs" / "float64-regressor", tmp_path / "模型" / "тест é")
    with tab_server(tmp_path) as url:
        tab = Tab.alone(page, url)
        tab.button("Export").click()
        with page.expect_download() as download:
            tab.root.get_by_role("menuitem", name="Markdown").click()
    assert download.value.suggested_filename == "模型_тест_é.md"


def test_csv_has_every_filtered_row(open_tab):
    tab = open_tab(BERT, panel="native")
    tab.root.get_by_label("Filter native ops").fill("einsum needs_dynamic")
    rows = list(csv.DictReader(io.StringIO(tab.download(tab.button("CSV")).decode("utf-8-sig"))))
    assert len(rows) == 72
    assert {row["Type"] for row in rows} == {"Einsum"}


def test_names_stay_text_in_the_tab(open_tab):
    check_names_stay_text(open_tab("hostile.pb"))


def test_names_stay_text_in_an_export(page, logdir, tmp_path):
    check_names_stay_text(open_offline(page, export(logdir / "hostile.pb", tmp_path)))
