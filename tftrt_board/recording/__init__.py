"""Writes runs: from a model's files, from the user's own conversion, or by running the converter."""
