"""A logdir that changes, is shared between threads, or is somewhere else."""

import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests import edits
from tests.command import run_json
from tests.corpus import converted, corpus
from tftrt_board.catalog import Catalog
from tftrt_board.catalog.cache import Cache
from tftrt_board.catalog.contents import loaders
from tftrt_board.readers.files import File

CLEAN = corpus("tf1.15-resnet50/trt_graph.pb").read_bytes()
SPLIT = corpus("tf1.15-resnet50-no-gpu/trt_graph.pb").read_bytes()


def engines(catalog):
    return {run.name: run.counts.engine_count for run in catalog.listing().runs}


@pytest.fixture
def opened(monkeypatch):
    names, real = [], File.open
    monkeypatch.setattr(File, "open", lambda file: names.append(file.name) or real(file))
    return names


def test_new_changed_and_removed_files_show(tmp_path):
    catalog = Catalog({"": tmp_path})
    assert (engines(catalog), catalog.has_tftrt(60)) == ({}, False)
    (tmp_path / "a.pb").write_bytes(CLEAN)
    assert (engines(catalog), catalog.has_tftrt(60)) == ({"a.pb": 1}, True)
    (tmp_path / "a.pb").write_bytes(SPLIT)
    assert engines(catalog) == {"a.pb": 50}
    assert catalog.open("a.pb").counts.engine_count == 50
    (tmp_path / "a.pb").unlink()
    assert engines(catalog) == {}


@pytest.mark.parametrize(
    "content", [CLEAN, edits.event(file_version="2") + edits.event(graph_def=CLEAN)], ids=["model", "events"]
)
def test_a_file_that_is_being_written_shows_once_complete(tmp_path, content):
    catalog = Catalog({"": tmp_path})
    (tmp_path / "file").write_bytes(content[:50_000])
    (notice,) = catalog.listing().notices
    assert (notice.path, "still being written" in notice.message) == ("file", True)
    (tmp_path / "file").write_bytes(content)
    assert (list(engines(catalog).values()), catalog.listing().notices) == ([1], [])


def test_a_reload_reads_only_what_changed(tmp_path, opened, monkeypatch):
    (tmp_path / "a.pb").write_bytes(SPLIT)
    events = edits.write_events(tmp_path / "b", edits.event(graph_def=CLEAN))
    catalog = Catalog({"": tmp_path})
    before = catalog.listing()
    opened.clear()
    assert (catalog.listing(), opened) == (before, [])
    monkeypatch.setattr(loaders, "flatten", None)  # more scalars do not change the graph
    with open(events, "ab") as stream:
        stream.write(edits.scalars(50))
    assert catalog.listing() == before
    assert set(opened) == {f"b/{events.name}"}


def test_twenty_clients_share_one_parse(monkeypatch):
    parsed, real = [], loaders.flatten
    monkeypatch.setattr(loaders, "flatten", lambda model: parsed.append(model) or real(model))
    catalog = Catalog({"": converted("tf2.13-bert")})
    with ThreadPoolExecutor(20) as pool:
        analyses = list(pool.map(catalog.open, ["."] * 20))
    assert (len(parsed), len(set(map(id, analyses)))) == (1, 1)


def test_a_run_opens_ahead_of_a_scan_that_is_stuck_without_a_write_to_the_index(tmp_path, monkeypatch):
    for name, content in (("a.pb", SPLIT), ("b.pb", CLEAN)):
        (tmp_path / name).write_bytes(content)
    is_stuck, may_go_on, real = threading.Event(), threading.Event(), loaders.load_model

    def load_model(file, companions):
        if file.name == "a.pb":
            is_stuck.set()
            may_go_on.wait()
        return real(file, companions)

    monkeypatch.setattr(loaders, "load_model", load_model)
    catalog = Catalog({"": tmp_path})
    catalog.listing(0)
    is_stuck.wait()
    try:
        assert catalog.open("b.pb").counts.engine_count == 1
        assert [run.counts for run in catalog.listing(0).runs] == [None, None]
    finally:
        may_go_on.set()
    assert [run.counts.engine_count for run in catalog.listing().runs] == [50, 1]


def test_the_cache_drops_what_was_used_longest_ago():
    cache, built = Cache(capacity=100), []
    for key in [*range(10), 0, *range(10, 15), 0, 1]:
        cache.get(key, lambda key=key: built.append(key), lambda _: 10)
        assert cache.weight <= 100
    assert built == [*range(15), 1]


def test_a_logdir_that_is_zipped_moved_and_read_only_shows_the_same(tmp_path):
    source = tmp_path / "runs"
    for case in ("tf1.15-resnet50", "tf2.13-float64-no-engines", "events/tf2-trace-export"):
        edits.copy(corpus(case), source / case)
    moved = tmp_path / "else where é"
    shutil.unpack_archive(shutil.make_archive(str(tmp_path / "runs"), "zip", source), moved)
    paths = sorted(moved.rglob("*"))
    for path in paths:
        os.chmod(path, 0o555)
    assert run_json("report", moved) == run_json("report", source)
    assert sorted(moved.rglob("*")) == paths


def test_an_archive_that_is_named_to_the_command_is_told_its_cause(tmp_path):
    archive = shutil.make_archive(str(tmp_path / "run"), "zip", converted("tf2.13-lstm"))
    for arguments in ([archive], [converted("tf2.13-lstm"), "--log", archive]):
        (notice,) = run_json("report", *arguments)["notices"]
        assert (notice["path"], "unpack it" in notice["message"]) == (archive, True)
