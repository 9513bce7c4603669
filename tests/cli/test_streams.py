"""Output that is cut off or cannot be written, and names that try to write lines of their own."""

import os
import re
import shutil
import subprocess

import pytest

from tests.command import run, run_apart
from tests.corpus import corpus
from tests.made_up_graphs import converted_chain, write
from tftrt_board.model.lines import shell_line

CASE = corpus("tf2.13-float64-no-engines")
FORGERY = "x\nFORGED\rFORGED\x1b[2J\x85FORGED\u2028FORGED\u202e\x0bFORGED"
needs_full_disk = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.fixture
def commands(tmp_path, made_up_tensorflow):
    """A call of each command, on a folder that holds real files and a made-up engine."""
    made_up_tensorflow()

    def calls(folder):
        shutil.copytree(CASE, folder)
        graph = converted_chain(3)
        next(node for node in graph.node if node.op == "TRTEngineOp").attr["serialized_segment"].s = b"ftrt"
        built = write(tmp_path / "built.pb", graph)
        return [
            ["report", folder],
            ["report", folder, "--markdown"],
            ["report", folder, "--json"],
            ["report", folder, "--script"],
            ["what-if", folder, "--dynamic-shape"],
            ["compare", folder / "original", folder / "converted"],
            ["export", folder, "-o", folder / "graph.dot"],
            ["extract", built, "-o", folder],
            ["import", folder / "converted", "--logdir", folder / "imported"],
            ["convert", folder / "original", "--logdir", folder, "--name", folder.name],
            ["doctor"],
            ["fix", "--help"],
        ]

    return calls


@pytest.mark.parametrize("streams", [["stdout"], ["stderr"], ["stdout", "stderr"]])
@pytest.mark.parametrize("least, status", [(0, 0), (50, 1), (101, 2)])
def test_a_closed_pipe_leaves_the_verdict(closed_pipe, streams, least, status):
    result = run_apart("report", CASE, "--min-coverage", least, **dict.fromkeys(streams, closed_pipe))
    assert (result.status, "Error" in (result.err or "")) == (status, False)


@needs_full_disk
def test_a_full_disk_gives_one_line(commands, tmp_path):
    for arguments in commands(tmp_path / "case"):
        with open("/dev/full", "w") as full:
            result = run(*arguments, stdout=full)
        last = "tftrt-board: the output cannot be written: No space left on device"
        assert (result.status, result.err.splitlines()[-1]) == (2, last), arguments


@needs_full_disk
def test_python_adds_nothing_to_that_line_as_it_exits():
    with open("/dev/full", "w") as full:
        result = run_apart("report", CASE, stdout=full)
    assert (result.status, len(result.err.splitlines())) == (2, 1)


def assert_not_forged(result):
    text = result.out + result.err
    assert not re.search(r"(?m)^\W*FORGED|[\r\x0b\x1b\x85\u2028\u202e]", text), text


def test_a_folders_name_forges_no_line(commands, tmp_path):
    logdir = tmp_path / "runs"
    folder = logdir / FORGERY
    for arguments in commands(folder):
        result = run(*arguments)
        assert result.status == 0, result.err
        assert_not_forged(result)
    (folder / f"{FORGERY}.pb").touch()
    for arguments in (
        ["report", logdir, "--min-coverage", 99],
        ["report", logdir, "--markdown"],
        ["report", logdir, "--script"],
        ["report", logdir, FORGERY],
        ["report", logdir, "--log", FORGERY],
        ["compare", logdir],
        ["compare", logdir, logdir],
        ["compare", folder / f"{FORGERY}.pb"],
        ["export", logdir, "-o", folder / "page.html"],
        ["fix", FORGERY, "-o", tmp_path / "fixed"],
        ["doctor", "--python", FORGERY],
    ):
        assert_not_forged(run(*arguments))


def test_an_ops_name_forges_no_line(tmp_path):
    graph = converted_chain(3, "Erf", 3)
    for node in graph.node:
        node.name += FORGERY
        node.input[:] = [name + FORGERY for name in node.input]
        node.op = FORGERY if node.op == "Erf" else node.op
    made_up = write(tmp_path / "graph.pb", graph)
    for command, *options in (
        ["report"],
        ["report", "--markdown"],
        ["report", "--script"],
        ["what-if", "--max-engines", 1],
        ["compare", write(tmp_path / "plain.pb", converted_chain(3))],
    ):
        result = run(command, made_up, *options)
        assert result.status == 0, result.err
        assert_not_forged(result)


@pytest.mark.skipif(not shutil.which("bash"), reason="there is no bash")
def test_a_suggested_command_still_names_the_file():
    name = f"it's \\ é {FORGERY}1"
    line = shell_line(["printf", "%s", name])
    assert line.isprintable() and subprocess.check_output(["bash", "-c", line]).decode() == name
