"""What importing and loading the plugin do to the process that hosts it."""

import os
import subprocess
import sys

import pytest

from tests.corpus import corpus


def python(program, *arguments):
    environ = {key: value for key, value in os.environ.items() if key != "TF_CPP_VMODULE"}
    return subprocess.check_output(
        [sys.executable, "-c", program, *arguments], env=environ, text=True
    ).strip()


LOAD_AND_SERVE = """
import gc, importlib, logging, os, sys, types, warnings
import tensorboard.default
from werkzeug.test import Client
from werkzeug.wrappers import Response

def state():
    return {
        "environment": dict(os.environ), "path": list(sys.path), "warnings": list(warnings.filters),
        "gc": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "limits": (sys.getrecursionlimit(), sys.getswitchinterval()),
        "logging": (logging.root.level, list(logging.root.handlers)),
    }

before = state()
loader = importlib.import_module("tftrt_board.plugin.loader").Loader()
plugin = loader.load(types.SimpleNamespace(logdir=sys.argv[1], flags=None))
for route in ("/runs", "/level", "/findings", "/export"):
    assert Client(plugin.get_plugin_apps()[route], Response).get("/?run=converted").status_code == 200
assert os.environ.pop("TF_CPP_VMODULE") == "segment=1"  # which only a conversion heeds
print([key for key, value in state().items() if value != before[key]])
"""


def test_the_plugin_changes_nothing_else_in_its_process():
    assert python(LOAD_AND_SERVE, str(corpus("tf2.13-lstm"))) == "[]"


@pytest.mark.parametrize(
    "imports", ["import tftrt_board", "import tensorboard.program; from tftrt_board import record"]
)
def test_a_users_import_still_asks_for_the_converters_reasons(imports):
    assert python(f"{imports}; import os; print(os.environ['TF_CPP_VMODULE'])") == "segment=1"


def test_the_entry_point_imports_nothing_that_could_fail():
    code = "import sys, tftrt_board.plugin.loader; print({'re2', 'tftrt_board.catalog'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
