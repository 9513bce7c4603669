"""tools/build_site.sh writes the same small folder wherever it is run, and changes nothing else."""

import gzip
import shutil
import subprocess

import pytest

from tests.browser.site import build_site, built_once
from tests.corpus import ROOT

pytestmark = pytest.mark.packaging


def git(folder, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=folder, text=True)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def clone_working_tree(clone):
    """With what is not committed yet, and with nothing that git ignores."""
    for name in git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if (ROOT / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone / name)
    git(clone, "init", "--quiet")
    git(clone, "add", "--all")


def built_in_a_clone(folder):
    clone, site = folder / "a clone", folder / "the site"
    clone_working_tree(clone)
    result = build_site(site, clone)
    assert result.returncode == 0, result.stderr
    assert git(clone, "ls-files", "--modified", "--others", "--exclude-standard") == ""
    assert not (clone / "tftrt_board/static").exists()
    return contents(site)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return contents(built_once(tmp_path_factory))


def test_another_build_has_the_same_bytes_and_leaves_other_files_alone(site, tmp_path):
    others = {"CNAME": b"Mine", "runtime/.DS_Store": b"Made up", "demo/an old run.pb": b"Made up"}
    for name, content in others.items():
        path = tmp_path / "the site" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    expected, again = {**site, **others}, built_in_a_clone(tmp_path)
    assert [name for name in {*expected, *again} if expected.get(name) != again.get(name)] == []


def test_it_is_under_ten_megabytes_gzipped(site):
    assert sum(len(gzip.compress(content)) for content in site.values()) < 10e6


def test_it_carries_the_licences(site):
    text = site["licences.txt"].decode()
    packages = [
        "Pyodide",
        "Python",
        "protobuf",
        "tensorboard",
        "preact",
        "@dagrejs/dagre",
        "d3-zoom",
        "re2js",
    ]
    assert [name for name in packages if f"=\n{name}" not in text] == []
    for licence in ("Mozilla Public License Version 2.0", "PYTHON SOFTWARE FOUNDATION", "Apache License"):
        assert licence in text


def test_it_does_not_replace_another_page(tmp_path):
    (tmp_path / "index.html").write_text("Mine")
    result = build_site(tmp_path)
    assert result.returncode == 2
    assert "index.html of its own" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Mine"]
