"""A made-up TensorFlow, for installations and failures that a test cannot have for real.

MADE_UP_TENSORFLOW describes it, as JSON. Its converter "converts" by copying the folder `converted`.
"""

import collections
import json
import os
import shutil
import sys
import types

FACTS = json.loads(os.environ["MADE_UP_TENSORFLOW"])
RAISES, ABORTS = 13, 66  # values of minimum_segment_size

if "import_error" in FACTS:
    raise ImportError(FACTS["import_error"])

Namespace = types.SimpleNamespace
__version__ = FACTS["version"]
sysconfig = Namespace(get_build_info=lambda: FACTS.get("build", {}))
compat = Namespace(v1=Namespace(enable_eager_execution=lambda: None))
config = Namespace(
    experimental=Namespace(list_physical_devices=lambda kind: [Namespace(name=gpu) for gpu in FACTS["gpus"]])
)
Params = collections.namedtuple("Params", "precision_mode minimum_segment_size use_calibration")


class TrtGraphConverterV2:
    """Takes its settings as TensorFlow 2.3's does."""

    def __init__(self, input_saved_model_dir, input_saved_model_signature_key, conversion_params=None):
        self._input_saved_model_dir = input_saved_model_dir
        self._input_saved_model_signature_key = input_saved_model_signature_key
        self._conversion_params = conversion_params or Params("FP32", 3, True)

    def convert(self):
        for variable in ("TF_CPP_VMODULE", "TF_CPP_MIN_LOG_LEVEL", "LD_LIBRARY_PATH"):
            print(f"{variable}={os.environ[variable]}", file=sys.stderr)
        if self._conversion_params.minimum_segment_size == RAISES:
            raise RuntimeError("made-up failure")
        if self._conversion_params.minimum_segment_size == ABORTS:
            os.write(2, b"F segment.cc:1] Check failed: made up\n")
            os.abort()

    def save(self, folder):
        shutil.copytree(FACTS["converted"], folder, dirs_exist_ok=True, copy_function=shutil.copyfile)


sys.modules["tensorflow.python.compiler.tensorrt"] = Namespace(
    trt_convert=Namespace(
        TrtGraphConverterV2=TrtGraphConverterV2, DEFAULT_TRT_CONVERSION_PARAMS=Params("FP32", 3, True)
    )
)
sys.modules["tensorflow.compiler.tf2tensorrt._pywrap_py_utils"] = Namespace(
    __spec__=None,
    get_linked_tensorrt_version=lambda: FACTS["linked"],
    get_loaded_tensorrt_version=lambda: FACTS["loaded"],
    is_tensorrt_enabled=lambda: FACTS["loaded"] is not None,
)
