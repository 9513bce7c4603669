"""The run at the root of PATH is named ".", and is shown by its folder's name."""

import shutil

import pytest

from tests.command import run_json
from tests.corpus import ROOT
from tftrt_board.cli.main import main
from tftrt_board.readers.files import name_of_folder


@pytest.fixture
def logdir(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "demo_logs/bert/fixed", tmp_path / "best-so-far")
    shutil.copytree(ROOT / "demo_logs/bert/default", tmp_path / "best-so-far" / "earlier")
    monkeypatch.chdir(tmp_path / "best-so-far")


@pytest.mark.parametrize(
    "arguments, line",
    [
        (["report", ".", "--run", "best-so-far"], "best-so-far"),
        (["report", ".", "--run", ".", "--markdown"], "## best-so-far"),
        (["compare", "."], "best-so-far is the better of 2 runs"),
    ],
)
def test_the_text_has_the_folders_name(logdir, capsys, arguments, line):
    assert main(arguments) == 0
    assert any(each.startswith(line) for each in capsys.readouterr().out.splitlines())


def test_the_json_keeps_its_name(logdir):
    assert [run["name"] for run in run_json("report", ".")["runs"]] == [".", "earlier"]


@pytest.mark.parametrize("path", ["s3://bucket/fp16/", "s3://bucket/fp16/saved_model.pb", "gs://fp16"])
def test_a_remote_folders_name(path):
    assert name_of_folder(path) == "fp16"
