"""Observes what a program can rely on. It uses public names only, so it runs on any release.

To hold a new release: python -m tests.release.surface > tests/release/COMMIT.json
"""

import argparse
import contextlib
import inspect
import json
import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from werkzeug.test import Client
from werkzeug.wrappers import Response

import tftrt_board
from tests.command import run, run_json
from tests.corpus import ROOT, corpus
from tests.release.json_shape import Shape
from tftrt_board.plugin.loader import Loader

_DEMO_RUNS = ("bert/default", "bert/dynamic", "detector", "float64-regressor", "illustration", "resnet50")
_CASES = ("tf1.15-resnet50", "tf2.13-lstm", "tf2.13-float64-no-engines", "tf2.13-mobilenet-denylist")
_PLAIN_ROUTES = (
    *("summary", "findings", "engines", "native", "work", "scopes", "time", "layers", "log", "brief"),
    *("fates", "blockers", "markdown"),
)
_CHANGE = {"dynamic_shape": "true", "max_engines": "0", "assume_supported": "Einsum,NoSuchOp"}
# Made up to TensorFlow's wording: running an engine needs a GPU.
_FALLBACK = (
    "Engine retrieval for input shapes: [[8,128,256]] failed. "
    "Running native segment for TRTEngineOp_000_000\n"
)


def make_logdir(root):
    """The demo, the small cases, and one run of each kind that has no model."""
    for name in _DEMO_RUNS:
        shutil.copytree(ROOT / "demo_logs" / name, root / name)
    for name in (*_CASES, "format-1", "profiles"):
        shutil.copytree(corpus(name), root / name)
    with open(root / "tf2.13-mobilenet-denylist" / "convert.log", "a") as log:
        log.write(_FALLBACK)
    for name in ("log-alone", "layers-alone/deep/down", "damaged"):
        (root / name).mkdir(parents=True)
    alone = corpus("tf2.13-retinanet/convert.log").read_text() + _FALLBACK
    (root / "log-alone" / "convert.log").write_text(alone)
    for export in (root / "illustration").glob("*_000_000.*.json"):
        shutil.copy(export, root / "layers-alone/deep/down")
    model = corpus("tf2.13-lstm/converted/saved_model.pb").read_bytes()
    (root / "damaged" / "saved_model.pb").write_bytes(model[:9999])
    with contextlib.suppress(MemoryError), tftrt_board.record(root / "failed"):
        raise MemoryError("made up")
    with tftrt_board.record(root / "measured") as recorded:
        recorded.add(corpus("tf2.13-mobilenet/converted"))
        recorded.measure("made up", lambda: None, calls=2)
    return root


def command_line():
    """Each command's arguments: how many values one takes, and whether it is required or repeatable."""
    with mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True) as parse:
        parse.side_effect = SystemExit
        run()
    (commands,) = (action.choices for action in parse.call_args[0][0]._actions if action.choices)
    found = {}
    for command, parser in commands.items():
        positional = [action for action in parser._actions if not action.option_strings]
        for action in parser._actions:
            traits = [
                "no value" if action.nargs == 0 else "a value",
                "required" if action.required else "optional",
                "repeatable" if isinstance(action, argparse._AppendAction) else "once",
            ]
            for name in action.option_strings or [f"argument {positional.index(action) + 1}"]:
                found[f"{command} {name}"] = traits
    return found


def exit_statuses(logdir, scratch):
    """By the command line, with RUNS for the logdir and OUT for an empty folder."""
    lines = [
        "",
        "--help",
        "report RUNS/bert",
        "report RUNS/bert/default --markdown",
        "report RUNS/damaged",
        "report RUNS/missing",
        "report RUNS/bert --no-such-flag",
        "report RUNS/bert/dynamic --min-coverage 80",
        "report RUNS/bert/dynamic --min-coverage 90%",
        "report RUNS/bert/dynamic --min-coverage 0.9",
        "report RUNS/bert/default --max-engines 20",
        "report RUNS/bert/default --max-engines 19",
        "report RUNS/bert/default --fail-on never_runs",
        "report RUNS/bert/default --fail-on never_runs,engine_cap",
        "report RUNS/bert/default --fail-on no_such_code",
        "report RUNS/bert/default --signature serving_default --input-shape token_ids=8,128",
        "report RUNS/bert/default --signature no_such_key",
        "report RUNS/tf2.13-lstm/converted --log RUNS/tf2.13-lstm/convert.log",
        "report RUNS/tf2.13-lstm/converted --log RUNS/missing",
        "what-if RUNS/bert/dynamic --implicit-batch --minimum-segment-size 5",
        "what-if RUNS/bert/default --max-engines -1",
        "what-if RUNS/log-alone --dynamic-shape",
        "compare RUNS/bert/default RUNS/bert/dynamic",
        "compare RUNS/bert RUNS/detector",
        "export RUNS/float64-regressor -o OUT/report.html",
        "export RUNS/damaged -o OUT/damaged.html",
        "import RUNS/tf2.13-lstm/converted --logdir OUT/imported",
        "import RUNS/damaged --logdir OUT/damaged",
        "extract RUNS/tf2.13-lstm/converted -o OUT/engines",
        "convert RUNS/tf2.13-lstm/converted --logdir OUT/converted",
        "doctor --python OUT/missing",
    ]

    def status(line):
        words = (word.replace("RUNS", str(logdir)).replace("OUT", str(scratch)) for word in line.split())
        return run(*words).status

    return {line: status(line) for line in lines}


def finding_codes():
    return sorted(run("report", ".", "--fail-on", "?").err.partition("codes are ")[2].strip().split(", "))


def python_signatures(scratch):
    with tftrt_board.record(scratch / "signatures") as recorded:
        measurement = recorded.measure("made up", lambda: None, calls=1)
    functions = (tftrt_board.log_graph, tftrt_board.record, recorded.add, recorded.measure)
    return {
        **{function.__name__: _parameters(function) for function in functions},
        "measure's result": list(measurement._fields),
    }


def _parameters(function):
    parameters = inspect.signature(function).parameters.values()
    return [f"{each.replace(annotation=each.empty)} ({each.kind.description})" for each in parameters]


def command_json(logdir):
    shape = Shape()
    shape.add("report", run_json("report", logdir))
    shape.add("what-if", run_json("what-if", logdir, "--dynamic-shape", "--assume-supported", "NoSuchOp"))
    for paths in (
        ["bert/default", "bert/dynamic"],
        ["bert/dynamic", "bert/default"],
        ["tf1.15-resnet50/frozen_graph.pb", "tf1.15-resnet50/trt_graph.pb"],
        ["illustration", "illustration"],
        ["detector", "resnet50"],
    ):
        shape.add("compare A B", run_json("compare", *(logdir / path for path in paths)))
    shape.add("compare LOGDIR", run_json("compare", logdir))
    shape.add("compare RUN", run_json("compare", logdir / "bert/default"))
    return shape.types()


def route_json(logdir):
    context = SimpleNamespace(logdir=str(logdir), flags=SimpleNamespace(logdir_spec=""))
    applications = Loader().load(context).get_plugin_apps()
    shape = Shape()

    def get(route, **query):
        return Client(applications[f"/{route}"], Response).get("/", query_string=query)

    def ask(route, **query):
        response = get(route, **query)
        assert response.status_code in (200, 400), response.json
        shape.add(f"route {route}" if response.status_code == 200 else "route refused", response.json)
        return response.json if response.status_code == 200 else None

    while get("runs").json["pending"]:
        pass
    for entry in ask("runs")["runs"]:
        _ask_about(ask, run=entry["name"])
    _ask_about(ask, run="bert/default", **_CHANGE)
    _ask_about(ask, run="bert/default", shapes='{"token_ids": [8, 128]}')
    # Chosen by name, since not every release pairs it by itself.
    assert ask("time", run="profiles/onednn", profile="profiles/onednn/vm.xplane.pb")["timing"]
    ask("comparison", run="bert/dynamic", base="bert/default")
    ask("summary", run="no such run")
    assert get("export", run="float64-regressor").data.startswith(b"<!DOCTYPE html>")
    return shape.types()


def _ask_about(ask, **run_query):
    for route in _PLAIN_ROUTES:
        ask(route, **run_query)
    ask("search", q="a", **run_query)
    ask("comparison", base=run_query["run"], **run_query)
    for name in ("reason", "precision", "flops", "time", "change"):
        ask("overlay", name=name, base=run_query["run"], **run_query)
    for view in ("segments", "layers"):
        contents = ask("contents", view=view, **run_query)
        boxes = ["root", *contents["open_all"][:5]]
        ask("tensors", view=view, box=boxes, **run_query)
        levels = ask("level", view=view, box=boxes, **run_query)
        inside = [box["id"] for level in levels.values() for box in level["boxes"][:8]]
        for box_id in ("root", *inside):
            ask("details", view=view, id=box_id, **run_query)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        runs, out = make_logdir(Path(folder, "runs")), Path(folder, "out")
        surface = {
            "command_line": {name: ", ".join(traits) for name, traits in command_line().items()},
            "exit_statuses": exit_statuses(runs, out),
            "finding_codes": finding_codes(),
            "python": python_signatures(out),
            "command_json": command_json(runs),
            "route_json": route_json(runs),
        }
    print(json.dumps(surface, indent=1))
