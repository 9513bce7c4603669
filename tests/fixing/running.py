"""Runs `tftrt-board fix` with the real converter."""

import json

from tests.command import run
from tests.real_converter import PYTHON


def fix(model, folder, *options):
    places = ["-o", folder / "out", "--logdir", folder / "runs"]
    return run("fix", model, *places, "--precision-mode", "FP16", "--python", PYTHON, *options)


def fix_json(model, folder, *options):
    result = fix(model, folder, "--json", *options)
    assert result.status == 0, result.err
    return json.loads(result.out)
