"""The rewriter. It runs in TensorFlow's process, on Python 3.6 or newer, and imports nothing above it.

`rules`, `sizes`, `values` and `writer` need no TensorFlow, so that the analysis can ask what would be fixed.
"""
