"""Making exports, and reading them."""

import csv
import io
from xml.etree import ElementTree

from playwright.sync_api import expect

from tests import made_up_graphs as made_up
from tests.browser.driver import Tab
from tftrt_board.cli.main import main

SHOWN = made_up.HOSTILE[:-1]  # less its control character


def export(source, tmp_path):
    report = tmp_path / "report.html"
    assert main(["export", str(source), "-o", str(report)]) == 0
    return report


def open_offline(page, report):
    page.context.set_offline(True)
    page.goto(report.as_uri())
    return Tab(page, page)


def caption(tab):
    svg = ElementTree.fromstring(tab.export("SVG"))
    return " ".join(svg.find(".//*[@class='caption']").itertext())


def check_names_stay_text(tab):
    tab.root.get_by_label("Colour").select_option("Reason")
    tab.search("<img")
    tab.root.get_by_role("option", name="<b>Op</b>").click()
    expect(tab.details).to_contain_text(SHOWN)
    expect(tab.box("op:__proto__")).to_be_visible()
    assert SHOWN in "".join(ElementTree.fromstring(tab.export("SVG")).itertext())
    tab.panel("Native ops")
    cells = [
        cell for row in csv.reader(io.StringIO(tab.download(tab.button("CSV")).decode())) for cell in row
    ]
    assert f"'{made_up.HOSTILE}/a" in cells
    assert not any(cell.startswith("=") for cell in cells)
    expect(tab.root.locator("img")).to_have_count(0)
    assert tab.page.evaluate("window.hacked") is None


def check_fits_a_phone(tab):
    tab.page.set_viewport_size({"width": 360, "height": 740})
    tab.panel("Findings")
    expect(tab.root.locator("[data-finding]").first).to_be_visible()
    expect(tab.root.locator(".outlook")).to_be_visible()
    for part in tab.root.locator(".verdict, .finding, .outlook").all():
        box = part.bounding_box()
        assert box["x"] >= 0 and 250 < box["width"] + box["x"] <= 360
    assert tab.root.locator("html, .page").evaluate_all("all => all.every((each) => each.scrollWidth <= 360)")
