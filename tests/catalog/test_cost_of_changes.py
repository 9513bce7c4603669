"""The work that a change causes, counted."""

import random
from collections import Counter

import pytest

from tests import edits
from tests.corpus import ROOT, converted, corpus
from tftrt_board.catalog import Catalog, catalog
from tftrt_board.catalog.contents import loaders
from tftrt_board.catalog.contents.items import LogItem
from tftrt_board.catalog.contents.sources import Source
from tftrt_board.catalog.pairing import automatic
from tftrt_board.catalog.pairing.nearest import Candidates, Fits
from tftrt_board.catalog.runs import opener
from tftrt_board.model.wording import shared_length
from tftrt_board.readers.files import File
from tftrt_board.views.routes.api import best_route, runs_route
from tftrt_board.views.routes.query import Query
from tftrt_board.views.routes.request import Request

SMALL = "tf2.13-float64-no-engines"


@pytest.fixture
def calls(monkeypatch):
    counted = Counter()

    def count(module, name):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *args: counted.update([name]) or real(*args))

    count(loaders, "flatten")
    count(opener, "assemble")
    count(catalog, "take_snapshot")
    count(automatic, "original_fit")
    count(automatic, "log_fit")
    return counted


def without_threads(logdir):
    return Catalog({"": logdir}, start=lambda scan: scan())


def test_one_change_works_out_one_run_though_the_cache_holds_few(tmp_path, calls, monkeypatch):
    monkeypatch.setattr(catalog, "CACHED_NODES", 10_000)
    for index in range(30):
        edits.copy(corpus(SMALL), tmp_path / f"run{index}")
    request = Request(without_threads(tmp_path), Query())
    before = best_route(request)
    calls.clear()
    edits.copy(converted(SMALL) / "saved_model.pb", tmp_path / "run7/converted/saved_model.pb")
    assert best_route(request) == before
    assert calls.pop("flatten") <= 2  # the model, and its original if the cache has dropped that
    assert calls == {"take_snapshot": 1, "assemble": 1}


def test_runs_of_one_model_are_tried_against_other_models_once(tmp_path, calls):
    for index in range(20):
        edits.copy(converted("tf2.13-lstm"), tmp_path / f"converted{index}")
        edits.copy(corpus(f"{SMALL}/original"), tmp_path / f"other{index}")
    assert len(without_threads(tmp_path).listing().runs) == 40
    assert calls["original_fit"] <= 2


def test_training_that_goes_on_causes_no_work(tmp_path, calls):
    edits.copy(corpus(SMALL), tmp_path / "run")
    graph = corpus("tf1.15-resnet50/frozen_graph.pb").read_bytes()
    growing = {
        edits.write_events(tmp_path / "with graph", edits.event(graph_def=graph)): edits.scalars(9),
        edits.write_events(tmp_path / "scalars"): edits.scalars(9),
        tmp_path / "train.log": b"Epoch 1\n",
    }
    known = without_threads(tmp_path)
    before = known.listing()
    calls.clear()
    for _ in range(2):
        for path, more in growing.items():
            with open(path, "ab") as stream:
                stream.write(more)
        assert (known.listing(), calls) == (before, {})
    (tmp_path / "train.log").unlink()
    assert (known.listing(), calls) == (before, {})


def test_a_changed_layer_export_leaves_other_runs_revisions_alone(tmp_path):
    for name in "ab":
        edits.copy(ROOT / "demo_logs/illustration", tmp_path / name)
    known = without_threads(tmp_path)
    before = known.listing().runs
    with open(tmp_path / "b/made-up.TRTEngineOp_000_001.profile.json", "a") as times:
        times.write("\n")
    assert [old == new for old, new in zip(before, known.listing().runs)] == [True, False]


def test_runs_in_view_are_read_first_and_then_the_list_from_its_top(tmp_path, monkeypatch):
    for name in ("a/1", "a-1", "b", "c", "d"):
        edits.copy(converted(SMALL), tmp_path / name)
    known, read, real = without_threads(tmp_path), [], loaders.load_model
    monkeypatch.setattr("tftrt_board.views.routes.api._LISTING_WAIT", 0)

    def load_model(file, companions):
        if not read:  # the tab lists the runs, and then says which it shows
            for query in ([], [("in_view", name) for name in ("d", "gone", "c")]):
                assert runs_route(Request(known, Query(query)), [])["pending"]
        read.append(file.name.rpartition("/")[0])
        return real(file, companions)

    monkeypatch.setattr(loaders, "load_model", load_model)
    known.listing()
    assert read == ["a/1", "d", "c", "a-1", "b"]


@pytest.mark.parametrize("seed", range(20))
def test_the_nearest_fits_are_those_that_trying_all_would_give(seed):
    draw = random.Random(seed)

    def made_up_item():
        name = "/".join(draw.choices("ab", k=draw.randint(1, 4)))
        return LogItem(Source(File(name, name, 0, 0), name, name, list), 0, engine_count=draw.randrange(6))

    def distance(item, other):
        here, there = item.source.folder, other.source.folder
        shared = shared_length(here, there)
        return len(here) - shared, len(there) - shared, item.source.stem != other.source.stem

    def fit(item, other):
        return max(0, (item.engine_count + other.engine_count + distance(item, other)[0]) % 6 - 3)

    everything = [made_up_item() for _ in range(25)]
    candidates = Candidates(everything, Fits())
    for item in (made_up_item() for _ in range(25)):
        ranks = {each: (distance(item, each), -fit(item, each)) for each in everything if fit(item, each)}
        expected = [each for each, rank in ranks.items() if rank == min(ranks.values())]
        assert candidates.nearest(item, fit) == expected
