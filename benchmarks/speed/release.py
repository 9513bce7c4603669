"""The latest release, installed beside the working tree so that the two can be timed in turns."""

import subprocess
import sys
from pathlib import Path

from tests.corpus_archive import ROOT

RELEASE = "ced0d53"


def release_python(work: Path) -> Path:
    folder = work / RELEASE
    if not folder.exists():
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder], check=True)
        subprocess.run(["git", "checkout", "--quiet", RELEASE], cwd=folder, check=True)
        subprocess.run([sys.executable, "-m", "venv", folder / ".venv"], check=True)
        subprocess.run([folder / ".venv/bin/pip", "install", "--quiet", folder], check=True)
    return folder / ".venv/bin/python"
