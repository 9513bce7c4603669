"""The models that `fix` is measured on. They need TensorFlow 2.13, and some need `transformers` 4.35."""
