"""Scripts for another environment's Python: 3.6 or newer, with TensorFlow but without this package."""
