import importlib.util
import os

# These import TensorFlow to define their cases. `.ci/run` runs them where the `converter` extra is.
collect_ignore = [] if importlib.util.find_spec("tensorrt") else ["with_tensorflow"]

os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # as `fix` does, for channels first on the CPU
