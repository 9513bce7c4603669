"""An engine that will fail reads as a success nowhere in the tab."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Tab, tensorboard
from tests.corpus import corpus

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_the_header_the_run_list_and_the_graph_say_so(page):
    with tensorboard("--logdir", corpus("hazards")) as url:
        tab = Tab.alone(page, url, run="grouped")
        expect(tab.verdict).to_contain_text("The engine will not build")
        expect(tab.verdict).not_to_contain_text("run in TensorRT")
        expect(tab.root.locator("[data-run=grouped]")).to_have_text("groupedwill not build")
        expect(tab.root.locator("[data-run='trimmed/dynamic']")).to_contain_text("wrong result")
        expect(tab.root.locator("[data-run='trimmed/implicit']")).to_contain_text("75%")
        engine = tab.root.locator("[data-box][data-kind=engine]")
        expect(engine).to_contain_text("will not build")
        engine.dblclick()
        marked = tab.root.locator("[data-box][data-kind=op]", has_text="will not build")
        expect(marked).to_have_attribute("data-box", "op:PartitionedCall/Conv2D_1")
        marked.click()
        expect(tab.root.get_by_text("as one group, for which it has too few weights")).to_be_visible()
