"""A wheel, an sdist and a git URL each install outside the checkout, and serve the tab."""

import json
import os
import subprocess
import sys
import urllib.request

import pytest

from tests.browser.driver import tensorboard
from tests.corpus import ROOT

pytestmark = pytest.mark.packaging


def python(*arguments, cwd=None, **variables):
    call = [sys.executable, *map(str, arguments)]
    return subprocess.run(call, cwd=cwd, env={**os.environ, **variables}, capture_output=True, text=True)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    subprocess.run(["git", "clone", "--quiet", ROOT, folder], check=True)
    return folder


@pytest.fixture(scope="module")
def built(clone):
    result = python("-m", "build", clone)
    assert result.returncode == 0, result.stderr
    return {"wheel": next(clone.glob("dist/*.whl")), "sdist": next(clone.glob("dist/*.tar.gz"))}


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_an_install_serves_the_tab(tmp_path, clone, built, kind, monkeypatch):
    # Only a build from a clone may need Node.js.
    source, path = (f"git+{clone.as_uri()}", os.environ["PATH"]) if kind == "git" else (built[kind], "")
    result = python("-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", source, PATH=path)
    assert result.returncode == 0, result.stderr
    # Without its dependencies, the copy shares this environment's, and shadows its tftrt_board.
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    monkeypatch.chdir(tmp_path)
    assert python("-c", "import tftrt_board; print(tftrt_board.__file__)").stdout.startswith(str(tmp_path))
    with tensorboard("--logdir", ROOT / "demo_logs") as url:

        def get(route):
            with urllib.request.urlopen(f"{url.rstrip('/')}/data/{route}") as response:
                return response.read()

        assert json.loads(get("plugins_listing"))["tftrt"]["tab_name"] == "TF-TRT"
        assert b"render" in get("plugin/tftrt/static/index.js")
        assert get("plugin/tftrt/static/worker.js")
        assert (
            json.loads(get("plugin/tftrt/findings?run=bert/default"))["findings"][0]["code"]
            == "implicit_batch"
        )


def test_a_build_without_node_says_what_to_install(tmp_path, clone):
    result = python("-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, clone, PATH="")
    assert result.returncode != 0
    assert "needs Node.js" in result.stdout + result.stderr
