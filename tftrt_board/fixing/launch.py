"""Starts the rewriter, in a Python that has TensorFlow and need not have this package.

Usage: launch.py JOB
"""

import sys

if __name__ == "__main__":
    from standalone.worker import main

    main(sys.argv[1])
