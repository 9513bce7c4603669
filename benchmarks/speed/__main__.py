"""Usage: python -m benchmarks.speed WORK [PART ...]"""

import argparse
from pathlib import Path

from benchmarks.speed import (
    changes,
    command,
    export,
    first_picture,
    interaction,
    logdir,
    plan,
    segmenter,
    static_page,
)
from tests.corpus_archive import unpacked

PARTS = {
    "first-picture": first_picture,
    "interaction": interaction,
    "command": command,
    "plan": plan,
    "logdir": logdir,
    "changes": changes,
    "segmenter": segmenter,
    "export": export,
    "page": static_page,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.speed")
parser.add_argument("work", type=Path, help="a folder for the inputs and the peers: about 9 GB")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
args = parser.parse_args()
for part in args.parts or PARTS:
    for line in PARTS[part].measure(unpacked(), args.work.resolve()):
        print(line, flush=True)
