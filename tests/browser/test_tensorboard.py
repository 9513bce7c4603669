"""The tab inside TensorBoard's own page."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests import edits
from tests.browser.driver import Tab, tensorboard
from tests.corpus import corpus

pytestmark = [pytest.mark.browser, pytest.mark.tensorboard_page]


@pytest.mark.slow
def test_a_copied_link_shows_a_teammate_the_same_picture(page, server):
    tab = Tab.inside(page, server)
    tab.root.get_by_title("retinanet/converted", exact=True).click()
    tab.search("C3_reduced/Conv2D$")
    page.keyboard.press("Enter")
    expect(tab.selected).to_contain_text("Conv2D")
    boxes = tab.boxes.all_text_contents()
    tab.button("Copy a link").click()

    teammate = Tab.inside(page.context.new_page(), page.evaluate("navigator.clipboard.readText()"))
    expect(teammate.selected).to_contain_text("C3_reduced")
    expect(teammate.selected).to_be_in_viewport()
    assert teammate.boxes.all_text_contents() == boxes


def test_a_link_pasted_over_an_open_tab(page, server):
    tab = Tab.inside(page, server)
    expect(tab.engines).to_have_count(20)
    page.goto(f"{server}#tftrt&p.tftrt.run=float64%2Fconverted&p.tftrt.panel=native")
    expect(tab.rows.first).to_contain_text("unsupported_dtype")


@pytest.mark.slow
def test_the_view_survives_a_visit_to_another_tab(page):
    with tensorboard("--logdir", corpus("events/tf2-trace-export")) as url:
        tab = Tab.inside(page, url)
        tab.engines.dblclick()
        expect(tab.engines).to_have_attribute("data-open", "true")
        for name in ("graphs", "TF-TRT"):
            page.get_by_role("tab", name=name).click()
        expect(tab.engines).to_be_in_viewport()
        page.reload()
        expect(tab.engines).to_have_attribute("data-open", "true")


def test_the_run_list_fills_in_while_the_first_run_shows(page, server):
    """The pending answer is made up: reading this logdir is over too soon to catch a real one."""
    first = {
        "name": "bert/converted",
        "title": "bert/converted",
        "kind": "model",
        "counts": None,
        "revision": "",
        "paired": [],
    }
    pending = {"runs": [first], "first": first["name"], "pending": True, "notices": [], "sources": {}}
    asked = []

    def hold_the_second(route):
        asked.append(route)
        if len(asked) == 1:
            route.fulfill(json=pending)
        elif len(asked) > 2:
            route.continue_()

    page.route(re.compile(r"/tftrt/runs\?"), hold_the_second)
    tab = Tab.alone(page, server)
    expect(tab.engines).to_have_count(20)
    expect(tab.root.get_by_text("Reading more")).to_be_visible()
    asked[1].continue_()
    expect(tab.root.get_by_title("retinanet/converted", exact=True)).to_be_visible()
    expect(tab.root.get_by_text("Reading more")).to_have_count(0)


@pytest.mark.slow
def test_the_theme_follows_tensorboard(page, server):
    body = Tab.inside(page, f"{server}?darkMode=true#tftrt").root.locator("body")
    expect(body).to_have_css("background-color", "rgb(48, 48, 48)")
    page.evaluate("document.body.classList.remove('dark-mode')")
    expect(body).to_have_css("background-color", "rgb(255, 255, 255)")


def test_no_request_leaves_the_server(page, server):
    urls = []
    page.context.on("request", lambda request: urls.append(request.url))
    tab = Tab.alone(page, server)
    expect(tab.button("How to fix")).to_be_visible()
    assert urls and all(url.startswith(server) for url in urls)


@pytest.mark.slow
@pytest.mark.parametrize("load_fast", ["true", "false"])
def test_new_and_changed_files_show_on_reload(page, tmp_path, load_fast):
    model = tmp_path / "model.pb"
    shutil.copy(corpus("tf1.15-resnet50/trt_graph.pb"), model)
    with tensorboard("--logdir", tmp_path, f"--load_fast={load_fast}", "--path_prefix", "/a/b") as url:
        tab = Tab.inside(page, url)
        expect(tab.engines).to_have_count(1)
        shutil.copy(corpus("tf1.15-resnet50-no-gpu/trt_graph.pb"), model)
        shutil.copytree(corpus("events/tf2-trace-export"), tmp_path / "traced")
        page.locator(".reload-button").click()
        expect(tab.verdict).to_contain_text("50 engines")
        expect(tab.engines.nth(5)).to_be_attached()
        expect(tab.root.get_by_title("traced", exact=True)).to_be_visible()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.pb", "traced"]


@pytest.mark.slow
def test_logdir_spec(page):
    with tensorboard("--logdir_spec", f"a:{corpus('tf2.13-lstm')},b:{corpus('tf2.13-mobilenet')}") as url:
        tab = Tab.inside(page, url)
        tab.root.get_by_title("b/converted", exact=True).click()
        expect(tab.verdict).to_contain_text("100% of ops")


@pytest.mark.slow
def test_an_empty_logdir_says_what_to_put_where(page, tmp_path):
    with tensorboard("--logdir", tmp_path) as url:
        tab = Tab.inside(page, url)
        expect(tab.root.get_by_text("No model was found")).to_be_visible()
        expect(tab.root.get_by_text(str(tmp_path))).to_be_visible()


@pytest.mark.slow
def test_a_server_that_has_stopped(page):
    with tensorboard("--logdir", corpus("tf2.13-lstm")) as url:
        tab = Tab.alone(page, url)
        expect(tab.engines).to_have_count(1)
    tab.panel("Engines")
    expect(tab.root.get_by_role("alert").first).to_contain_text("TensorBoard does not answer")


@pytest.mark.slow
def test_a_training_logdir_has_no_active_tab_but_can_still_be_looked_at(page, tmp_path):
    edits.write_events(tmp_path / "train", edits.scalars(9))
    (tmp_path / "slurm-1.out").write_text("W py_utils.cc:38] TF-TRT Warning: Could not find TensorRT\n")
    (tmp_path / "saved_model.pb").write_bytes(bytes(99))
    for epoch in range(30):
        (tmp_path / f"{epoch:02}.h5").write_bytes(b"\x89HDF\r\n\x1a\n" + bytes(99))
    with tensorboard("--logdir", tmp_path) as url:
        tab = Tab.inside(page, url)
        expect(tab.root.get_by_text("This job did not use TensorRT").first).to_be_visible()
        expect(tab.root.get_by_text("saved_model.pb", exact=True)).to_be_visible()
        expect(tab.root.get_by_text("HDF5")).to_contain_text("29 other files")
        assert not page.request.get(f"{url}data/plugins_listing").json()["tftrt"]["enabled"]


def test_the_tab_says_which_unread_runs_are_in_view(page, server):
    """The pending answer is made up."""
    names = [f"run{number:03}" for number in range(200)]
    unread = {"kind": "model", "counts": None, "revision": "", "paired": []}
    runs = [{"name": name, "title": name, **unread} for name in names]
    pending = {"runs": runs, "first": None, "pending": True, "notices": [], "sources": {}}
    page.route(re.compile(r"/tftrt/runs\?"), lambda route: route.fulfill(json=pending))
    with page.expect_request(re.compile(r"/runs\?in_view=run000&in_view=run001(?!.*run199)")):
        tab = Tab.alone(page, server)
    with page.expect_request(re.compile(r"/runs\?(?!.*run000).*in_view=run199$")):
        tab.root.get_by_title("run199").evaluate("row => row.scrollIntoView()")
    page.unroute_all(behavior="ignoreErrors")
