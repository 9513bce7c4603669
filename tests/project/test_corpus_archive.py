"""The archive of real conversions, and its unpacking."""

import os
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests import corpus_archive
from tests.corpus import ALL_CASES, corpus
from tests.corpus_archive import ARCHIVE, pack, unpacked

pytestmark = pytest.mark.filterwarnings("error")


def packed(folder, text):
    (folder / "source/case").mkdir(parents=True, exist_ok=True)
    (folder / "source/case/convert.log").write_text(text)
    pack(folder / "source", folder / "made-up.tar.xz")
    return folder / "made-up.tar.xz"


def test_the_archive_holds_the_listed_cases_and_no_owner_or_date():
    with tarfile.open(ARCHIVE) as tar:
        members = tar.getmembers()
    assert {member.name.split("/")[0] for member in members} == {*ALL_CASES, "events"}
    assert {(each.uname, each.gname, each.uid, each.gid, each.mtime) for each in members} == {
        ("", "", 0, 0, 0)
    }


def test_a_mistyped_case_fails_and_is_not_skipped():
    with pytest.raises(FileNotFoundError, match="tf2.13-bret"):
        corpus("tf2.13-bret")


def test_the_same_files_give_the_same_archive(tmp_path):
    archive = packed(tmp_path, "text")
    first = archive.read_bytes()
    os.utime(tmp_path / "source/case/convert.log", (1, 1))
    pack(tmp_path / "source", archive)
    assert archive.read_bytes() == first


def test_an_archive_is_unpacked_once_and_again_when_it_changes(tmp_path):
    archive, parent = packed(tmp_path, "old"), tmp_path / "unpacked"
    (unpacked(archive, parent) / "mark").touch()
    assert (unpacked(archive, parent) / "mark").exists()
    assert (unpacked(packed(tmp_path, "new"), parent) / "case/convert.log").read_text() == "new"


def test_two_that_unpack_at_once_share_one_folder(tmp_path, monkeypatch):
    archive, parent = packed(tmp_path, "text"), tmp_path / "unpacked"
    both_have_extracted, extract = threading.Barrier(2, timeout=60), corpus_archive._extract

    def extract_and_wait(*arguments):
        extract(*arguments)
        both_have_extracted.wait()

    monkeypatch.setattr(corpus_archive, "_extract", extract_and_wait)
    with ThreadPoolExecutor(2) as pool:
        (folder,) = set(pool.map(unpacked, [archive] * 2, [parent] * 2))
    assert list(parent.iterdir()) == [folder]
    assert (folder / "case/convert.log").read_text() == "text"
