"""Packs and unpacks the real conversions that the tests and the benchmarks share.

Usage, to replace the archive with a folder's contents: python -m tests.corpus_archive FOLDER
"""

import hashlib
import io
import lzma
import sys
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ARCHIVE = ROOT / "tests" / "cases" / "corpus.tar.xz"
UNPACKED = ROOT / ".corpus"


def pack(folder, archive=ARCHIVE):
    """Keeps only names and contents, so that the same files always give the same archive."""
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    with tarfile.open(archive, "w:xz", format=tarfile.GNU_FORMAT, preset=9 | lzma.PRESET_EXTREME) as tar:
        for name in names:
            content = (folder / name).read_bytes()
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))


def unpacked(archive=ARCHIVE, parent=UNPACKED):
    """The folder with the archive's files. It is named by their digest, so a changed archive gets its own."""
    folder = parent / hashlib.sha256(archive.read_bytes()).hexdigest()[:12]
    if folder.exists():
        return folder
    parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent) as scratch:
        # Renamed when whole, so that no other process sees a part of it.
        draft = Path(scratch, "draft")
        _extract(archive, draft)
        try:
            draft.rename(folder)
        except OSError:
            another_process_was_first = folder.exists()
            if not another_process_was_first:
                raise
    return folder


def _extract(archive, folder):
    # `extractall` warns on Python 3.12 unless it is given a filter, which early 3.8 releases do not take.
    with tarfile.open(archive) as tar:
        for member in tar:
            path = folder / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(tar.extractfile(member).read())


if __name__ == "__main__":
    pack(Path(sys.argv[1]))
