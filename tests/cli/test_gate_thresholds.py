"""The thresholds that gate a CI job, at their edges."""

import pytest

from tests.command import run
from tests.corpus import corpus
from tests.made_up_graphs import converted_chain, opaque_engine, write

BERT = corpus("tf2.13-bert")


@pytest.mark.parametrize("parts, least, status", [([3, "Erf"], 75, 0), ([3, "Erf"], 76, 1), ([3], 100, 0)])
def test_exactly_the_least_coverage_is_enough(tmp_path, parts, least, status):
    made_up = write(tmp_path / "graph.pb", converted_chain(*parts))
    assert run("report", made_up, "--min-coverage", least).status == status


@pytest.mark.parametrize("most, status", [(4, 0), (3, 1)])
def test_a_log_alone_is_held_to_the_engines_that_it_tells_of(most, status):
    assert run("report", corpus("tf2.13-retinanet/convert.log"), "--max-engines", most).status == status


def test_a_near_miss_shows_the_difference(tmp_path):
    made_up = write(tmp_path / "graph.pb", converted_chain(3, "Erf"))
    assert "75.00%, below 75.01%" in run("report", made_up, "--min-coverage", "75.01").err


@pytest.mark.parametrize(
    "options, status",
    [
        (["--min-coverage", "10"], 0),
        (["--min-coverage", "11%"], 1),
        (["--min-coverage", "0.1"], 0),
        (["--min-coverage", "0.5"], 1),
        (["--min-coverage", "1"], 2),
        (["--min-coverage", "nan"], 2),
        (["--max-engines", "20"], 0),
        (["--max-engines", "19", "--json"], 1),
        (["--fail-on", "no_engines"], 0),
        (["--fail-on", "no_engines,Engine_Cap"], 1),
        (["--fail-on", "fragmented", "--fail-on", "no_engines"], 1),
        (["--fail-on", "misspelt"], 2),
    ],
)
def test_thresholds(options, status):
    result = run("report", BERT, *options)
    assert (result.status, bool(result.err)) == (status, bool(status))


def test_a_threshold_that_cannot_be_checked_is_missed(tmp_path):
    for path in (write(tmp_path / "old.pb", opaque_engine()), BERT / "convert.log"):
        result = run("report", path, "--min-coverage", "5")
        assert (result.status, "coverage is unknown" in result.err) == (1, True)
