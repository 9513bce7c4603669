"""What `fix` prints can be kept beside its runs, and is not taken for a log."""

import json

import pytest

from tests.corpus import ROOT
from tests.readers.kept_logs import read_file
from tftrt_board.catalog import load_run
from tftrt_board.cli.terminal import print_document
from tftrt_board.fixing.fixer import Converted, Result
from tftrt_board.fixing.given_model import GivenModel
from tftrt_board.fixing.rewriter_process import Attempt
from tftrt_board.fixing.summary import Summary

REFUSAL = "TF-TRT Error: Engine creation for TRTEngineOp_000_000 failed"


def recorded(name):
    analysis = load_run(ROOT / "demo_logs/bert" / name)
    return Converted(analysis.run.recording, analysis)


@pytest.fixture
def summary(tmp_path):
    """Of two real conversions. The attempt between them, whose note quotes a log, is made up."""
    attempt = Attempt(tmp_path, notes=[REFUSAL])
    result = Result(recorded("dynamic-uncapped"), recorded("fixed"), attempt, True, tmp_path, "", None)
    return Summary(result, GivenModel("bert", "bert", "serving_default", {}), {})


def test_the_text(summary, tmp_path, capsys):
    print_document(summary.document("fixed", "tensorboard --logdir logs"))
    printed = capsys.readouterr().out
    assert "TRTEngineOp" in printed
    assert read_file(tmp_path / "fix.txt", printed) == []


def test_the_json(summary, tmp_path):
    assert read_file(tmp_path / "fix.json", json.dumps(summary.to_json(), indent=2)) == []
