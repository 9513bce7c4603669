"""Model definitions with random weights, each a function that returns what a SavedModel needs."""
