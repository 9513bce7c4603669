"""A logdir whose files change, or that is moved."""

import os
import shutil

import pytest

from tests import edits
from tests.command import run_json
from tests.corpus import corpus
from tftrt_board.catalog import Catalog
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
