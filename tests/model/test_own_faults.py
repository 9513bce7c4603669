"""A mistake in our code is called ours. The mistakes here are made up."""

from tests.command import run
from tests.corpus import converted
from tftrt_board.catalog.contents import loaders
from tftrt_board.views.reports import report

OURS = "a fault in tftrt_board, not in your files (AttributeError: "


def typo(value, *_):
    return value.no_such_attribute


def test_one_in_a_reader_does_not_blame_the_file(monkeypatch, own_faults):
    monkeypatch.setattr(loaders, "flatten", typo)
    result = run("report", converted("tf2.13-lstm"))
    assert result.status == 2
    assert OURS in result.err and "damaged" not in result.err
    assert "in typo" in own_faults.pop()


def test_one_in_a_view_has_an_exit_status_of_its_own(monkeypatch, own_faults):
    monkeypatch.setattr(report, "run_json", typo)
    result = run("report", converted("tf2.13-lstm"), "--json")
    assert result.status == 70
    assert OURS in result.err
    assert "in typo" in own_faults.pop()
