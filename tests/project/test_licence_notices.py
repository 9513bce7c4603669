"""Each copy of the tab's scripts has the licence notices of the packages in it."""

import json
import re
import shutil

import pytest

from tests.command import report, run
from tests.corpus import ROOT
from tftrt_board.views.routes.bundle import read_script

PERMISSION = re.compile("Permission is hereby granted|Permission to use, copy|Redistribution and use")


@pytest.fixture(scope="module")
def dependencies():
    """All that the frontend needs at run time, by the lock file, which the build does not take them from."""
    locked = json.loads((ROOT / "frontend/package-lock.json").read_text())["packages"]
    return {
        f"{folder.rpartition('node_modules/')[2]} {entry['version']}"
        for folder, entry in locked.items()
        if folder and not entry.get("dev")
    }


def packages_with_a_notice(text):
    _, *parts = re.split(r"^// =+\n// (.+)\n// =+\n", text, flags=re.MULTILINE)
    notices = dict(zip(parts[::2], parts[1::2]))
    return {title for title, body in notices.items() if "Copyright" in body and PERMISSION.search(body)}


def test_the_tab_has_them_all(dependencies):
    assert packages_with_a_notice(read_script("index.js")) == dependencies


def test_the_worker_has_dagres_and_that_of_the_graphlib_inside_it():
    names = {title.split()[0] for title in packages_with_a_notice(read_script("worker.js"))}
    assert names == {"@dagrejs/dagre", "@dagrejs/graphlib"}


def test_an_offline_report_has_them_all_and_is_not_taken_for_a_log(dependencies, tmp_path):
    logdir = shutil.copytree(ROOT / "demo_logs/float64-regressor", tmp_path / "run")
    before = report(logdir)
    assert run("export", logdir, "-o", logdir / "report.html").status == 0
    assert packages_with_a_notice((logdir / "report.html").read_text(encoding="utf-8")) == dependencies
    assert report(logdir) == before
    assert run("report", logdir / "report.html").status == 2
