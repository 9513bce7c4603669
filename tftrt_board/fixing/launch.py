"""Starts the rewriter, in a Python that has TensorFlow and need not have this package.

Usage: launch.py JOB
"""

import importlib
import sys
import types
from pathlib import Path

if __name__ == "__main__":
    # Not through sys.path: the folder around this package may hold libraries for another Python.
    package = sys.modules["tftrt_board"] = types.ModuleType("tftrt_board")
    package.__path__ = [str(Path(__file__).parent.parent)]
    importlib.import_module("tftrt_board.rewriter.worker").main(sys.argv[1])
