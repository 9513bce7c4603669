"""All that each release made public is still there. Things may be added; none may be lost or change."""

import json
from pathlib import Path

import pytest

from tests.release.arguments import command_line, python_signatures
from tests.release.command_json import command_json
from tests.release.json_shape import breaks
from tests.release.logdir import make_logdir
from tests.release.names import finding_codes, rule_names
from tests.release.outputs import outputs
from tests.release.recorded import recorded_json
from tests.release.route_json import route_json
from tests.release.route_parameters import parameter_effects
from tests.release.server import Server
from tests.release.statuses import exit_statuses

RELEASES = [json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("*.json"))]


def released(section):
    """Of every release. A test looks at today's code once, however many there are."""
    assert RELEASES
    return [release[section] for release in RELEASES]


def assert_same_answers(section, now):
    for before in released(section):
        assert {question: now.get(question) for question in before} == before


def assert_no_break(section, now):
    for before in released(section):
        assert breaks(before, now) == []


@pytest.fixture(scope="module")
def logdir(tmp_path_factory):
    return make_logdir(tmp_path_factory.mktemp("runs"))


@pytest.fixture(scope="module")
def server(logdir):
    return Server(logdir)


def test_commands_and_flags():
    now = command_line()
    for before in released("command_line"):
        assert before.keys() - now.keys() == set()
        for name, traits in before.items():
            value, presence, repetition = traits.split(", ")
            assert now[name][0] == value, name
            assert now[name][1] in (presence, "optional"), name
            assert now[name][2] in (repetition, "repeatable"), name
        commands = {name.split()[0] for name in before}
        added = now.keys() - before.keys()
        assert [name for name in added if name.split()[0] in commands and "required" in now[name]] == []


def test_exit_statuses(logdir, tmp_path):
    assert_same_answers("exit_statuses", exit_statuses(logdir, tmp_path))


def test_what_the_commands_print_and_write(logdir, tmp_path):
    assert_same_answers("outputs", outputs(logdir, tmp_path))


def test_finding_codes():
    assert set().union(*released("finding_codes")) - set(finding_codes()) == set()


def test_rule_names(tmp_path):
    assert set().union(*released("rule_names")) - set(rule_names(tmp_path)) == set()


def test_python_signatures(tmp_path):
    now = python_signatures(tmp_path)
    for before in released("python"):
        for name, parameters in before.items():
            assert now[name][: len(parameters)] == parameters
            assert all("=" in added for added in now[name][len(parameters) :])


def test_the_recorded_format(logdir, tmp_path):
    assert_no_break("recorded_json", recorded_json(logdir, tmp_path))


def test_the_commands_json(logdir):
    assert_no_break("command_json", command_json(logdir))


def test_the_routes_json(server):
    assert_no_break("route_json", route_json(server))


def test_the_routes_parameters(server):
    assert_same_answers("route_parameters", parameter_effects(server))
