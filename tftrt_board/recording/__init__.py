"""Writing runs. The only code that imports TensorFlow."""
