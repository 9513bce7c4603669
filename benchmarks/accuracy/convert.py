"""Convert the benchmark's models with the real converter. A model that is done already is skipped.

Usage: convert.py DIRECTORY PYTHON, where PYTHON has the `converter` extra.
"""

import subprocess
import sys
from pathlib import Path

from tftrt_board.cli.main import main

BOTH_MODES = "--sweep=use_dynamic_shape=false,true"

# The flags of each `tftrt-board convert` command, by set of models.
COMMANDS = {
    "held-out": [
        [BOTH_MODES, "--sweep=minimum_segment_size=3,8"],
        ["--dynamic-shape", "--minimum-segment-size=2", "--max-engines=2"],
        ["--op-denylist=Mul,Relu"],
    ],
    "tuning": [[BOTH_MODES]],
}


def convert_all(directory, python):
    sources = directory / "sources"
    subprocess.run([python, "-B", "-m", "models", sources], cwd=Path(__file__).parent, check=True)
    for set_name, commands in COMMANDS.items():
        for source in sorted((sources / set_name).iterdir()):
            if not (directory / set_name / source.name).exists():
                common = [str(source), f"--logdir={directory / set_name}", f"--python={python}"]
                for flags in commands:
                    main(["convert", *common, "--precision-mode=FP16", *flags])


if __name__ == "__main__":
    convert_all(Path(sys.argv[1]).resolve(), sys.argv[2])
