"""tools/build_site.sh writes the same small folder wherever it is run, and changes nothing else."""

import gzip
import subprocess

import pytest

from tests.browser.site import build_site
from tests.corpus import ROOT

pytestmark = pytest.mark.packaging


def built_in_a_clone(folder):
    clone, site = folder / "a clone", folder / "the site"
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    result = build_site(site, clone)
    assert result.returncode == 0, result.stderr
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=clone) == b""
    assert not (clone / "tftrt_board/static").exists()
    return {
        path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*") if path.is_file()
    }


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return built_in_a_clone(tmp_path_factory.mktemp("first"))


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
