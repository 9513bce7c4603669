"""The gate fails when a model is missing or damaged, and not for a file that is no model."""

import os
import shutil

import pytest

from tests.command import run
from tests.corpus import converted, corpus
from tests.made_up_graphs import converted_chain, write
from tftrt_board import log_graph
from tftrt_board.model.run import Recording
from tftrt_board.readers import files
from tftrt_board.recording.writer import write_recording

CASE = "tf2.13-lstm"
EASY = [("--min-coverage", "0"), ("--max-engines", "99"), ("--fail-on", "never_runs")]
NO_ENGINES = corpus("tf2.13-float64-no-engines")
EVENTS = "events.out.tfevents.1.host"
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\n"


@pytest.fixture
def logdir(tmp_path):
    """Holds one model, which meets each of the easy thresholds."""
    put(tmp_path / "runs/good/saved_model.pb", graph_bytes())
    return tmp_path / "runs"


def graph_bytes():
    return (converted(CASE) / "saved_model.pb").read_bytes()


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def statuses(*arguments):
    return {run("report", *arguments, *threshold).status for threshold in EASY}


@pytest.mark.parametrize("name", ["saved_model.pb", "model.bin"])
@pytest.mark.parametrize("kept", [0.5, 0.99])
def test_a_truncated_model_fails_beside_a_good_one(logdir, name, kept):
    put(logdir / "cut" / name, graph_bytes()[: int(len(graph_bytes()) * kept)])
    assert statuses(logdir) == {1}
    assert f"cut/{name}: was not read" in run("report", logdir, *EASY[0]).err
    assert statuses(logdir, "--run", "good") == {0}
    assert statuses(logdir / "cut") == {2}
    assert run("report", logdir).status == 0


@pytest.mark.parametrize("content", [b"", b"\x08", LFS_POINTER])
def test_a_model_that_never_arrived_fails(logdir, content):
    put(logdir / "other/saved_model.pb", content)
    assert statuses(logdir) == {1}


@pytest.mark.parametrize("size", [0, 5, 30, 45, 60, 200, 2000])
def test_a_truncated_recording_fails(logdir, size):
    os.truncate(log_graph(logdir / "cut", converted(CASE)), size)
    assert statuses(logdir) == {1}


def test_a_folder_that_cannot_be_listed_or_reached_fails(logdir, monkeypatch):
    (logdir / "elsewhere").symlink_to(logdir / "unmounted")
    assert statuses(logdir) == {1}
    (logdir / "elsewhere").unlink()
    (logdir / "private").mkdir()
    scandir = os.scandir

    def refusing(path):  # a mode would not stop root
        if str(path).endswith("private"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert statuses(logdir) == {1}


def test_a_recorded_failure_fails(logdir):
    write_recording(logdir / "failed", Recording(error="RuntimeError: made up"))
    assert statuses(logdir) == {1}
    assert "failed: the conversion failed: RuntimeError" in run("report", logdir, *EASY[1]).err


def test_a_model_that_cannot_be_opened_as_asked_fails(logdir):
    write(logdir / "made_up.pb", converted_chain("Erf"))
    assert statuses(logdir) == {0}
    assert statuses(logdir, "--signature", "serving_default") == {1}


def test_a_path_with_no_model_fails_unless_its_log_answers(tmp_path):
    assert statuses(tmp_path) == {2}
    assert statuses(put(tmp_path / "made_up.engine", b"ftrt" + bytes(100))) == {1}
    log = corpus("tf2.13-retinanet/convert.log")
    assert run("report", log, "--fail-on", "never_runs").status == 1
    assert run("report", log, "--fail-on", "runtime_fallback").status == 0
    excerpt = next(line for line in log.read_text().splitlines() if "Not a TF-TRT candidate" in line)
    assert statuses(put(tmp_path / "excerpt.log", excerpt.encode())) == {1}


@pytest.mark.parametrize("flag", ["--original", "--log", "--profile"])
@pytest.mark.parametrize("content", [b"", b"nothing of ours", b"\x89HDF keras"])
def test_a_file_of_a_flag_that_cannot_be_read_fails(logdir, tmp_path, flag, content):
    good = ["--log", corpus(CASE) / "convert.log"]
    assert statuses(logdir, *good, flag, put(tmp_path / "given", content)) == {1}


def test_files_of_flags_that_can_be_read_pass():
    case = corpus("tf2.13-float64-no-engines")
    assert statuses(case / "converted", "--original", case / "original", "--log", case / "convert.log") == {0}


def test_harmless_notices_pass(logdir):
    put(logdir / "weights.h5", b"\x89HDF" + bytes(100))
    put(logdir / "host.xplane.pb", b"\xff" * 100)
    put(logdir / "data.tfrecord", LFS_POINTER)
    (logdir / "latest.log").symlink_to(logdir / "deleted.log")
    (logdir / "good/up").symlink_to(logdir)
    shutil.copytree(logdir / "good", logdir / "twin", symlinks=True)
    shutil.copy(corpus(CASE) / "convert.log", logdir)
    assert statuses(logdir) == {0}
    assert len(run("report", logdir).err.splitlines()) >= 5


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
