"""Starts the rewriter, in a Python that has TensorFlow and need not have this package.

Usage: launch.py JOB
"""

import importlib
import importlib.util
import sys
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent / "rewriter" / "__init__.py"

if __name__ == "__main__":
    # By its path: with its parent on sys.path, our `model` or `graph` could hide a library's.
    spec = importlib.util.spec_from_file_location("rewriter", _PACKAGE)
    assert spec and spec.loader
    sys.modules["rewriter"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["rewriter"])
    importlib.import_module("rewriter.worker").main(sys.argv[1])
