"""A wheel, an sdist and a git URL each install outside the checkout, and serve the tab."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import urllib.request
import zipfile

import pytest

from tests.browser.driver import tensorboard
from tests.corpus import ROOT
from tftrt_board.version import VERSION

pytestmark = pytest.mark.packaging

HAS_DENO = sys.version_info >= (3, 10)


def python(*arguments, cwd=None, **variables):
    call = [sys.executable, *map(str, arguments)]
    return subprocess.run(call, cwd=cwd, env={**os.environ, **variables}, capture_output=True, text=True)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    subprocess.run(["git", "clone", "--quiet", ROOT, folder], check=True)
    return folder


@pytest.fixture(scope="module")
def build_path(tmp_path_factory):
    """A PATH with no more than the README asks for."""
    if not HAS_DENO:
        return os.environ["PATH"]
    folder = tmp_path_factory.mktemp("bin")
    (folder / "git").symlink_to(shutil.which("git"))
    return str(folder)


@pytest.fixture(scope="module")
def built(clone, build_path):
    result = python("-m", "build", clone, PATH=build_path)
    assert result.returncode == 0, result.stderr
    return {"wheel": next(clone.glob("dist/*.whl")), "sdist": next(clone.glob("dist/*.tar.gz"))}


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_an_install_serves_the_tab(tmp_path, clone, built, build_path, kind, monkeypatch):
    source, path = (f"git+{clone.as_uri()}", build_path) if kind == "git" else (built[kind], "")
    install = ["install", "--verbose", "--no-deps", "--target", tmp_path / "site", source]
    result = python("-m", "pip", *install, PATH=path)
    assert result.returncode == 0, result.stderr
    fetched_deno = "Collecting deno" in result.stdout + result.stderr
    assert fetched_deno == (kind == "git" and HAS_DENO)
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


def test_the_wheel_has_the_version_and_others_licences_but_claims_none(built):
    with zipfile.ZipFile(built["wheel"]) as wheel:
        metadata = wheel.read(f"tftrt_board-{VERSION}.dist-info/METADATA").decode()
        script = wheel.read("tftrt_board/static/index.js").decode()
    assert "\n// preact " in script and "Permission is hereby granted" in script
    assert "License" not in metadata.partition("\n\n")[0]


def test_the_sdist_has_the_changelog(built):
    with tarfile.open(built["sdist"]) as sdist:
        assert any(name.endswith("/CHANGELOG.md") for name in sdist.getnames())


def test_a_build_leaves_the_clone_clean(clone, built):
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=clone, text=True) == ""


def test_the_lock_file_pins_every_package_and_names_no_registry():
    packages = json.loads((ROOT / "frontend/package-lock.json").read_text())["packages"]
    del packages[""]  # the frontend itself
    assert "node_modules/esbuild" in packages
    assert [name for name, entry in packages.items() if "resolved" in entry or "integrity" not in entry] == []


def test_a_build_refuses_a_package_that_differs_from_the_lock_file(tmp_path, build_path):
    frontend = shutil.copytree(
        ROOT / "frontend", tmp_path / "frontend", ignore=shutil.ignore_patterns("node_modules")
    )
    lock = json.loads((frontend / "package-lock.json").read_text())
    lock["packages"]["node_modules/preact"]["integrity"] = f"sha512-{'A' * 86}=="
    (frontend / "package-lock.json").write_text(json.dumps(lock))
    result = python(frontend / "run.py", "build", PATH=build_path)
    assert result.returncode != 0
    assert "EINTEGRITY" in result.stderr


@pytest.mark.skipif(not HAS_DENO, reason="Python 3.8 and 3.9 have no Deno")
def test_a_broken_node_does_not_stop_the_build(tmp_path, clone):
    (tmp_path / "node").symlink_to(shutil.which("false"))
    result = python(clone / "frontend/run.py", "build", PATH=str(tmp_path))
    assert result.returncode == 0, result.stderr


def test_a_build_with_neither_deno_nor_node_says_what_to_install():
    result = python("-S", ROOT / "frontend/run.py", "build", PATH="")  # -S hides the installed packages
    assert result.returncode != 0
    assert "needs Node.js" in result.stderr


@pytest.mark.skipif(HAS_DENO, reason="only Python 3.8 and 3.9 need Node.js")
def test_pip_on_an_old_python_without_node_says_what_to_install(tmp_path, clone):
    result = python("-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, clone, PATH="")
    assert result.returncode != 0
    assert "needs Node.js" in result.stdout + result.stderr
