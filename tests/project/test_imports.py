"""Imports point one way, toward `model/`."""

import ast
import subprocess
import sys

import pytest

from tests.corpus import ROOT

MAY_IMPORT = {
    "model": (),
    "readers": ("model",),
    # The rewriter's rules import no TensorFlow, so predictions ask the very rules that `fix` applies.
    "analysis": ("model", "fixing.standalone"),
    "catalog": ("model", "readers", "analysis"),
    "views": ("model", "analysis", "catalog"),
}


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_below_it(layer):
    allowed = tuple(f"tftrt_board.{name}." for name in (layer, *MAY_IMPORT[layer]))
    paths = sorted((ROOT / "tftrt_board" / layer).rglob("*.py"))
    strays = [
        (path.name, module)
        for path in paths
        for module in imported_modules(path)
        if module.startswith("tftrt_board") and not f"{module}.".startswith(allowed)
    ]
    assert paths and not strays


def test_viewing_imports_nothing_that_the_static_page_lacks():
    program = "import sys, tftrt_board.views.routes.answers; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "tftrt_board.views.routes.api" in imported
    assert {"numpy", "werkzeug", "tensorflow"}.isdisjoint(imported)
