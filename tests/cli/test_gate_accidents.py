"""Ways in which a gate could pass with a model missing, or fail on a file that is no model."""

import os
import shutil

import pytest

from tests.cli.test_gates import CASE, LFS_POINTER, graph_bytes, put, statuses
from tests.command import run
from tests.corpus import converted, corpus
from tftrt_board import log_graph
from tftrt_board.readers import files

NO_ENGINES = corpus("tf2.13-float64-no-engines")
EVENTS = "events.out.tfevents.1.host"


@pytest.fixture
def logdir(tmp_path):
    return put(tmp_path / "runs/good/saved_model.pb", graph_bytes()).parents[1]


@pytest.mark.parametrize("flags", [[], ["--log", NO_ENGINES / "convert.log"]])
def test_an_original_whose_conversion_is_missing_fails(flags):
    assert statuses(NO_ENGINES / "original", *flags) == {1}
    assert "no model here is converted" in run("report", NO_ENGINES / "original", "--max-engines", 5).err
    assert statuses(NO_ENGINES / "converted", *flags) == statuses(NO_ENGINES, *flags) == {0}


@pytest.mark.parametrize("folder", ["", "lost/"])
def test_a_saved_model_without_its_graph_fails(logdir, folder):
    put(logdir / folder / "variables/variables.index", b"made up")
    assert statuses(logdir) == {1}
    assert f"{folder}saved_model.pb: is missing" in run("report", logdir).err
    put(logdir / folder / "saved_model.pb", graph_bytes())
    assert statuses(logdir) == {0}


@pytest.mark.parametrize("size", [40, 400, 1000])
def test_a_model_that_is_cut_before_its_first_node_fails_under_any_name(logdir, size):
    put(logdir / "model.bin", graph_bytes()[:size])
    assert statuses(logdir) == {1}


@pytest.mark.parametrize("name", [EVENTS, "run.bin"])
@pytest.mark.parametrize("size", [20, 45, 70, 200])
def test_a_recording_that_is_cut_early_fails_under_any_name(logdir, name, size):
    recorded = log_graph(logdir, converted(CASE))
    os.truncate(recorded, size)
    os.rename(recorded, logdir / name)
    assert statuses(logdir) == {1}


def test_a_training_job_that_has_only_opened_its_event_file_passes(logdir):
    recorded = log_graph(logdir, converted(CASE))
    os.truncate(recorded, 40)  # the record with the file's version
    os.rename(recorded, logdir / EVENTS)
    assert statuses(logdir) == {0}


@pytest.mark.parametrize("name, status", [("frozen_graph", 1), ("model.bin", 1), ("images.zip", 0)])
def test_an_lfs_pointer_fails_unless_its_name_rules_out_a_model(logdir, name, status):
    put(logdir / name, LFS_POINTER)
    assert statuses(logdir) == {status}


@pytest.mark.parametrize("name", [f".{EVENTS}.crc", f"{EVENTS}.md5", f"{EVENTS}.dvc"])
def test_a_checksum_beside_an_event_file_is_not_a_damaged_one(logdir, name):
    put(logdir / name, b"made up\n")
    assert statuses(logdir) == {0}
    assert run("report", logdir).err == ""


@pytest.mark.parametrize("name", [".", "good"])
def test_a_run_at_the_root_is_held_to_its_files_by_either_name(logdir, name):
    put(logdir / "good" / EVENTS, b"")
    assert statuses(logdir / "good", "--run", name) == {1}


def test_the_gate_and_an_export_walk_each_path_once(logdir, tmp_path, monkeypatch):
    log = shutil.copyfile(corpus(CASE) / "convert.log", tmp_path / "convert.log")
    walked, walk = [], files.walk
    monkeypatch.setattr(files, "walk", lambda root, prefix="": walked.append(root) or walk(root, prefix))
    assert run("report", logdir, "--log", log, "--max-engines", 9).status == 0
    assert run("export", logdir, "--log", log, "-o", put(tmp_path / "old.dot", b"old")).status == 0
    assert walked == [str(logdir), str(log)] * 2


def test_an_export_spares_an_event_file_that_has_no_graph(logdir):
    events = log_graph(logdir, converted(CASE))
    os.truncate(events, 40)
    assert run("export", logdir, "-o", events).status == 2
    assert os.path.getsize(events) == 40
