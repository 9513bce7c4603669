"""A server that restarts, and a model that is written again, under an open page."""

import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Tab, tensorboard
from tests.corpus import corpus

pytestmark = [pytest.mark.browser, pytest.mark.slow]

ONE_ENGINE, FIFTY_ENGINES = "tf1.15-resnet50/trt_graph.pb", "tf1.15-resnet50-no-gpu/trt_graph.pb"


@pytest.fixture
def model(tmp_path):
    return shutil.copy(corpus(ONE_ENGINE), tmp_path / "model.pb")


def check_shows_fifty_engines(tab):
    expect(tab.root.get_by_role("alert")).to_have_count(0)
    expect(tab.verdict).to_contain_text("50 engines")
    expect(tab.root.get_by_label("Runs", exact=True)).to_contain_text("50 engines")
    expect(tab.rows).to_have_count(50)


def test_the_error_clears_when_the_server_is_back(page, model):
    with tensorboard("--logdir", model.parent) as url:
        tab = Tab.alone(page, url)
        expect(tab.engines).to_have_count(1)
    tab.panel("Engines")
    expect(tab.root.get_by_role("alert").first).to_contain_text("TensorBoard does not answer")
    with tensorboard("--logdir", model.parent, "--port", urlsplit(url).port):
        expect(tab.rows).to_have_count(1)
        expect(tab.root.get_by_role("alert")).to_have_count(0)


def test_a_model_written_while_the_server_was_down(page, model):
    with tensorboard("--logdir", model.parent) as url:
        tab = Tab.alone(page, url)
        expect(tab.root.locator(".first-finding button")).to_be_visible()
    shutil.copy(corpus(FIFTY_ENGINES), model)
    with tensorboard("--logdir", model.parent, "--port", urlsplit(url).port):
        tab.panel("Engines")
        check_shows_fifty_engines(tab)


def test_panels_do_not_mix_versions_when_a_teammate_has_reloaded(page, model):
    with tensorboard("--logdir", model.parent) as url:
        tab = Tab.alone(page, url)
        expect(tab.engines).to_have_count(1)
        shutil.copy(corpus(FIFTY_ENGINES), model)
        expect(Tab.alone(page.context.new_page(), url).verdict).to_contain_text("50 engines")
        tab.panel("Engines")
        check_shows_fifty_engines(tab)


def test_a_model_that_was_caught_half_written(page, model):
    model.write_bytes(corpus(FIFTY_ENGINES).read_bytes()[:9999])
    with tensorboard("--logdir", model.parent) as url:
        tab = Tab.alone(page, url, run="model.pb", panel="engines")
        expect(tab.root.get_by_text("This run cannot be read")).to_be_visible()
        shutil.copy(corpus(FIFTY_ENGINES), model)
        check_shows_fifty_engines(tab)
