"""`tftrt-board --version`."""

import re

from tests.command import run, run_apart
from tests.corpus import ROOT


def test_it_is_the_changelogs_newest():
    newest = re.findall(r"^## (.+)", (ROOT / "CHANGELOG.md").read_text(encoding="utf-8"), re.MULTILINE)[0]
    assert run_apart("--version") == (0, f"tftrt-board {newest}\n", "")


def test_a_full_disk_is_reported():
    with open("/dev/full", "w") as full:
        result = run("--version", stdout=full)
    assert result.status == 2
    assert "cannot be written" in result.err
