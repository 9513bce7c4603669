"""Commands write whole or not at all, and never onto what they read."""

import errno
import os
import shutil
import stat

import pytest

from tests import made_up_profiles
from tests.command import run, run_apart
from tests.corpus import converted, corpus
from tftrt_board.readers.records import frame

CASE = corpus("tf2.13-float64-no-engines")
ENGINE_FILE = f"{made_up_profiles.ENGINE}.engine"


@pytest.fixture
def logdir(tmp_path):
    shutil.copytree(CASE, tmp_path / "runs", copy_function=shutil.copyfile)
    (tmp_path / "runs/converted/assets").mkdir(exist_ok=True)
    (tmp_path / "runs/converted/assets/vocabulary.txt").write_text("made up")
    return tmp_path / "runs"


@pytest.fixture
def built(tmp_path):
    """A real model, with two made-up serialized engines."""
    (tmp_path / "built/assets").mkdir(parents=True)
    shutil.copyfile(converted(made_up_profiles.CASE) / "saved_model.pb", tmp_path / "built/saved_model.pb")
    asset = tmp_path / f"built/assets/trt-serialized-engine.{made_up_profiles.ENGINE}"
    asset.write_bytes(frame(b"\x12\x03one") + frame(b"\x12\x03two"))
    return asset


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def assert_refused(folder, *arguments):
    before = contents(folder)
    result = run(*arguments)
    assert (result.status, "one of the files that are read" in result.err) == (2, True)
    assert contents(folder) == before


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize(
    "name", ["convert.log", "original/saved_model.pb", "converted/assets/vocabulary.txt", "damaged.pb"]
)
def test_export_spares_the_evidence_in_a_logdir(logdir, tmp_path, name, link):
    (logdir / "damaged.pb").write_bytes(b"\xff" * 9)
    output = tmp_path / "alias.dot" if link else logdir / name
    if link:
        link(logdir / name, output)
    assert_refused(tmp_path, "export", logdir, "-o", output)


def test_export_spares_the_files_that_it_was_given(logdir):
    graph, asset = logdir / "converted/saved_model.pb", logdir / "converted/assets/vocabulary.txt"
    for output in (graph, asset):
        assert_refused(logdir, "export", graph, "-o", output)
    for flag in ("--original", "--log", "--profile"):
        assert_refused(logdir, "export", logdir / "original", flag, asset, "-o", asset)


@pytest.mark.parametrize("name", ["report.html", "graph.dot"])
def test_an_earlier_export_in_the_logdir_is_replaced(logdir, name):
    (logdir / name).write_text("unrelated")
    assert [run("export", logdir, "-o", logdir / name).status for _ in range(2)] == [0, 0]
    assert (logdir / name).stat().st_size > 100


def test_extract_spares_the_model_but_replaces_its_earlier_files(built, tmp_path):
    model = tmp_path / "built"
    assert [run("extract", model, "-o", model).status for _ in range(2)] == [0, 0]
    for source in (built, model / "saved_model.pb"):
        (model / ENGINE_FILE).unlink()
        (model / ENGINE_FILE).symlink_to(source)
        assert_refused(tmp_path, "extract", model, "-o", model)


@pytest.mark.parametrize(
    "failure, status", [(OSError(errno.ENOSPC, "No space left on device"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_write_that_fails_changes_nothing(logdir, tmp_path, monkeypatch, failure, status):
    def fail(_):
        raise failure

    (tmp_path / "old.html").write_text("old")
    before = contents(tmp_path)
    monkeypatch.setattr(os, "fsync", fail)
    assert run("export", logdir, "-o", tmp_path / "old.html").status == status
    assert run("export", logdir, "-o", tmp_path / "new/folder/graph.dot").status == status
    assert run("import", logdir / "converted", "--logdir", tmp_path / "new").status == status
    assert contents(tmp_path) == before


def test_extract_writes_all_its_files_or_none(built, tmp_path):
    (tmp_path / ENGINE_FILE).write_text("old")
    built.write_bytes(built.read_bytes().replace(b"two", b"tw0"))
    before = contents(tmp_path)
    assert run("extract", tmp_path / "built", "-o", tmp_path).status == 2
    assert contents(tmp_path) == before


def test_a_conversion_that_fails_after_it_has_saved_keeps_no_model(logdir, tmp_path, made_up_tensorflow):
    os.truncate(logdir / "converted/saved_model.pb", 500)
    made_up_tensorflow(converted=str(logdir / "converted"))
    assert run("convert", logdir / "original", "--logdir", logdir, "--save", tmp_path / "kept").status == 1
    assert contents(tmp_path / "kept") == {}


def test_a_model_is_not_saved_to_a_url(logdir):
    for arguments in (["convert", "--logdir", logdir, "--save"], ["fix", "-o"]):
        result = run(*arguments, "unknown://bucket/model", logdir / "original")
        assert (result.status, "must be a local folder" in result.err) == (2, True)


def test_a_link_and_the_old_permissions_stay(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link.dot"
    target.touch(0o600)
    link.symlink_to(target)
    assert run("export", CASE, "-o", link).status == 0
    assert (link.is_symlink(), "digraph" in target.read_text()) == (True, True)
    assert stat.S_IMODE(target.stat().st_mode) == 0o600

    (tmp_path / "usual").touch()
    run("export", CASE, "-o", tmp_path / "new.dot")
    assert (tmp_path / "new.dot").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_stdout_gets_the_export_alone(tmp_path):
    piped = run_apart("export", CASE, "-o", "/dev/stdout")
    assert (piped.out.rstrip().endswith(">"), piped.err.startswith("Wrote")) == (True, True)
    (tmp_path / "all").write_text("earlier\n")
    with open(tmp_path / "all", "a") as appended:
        run_apart("export", CASE, "-o", "/dev/stdout", stdout=appended)
    assert (tmp_path / "all").read_text().lower().startswith("earlier\n<!doctype")


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe.dot")
    with open(os.open(tmp_path / "pipe.dot", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        assert run("export", CASE, "-o", tmp_path / "pipe.dot").status == 0
        assert "digraph" in reader.read()
