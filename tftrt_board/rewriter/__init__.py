"""The rewriter. It runs in TensorFlow's process, on Python 3.6 or newer.

Of the other packages it imports only `model/cuts.py`. `rules`, `sizes`, `values` and `writer` need no
TensorFlow, so that the analysis can ask what would be fixed.
"""
