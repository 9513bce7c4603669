"""The thresholds that gate a CI job, at their edges."""

import os
import shutil

import pytest

from tests.command import run
from tests.corpus import converted, corpus
from tests.made_up_graphs import converted_chain, write
from tftrt_board import log_graph
from tftrt_board.model.run import Recording
from tftrt_board.recording.writer import write_recording

CASE = "tf2.13-lstm"
EASY = [("--min-coverage", "0"), ("--max-engines", "99"), ("--fail-on", "never_runs")]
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


@pytest.mark.parametrize("parts, least, status", [([3, "Erf"], 75, 0), ([3, "Erf"], 76, 1), ([3], 100, 0)])
def test_exactly_the_least_coverage_is_enough(tmp_path, parts, least, status):
    made_up = write(tmp_path / "graph.pb", converted_chain(*parts))
    assert run("report", made_up, "--min-coverage", least).status == status


@pytest.mark.parametrize("most, status", [(4, 0), (3, 1)])
def test_a_log_alone_is_held_to_the_engines_that_it_tells_of(most, status):
    assert run("report", corpus("tf2.13-retinanet/convert.log"), "--max-engines", most).status == status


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


def test_a_near_miss_shows_the_difference(tmp_path):
    made_up = write(tmp_path / "graph.pb", converted_chain(3, "Erf"))
    assert "75.00%, below 75.01%" in run("report", made_up, "--min-coverage", "75.01").err
