"""The static page, built for real and served under a path by a host that sets no special headers."""

import base64
import gzip
import json
import os
import re
import shutil

import pytest
from google.protobuf import text_format
from playwright.sync_api import expect

from tests import command, edits
from tests import made_up_graphs as made_up
from tests.browser.exports import check_fits_a_phone, check_names_stay_text
from tests.browser.site import SitePage, built_once, static_host
from tests.corpus import ROOT, converted, corpus
from tests.made_up_results import FILE, measured
from tftrt_board.catalog import load_run
from tftrt_board.views.graph.search import search_view

pytestmark = [pytest.mark.browser, pytest.mark.packaging]

PATH = "some/folder/"
BERT = "11% of ops run in TensorRT"
SLOW = 120_000  # milliseconds
STOP_AT_THE_FIRST_ROW = """() => new MutationObserver((_, observer) => {
  const stop = document.querySelector("body:has(.all-runs tbody tr) .activity button");
  if (stop) observer.disconnect();
  stop?.click();
}).observe(document, { subtree: true, childList: true })"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    shutil.copytree(built_once(tmp_path_factory), folder / PATH)
    return folder


@pytest.fixture(scope="module")
def host(root):
    with static_host(root) as server:
        yield server


@pytest.fixture
def url(host):
    return f"{host.url}{PATH}index.html"


@pytest.fixture
def site(page, url):
    """Its runtime is still loading, so each test also gives files that have to wait."""
    complaints = []
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.message))
    page.set_default_timeout(SLOW)
    yield SitePage(page, url)
    assert complaints == []


def shows(site, text):
    expect(site.page.get_by_text(text).first).to_be_visible(timeout=SLOW)


def settle(site):
    expect(site.runs.first).to_be_visible(timeout=SLOW)
    expect(site.activity).to_have_count(0, timeout=SLOW)


def answers_in(report):
    """Every answer about one run in an offline report, by its question."""
    packed = re.search(r'id="tftrt-report">([^<]*)', report.decode())[1]
    _, *lines = gzip.decompress(base64.b64decode(packed)).splitlines()
    # From Python 3.12, `sum` rounds otherwise.
    stored = (json.loads(line, parse_float=lambda number: f"{float(number):.10g}") for line in lines)
    return {(route, json.dumps(query)): answer for route, query, answer in stored if "run" in query}


@pytest.mark.parametrize(
    "case", ["tf2.13-bert", "tf2.13-mobilenet", "tf2.13-lstm", "tf1.15-resnet50", "models/yolo/implicit"]
)
def test_every_answer_is_the_commands(site, tmp_path, case):
    logdir = tmp_path / "logdir"
    site.choose_folder(edits.copy(corpus(case), logdir / "case"))
    settle(site)
    run = command.run_json("report", logdir)["runs"][0]
    expect(site.verdict).to_contain_text(f"{run['engine_count']} engine")
    expect(site.page.locator("header")).to_contain_text(f"{run['nodes_after']:,} after")
    expect(site.engines.first).to_be_visible()

    assert command.run("export", logdir, "-o", tmp_path / "native.html").status == 0
    native, in_page = (
        answers_in((tmp_path / "native.html").read_bytes()),
        answers_in(site.export("Offline report")),
    )
    assert {"summary", "plan", "findings", "level", "details"} <= {route for route, _ in in_page}
    assert [question for question in in_page if in_page[question] != native[question]] == []


def test_the_first_screen_is_there_before_the_runtime(page, url):
    held = []
    page.route("**/*.wasm", lambda route: held.append(route))
    site = SitePage(page, url)
    shows(site, "Nothing is uploaded")
    shows(site, re.compile(r"Loading the viewer: \d+%"))
    site.choose_folder(converted("tf2.13-bert"))
    shows(site, "Your files are next")
    held[0].continue_()
    shows(site, BERT)


def test_an_original_and_a_log_are_added_to_what_is_open(site):
    site.choose_files(corpus("tf2.13-bert/converted/saved_model.pb"))
    shows(site, BERT)
    site.choose_files(corpus("tf2.13-bert/original/saved_model.pb"))  # of the same name
    shows(site, f"{command.report(corpus('tf2.13-bert'))['nodes_before']:,} before")
    site.button("Paste a log").click()
    site.page.get_by_role("textbox", name="Log").evaluate(
        "(field, text) => field.value = text", corpus("tf2.13-bert/convert.log").read_text()
    )
    site.button("Read the log").click()
    expect(site.page.locator(".sources")).to_contain_text("pasted.log")
    expect(site.runs).to_have_count(1)

    site.choose_folder(converted("tf2.13-lstm"))
    expect(site.page.locator("[data-run=converted]")).to_have_attribute("aria-current", "true")
    site.button("Start over").click()
    shows(site, "Drop folders or files")
    site.choose_folder(converted("tf2.13-bert"))
    shows(site, BERT)
    expect(site.runs).to_have_count(1)


def test_a_file_that_is_added_again_takes_its_own_place(site, tmp_path):
    model = edits.copy(converted("tf2.13-bert"), tmp_path / "converted")
    log, text = tmp_path / "convert.log", corpus("tf2.13-bert/convert.log").read_text()
    log.write_text(text[: len(text) // 2])
    site.choose_files(model / "saved_model.pb", log)
    settle(site)
    site.choose_folder(model)
    expect(site.page.locator("[data-run=converted]")).to_have_attribute("aria-current", "true", timeout=SLOW)
    settle(site)
    log.write_text(text)
    site.choose_files(log)
    settle(site)
    shows(site, "2 files open")
    expect(site.runs).to_have_count(1)
    assert command.run("export", tmp_path, "-o", tmp_path / "native.html").status == 0
    assert answers_in(site.export("Offline report")) == answers_in((tmp_path / "native.html").read_bytes())

    edits.copy(converted("tf2.13-mobilenet") / "saved_model.pb", model / "saved_model.pb")
    site.choose_folder(model)
    shows(site, "100% of ops run in TensorRT")
    shows(site, "2 files open")


def test_two_models_with_one_name_size_and_date_are_told_apart(site, tmp_path):
    content = (converted("tf2.13-mobilenet") / "saved_model.pb").read_bytes()
    for precision in ("FP16", "FP32"):  # the second is made up
        path = tmp_path / precision / "converted/saved_model.pb"
        path.parent.mkdir(parents=True)
        path.write_bytes(content.replace(b"FP16", precision.encode()))
        os.utime(path, (1, 1))
    for precision in ("FP16", "FP32"):
        site.choose_folder(tmp_path / precision / "converted")
        expect(site.verdict).to_contain_text(precision, timeout=SLOW)
        settle(site)
    expect(site.runs).to_have_count(2)
    site.button("Start over").click()
    site.choose_folder(tmp_path / "FP32/converted")
    expect(site.verdict).to_contain_text("FP32", timeout=SLOW)


def test_an_unused_file_is_named_among_used_ones(site, tmp_path):
    archive = shutil.make_archive(tmp_path / "model", "zip", converted("tf2.13-lstm"))
    (tmp_path / "fingerprint.pb").write_bytes(b"\x08\x01")  # made up
    site.choose_files(converted("tf2.13-bert") / "saved_model.pb", tmp_path / "fingerprint.pb", archive)
    shows(site, BERT)
    shows(site, re.compile("model.zip .*unpack it"))
    assert site.page.get_by_text("fingerprint.pb").count() == 0


def test_a_stopped_comparison_says_that_it_is_not_whole(site, page):
    site.button("Open the demo").click()
    settle(site)
    # In the page, so that the stop comes while the table is still being filled.
    page.evaluate(STOP_AT_THE_FIRST_ROW)
    site.panel("Compare")
    shows(site, "Not every run is listed")
    site.button("Try again").click()
    expect(page.locator(".all-runs tbody tr")).to_have_count(site.runs.count(), timeout=SLOW)
    expect(page.get_by_text("Not every run is listed")).to_have_count(0)


def test_a_dragged_folder_and_a_log_from_the_clipboard(site, tmp_path):
    folder = tmp_path / "constructor"
    for index in range(120):  # more than a browser lists at once
        edits.copy(corpus("tf2.13-bert/expected.json"), folder / f"{index}.txt").write_text("Made up")
    edits.copy(converted("tf2.13-bert"), folder / "z/converted")
    site.drag(folder, corpus("tf2.13-bert/convert.log"))
    shows(site, BERT)
    shows(site, "122 files open")
    expect(site.page.locator(".sources")).to_contain_text("convert.log")

    site.page.evaluate(
        "text => navigator.clipboard.writeText(text)", corpus("tf2.13-lstm/convert.log").read_text()
    )
    site.page.keyboard.press("Control+v")
    expect(site.page.locator("[data-run='pasted.log']")).to_have_attribute("aria-current", "true")


def test_the_demo_with_search_what_if_compare_and_exports(site, page):
    site.button("Open the demo").click()
    settle(site)
    expect(site.runs).to_have_count(len(command.run_json("report", ROOT / "demo_logs")["runs"]))
    bert = ROOT / "demo_logs/bert/default"
    for text in (r"LAYER_\d/.*einsum$", "[[:digit:]]_attention|(?=x)", "(a+)+$", "norm("):
        site.search(text)
        total = search_view(load_run(bert), text, "segments")["total"]
        expect(page.locator("search [role=status]")).to_contain_text(f"{total or 'No'} match")
    site.search("")

    assert site.export("Picture (PNG)").startswith(b"\x89PNG")
    assert b"TensorRT" in site.export("Picture (SVG)")
    assert site.export("Picture (Graphviz DOT)").count(b"->") > 20
    assert BERT.encode() in site.export("Report for a bug thread")
    site.panel("Compare")
    expect(page.get_by_role("row", name="dynamic-uncapped")).to_contain_text("97%", timeout=SLOW)

    site.panel("What-if")
    page.get_by_label("Batch mode").select_option("true")
    predicted = command.run_json("what-if", bert, "--dynamic-shape")["runs"][0]
    share = round(100 * predicted["ops_in_engines"] / (predicted["ops_in_engines"] + predicted["ops_native"]))
    expect(site.verdict).to_contain_text(f"{share}%", timeout=SLOW)
    page.reload()  # a link to the demo opens anywhere
    expect(site.verdict).to_contain_text(f"{share}%", timeout=SLOW)


def test_damaged_and_unrelated_files_get_a_message(site, tmp_path):
    cut, recorded = tmp_path / "cut.pb", tmp_path / "events.out.tfevents.1.x"
    cut.write_bytes(corpus("tf1.15-resnet50/trt_graph.pb").read_bytes()[:9999])
    content = bytearray(next(ROOT.glob("demo_logs/resnet50/*")).read_bytes())
    content[9999] ^= 1
    recorded.write_bytes(content)
    site.choose_files(cut, recorded)
    shows(site, "No model was found")
    for notice in command.run_json("report", tmp_path)["notices"]:
        shows(site, notice["message"])
    shows(site, "fails its checksum")

    site.choose_files(ROOT / "docs/images/tab.png")
    shows(site, "tab.png holds no TensorFlow graph")
    site.choose_files(cut)
    shows(site, "That is open already")

    site.choose_folder(corpus("tf1.15-ssd"))
    shows(site, "Reading tf1.15-ssd/")
    assert site.page.get_by_text("No model was found").count() == 0


def test_names_stay_text(site, tmp_path):
    site.choose_files(made_up.write(tmp_path / "<img src=x onerror=alert(1)>.pb", made_up.hostile()))
    shows(site, "<img src=x onerror=alert(1)>.pb")
    check_names_stay_text(site)


def test_a_slow_file_and_a_slow_answer_can_be_stopped(site, tmp_path):
    site.choose_folder(corpus("tf1.15-ssd"))
    settle(site)
    verdict = site.verdict.locator("h1").inner_text()
    slow = tmp_path / "slow.pbtxt"
    slow.write_text(text_format.MessageToString(edits.frozen("tf1.15-ssd/frozen_graph.pb")) * 8)
    site.choose_files(slow)
    shows(site, "Reading slow.pbtxt")
    site.button("Stop").click()
    shows(site, "Stopped while reading slow.pbtxt")
    expect(site.runs).to_have_count(1)

    site.button("Export").click()
    site.page.get_by_role("menuitem", name="Offline report").click()
    site.page.keyboard.press("Escape")
    shows(site, "Working")
    site.button("Stop").click()
    shows(site, "Stopped.")
    site.search("NonMaxSuppression")
    expect(site.page.get_by_role("listbox", name="Matches")).to_be_visible(timeout=SLOW)
    expect(site.verdict).to_contain_text(verdict)


def test_a_file_that_has_changed_on_the_disk_is_named(page, url, tmp_path):
    held = []
    page.route("**/*.wasm", lambda route: held.append(route))
    site = SitePage(page, url)
    model = edits.copy(corpus("tf1.15-resnet50/trt_graph.pb"), tmp_path / "graph.pb")
    site.choose_files(model)
    shows(site, "Your files are next")
    model.unlink()
    held[0].continue_()
    shows(site, "graph.pb cannot be read")
    site.choose_folder(converted("tf2.13-bert"))
    shows(site, BERT)


def test_it_asks_only_for_its_own_files_and_can_ask_for_no_other(page, url, host, tmp_path):
    host.requests.clear()
    site = SitePage(page, url)
    site.choose_folder(corpus("tf2.13-bert"))
    settle(site)
    assert {(method, path.startswith(f"/{PATH}")) for method, path in host.requests} == {("GET", True)}

    attempt = "url => fetch(url, {mode: 'no-cors'}).then(() => 'sent', () => 'refused')"
    in_python = attempt.replace("fetch(", "WorkerGlobalScope.prototype.fetch.call(self, ")
    with static_host(tmp_path) as other:
        assert page.evaluate(attempt, other.url) == "refused"
        assert [worker.evaluate(in_python, other.url) for worker in page.workers] == ["refused"] * 2
        assert [worker.evaluate(in_python, url) for worker in page.workers] == ["sent"] * 2
        assert other.requests == []


def test_a_browser_that_cannot_run_it_says_so(browser, page, url):
    page.add_init_script("delete globalThis.WebAssembly")
    shows(SitePage(page, url), "This browser cannot run the viewer")
    with browser.new_context(java_script_enabled=False) as context:
        shows(SitePage(context.new_page(), url), "This browser cannot run the viewer")


def test_opened_from_the_disk_it_says_how_to_serve_it(page, root):
    shows(SitePage(page, (root / PATH / "index.html").as_uri()), "python3 -m http.server")


def test_on_a_phone_nothing_is_covered(site, page):
    page.set_viewport_size({"width": 400, "height": 700})
    choices, footer = (page.locator(selector).bounding_box() for selector in (".drop-zone", "footer"))
    assert footer["y"] > choices["y"] + choices["height"]
    site.choose_folder(converted("tf2.13-bert"))
    site.panel("What-if")
    page.get_by_label("Batch mode").click()


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ({"status": 404}, "could not be downloaded"),
        ({"body": "Cut"}, "is not the file that this page was built with"),
    ],
)
def test_a_missing_part_is_named(page, url, answer, words):
    page.route("**/packages.zip", lambda route: route.fulfill(**answer))
    shows(SitePage(page, url), f"runtime/packages.zip {words}")


def test_a_scripts_result_that_is_dropped_later_leads_its_run(site, tmp_path):
    model = measured(tmp_path / "model")
    result = shutil.move(str(model / FILE), tmp_path / "tftrt_result.json")
    site.choose_folder(model)
    shows(site, "97% of ops")
    site.drag(result)
    shows(site, "2.3 × faster on the made-up GPU")
    expect(site.runs).to_have_count(1)


def test_the_demo_is_readable_on_a_phone(site):
    site.button("Open the demo").click()
    expect(site.verdict).to_contain_text(BERT, timeout=SLOW)
    check_fits_a_phone(site)


def test_the_demo_never_stands_in_for_ones_own_file(site, page):
    site.button("Open the demo").click()
    expect(site.verdict).to_contain_text(BERT, timeout=SLOW)
    expect(site.activity).to_have_count(0, timeout=SLOW)
    site.choose_files(converted("tf1.15-resnet50-no-gpu"))
    expect(site.verdict).to_contain_text("50 engines", timeout=SLOW)
    own = page.url
    site.choose_run("resnet50")
    expect(page).to_have_url(re.compile("&demo"))
    page.goto(own)
    page.reload()
    expect(page.get_by_text("A link holds no files")).to_be_visible()
    page.goto(own.replace("#tftrt", "#tftrt&demo"))
    expect(page.get_by_text("There is no run")).to_be_visible(timeout=SLOW)
    expect(page.get_by_text("A link holds no files")).to_be_visible()
