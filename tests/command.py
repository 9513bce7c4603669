"""Runs `tftrt-board` in this process, or in one of its own."""

import contextlib
import functools
import io
import json
import subprocess
import sys
from typing import NamedTuple

from tests.corpus import ROOT
from tftrt_board.cli.main import main


class Result(NamedTuple):
    status: int
    out: str
    err: str


def run(*arguments, stdout=None):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(stdout or out), contextlib.redirect_stderr(err):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
    return Result(status, out.getvalue(), err.getvalue())


def run_apart(*arguments, **options):
    """For what only a process shows, such as its streams. `options` are those of `subprocess.run`."""
    call = [sys.executable, "-m", "tftrt_board.cli.main", *map(str, arguments)]
    captured = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    finished = subprocess.run(call, cwd=ROOT, text=True, **{**captured, **options})
    return Result(finished.returncode, finished.stdout, finished.stderr)


def run_json(*arguments):
    return json.loads(run(*arguments, "--json").out)


def report(path, *options):
    """The one run in `path`, which must give no notice."""
    return _only_run(run_json("report", path, *options))


def cached_report(path, *options):
    """`report`, for files that never change. The command runs once, and each caller gets its own copy."""
    return _only_run(json.loads(_report_json(path, *options)))


@functools.lru_cache(maxsize=None)
def _report_json(*arguments):
    return run("report", *arguments, "--json").out


def _only_run(result):
    assert result["notices"] == []
    (only,) = result["runs"]
    return only


def numbers(run):
    keys = ("engine_count", "nodes_after", "nodes_in_engines", "ops_in_engines", "ops_native", "engines")
    return {key: run[key] for key in keys}
