"""The page that `tftrt-board view` opens."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Tab
from tests.corpus import corpus
from tests.viewer import viewing

pytestmark = [pytest.mark.browser, pytest.mark.tensorboard_page, pytest.mark.slow]


def test_the_printed_address_shows_the_model_and_follows_its_file(page, tmp_path):
    case = corpus("tf2.13-bert")
    model = shutil.copy(case / "converted/saved_model.pb", tmp_path / "model.pb")
    shutil.copy(corpus("tf2.13-lstm/converted/saved_model.pb"), tmp_path / "neighbour.pb")
    with viewing(model, "--original", case / "original", "--log", case / "convert.log") as viewer:
        tab = Tab.inside(page, viewer.address)
        expect(tab.verdict).to_contain_text("11% of ops run in TensorRT")
        expect(tab.engines.first).to_be_visible()
        expect(tab.root.get_by_label("Original")).to_contain_text(str(case / "original"))
        expect(tab.root.get_by_label("Runs", exact=True)).not_to_contain_text("neighbour")
        expect(page).to_have_title(f"{model} · TF-TRT")

        shutil.copy(corpus("tf2.13-bert-dynamic/converted/saved_model.pb"), model)
        page.locator(".reload-button").click()
        expect(tab.verdict).to_contain_text("84% of ops run in TensorRT")
        assert viewer.stop().err == "The tab is at that address until you press Ctrl-C.\n"
