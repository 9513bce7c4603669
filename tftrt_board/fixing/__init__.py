"""Rewrites a model so that TF-TRT takes more of it."""
