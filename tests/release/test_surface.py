"""All that each release made public is still there. Things may be added; none may be lost or change."""

import json
from pathlib import Path

import pytest

from tests.release import surface
from tests.release.json_shape import Shape, breaks


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.json")), ids=lambda path: path.stem)
def released(request):
    return json.loads(request.param.read_text())


@pytest.fixture(scope="module")
def logdir(tmp_path_factory):
    return surface.make_logdir(tmp_path_factory.mktemp("runs"))


def test_commands_and_flags(released):
    now = surface.command_line()
    for name, before in released["command_line"].items():
        value, presence, repetition = before.split(", ")
        assert now[name][0] == value, name
        assert now[name][1] in (presence, "optional"), name
        assert now[name][2] in (repetition, "repeatable"), name
    commands = {name.split()[0] for name in released["command_line"]}
    added = now.keys() - released["command_line"].keys()
    assert [name for name in added if name.split()[0] in commands and "required" in now[name]] == []


def test_exit_statuses(released, logdir, tmp_path):
    assert surface.exit_statuses(logdir, tmp_path).items() >= released["exit_statuses"].items()


def test_finding_codes(released):
    assert set(surface.finding_codes()) >= set(released["finding_codes"])


def test_python_signatures(released, tmp_path):
    now = surface.python_signatures(tmp_path)
    for name, parameters in released["python"].items():
        assert now[name][: len(parameters)] == parameters
        assert all("=" in added for added in now[name][len(parameters) :])


def test_the_commands_json(released, logdir):
    assert breaks(released["command_json"], surface.command_json(logdir)) == []


def test_the_routes_json(released, logdir):
    assert breaks(released["route_json"], surface.route_json(logdir)) == []


@pytest.mark.parametrize(
    "later, found",
    [
        ([{"a": 1, "b": "x"}], []),
        ([{"b": 1}], ["x[].a is lost"]),
        ([{"a": "1"}], ["x[].a was integer, and is string"]),
        ([{"a": 1}, {"a": None}], ["x[].a was integer, and is integer null"]),
        ([{"a": 1}, {}], ["x[].a was integer, and is absent integer"]),
    ],
)
def test_what_counts_as_a_break(later, found):
    before, after = Shape(), Shape()
    before.add("x", [{"a": 1}])
    after.add("x", later)
    assert breaks(before.types(), after.types()) == found
