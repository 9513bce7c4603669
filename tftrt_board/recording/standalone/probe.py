"""Ask TensorFlow about its installation.

Usage: probe.py FILE. The answers go to FILE as JSON after each step, because a broken installation
can abort the process.
"""

import ctypes
import importlib
import importlib.util
import json
import platform
import sys
from typing import Any, Dict, Iterator, List

DRIVER = "libcuda.so.1"

# What TensorFlow opens before it uses a GPU, by CUDA's major version: NVIDIA's package, and its file.
CUDA_LIBRARIES = {
    "11": {
        "cuda-runtime": "libcudart.so.11.0",
        "cublas": "libcublas.so.11",
        "cufft": "libcufft.so.10",
        "curand": "libcurand.so.10",
        "cusolver": "libcusolver.so.11",
        "cusparse": "libcusparse.so.11",
    },
    "12": {
        "cuda-runtime": "libcudart.so.12",
        "cublas": "libcublas.so.12",
        "cufft": "libcufft.so.11",
        "cusolver": "libcusolver.so.11",
        "cusparse": "libcusparse.so.12",
    },
}


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _missing_cuda_libraries(build: Dict[str, Any]) -> Dict[str, str]:
    """File names, each with the pip package that has it."""
    cuda = str(build.get("cuda_version")).split(".")[0]
    if cuda not in CUDA_LIBRARIES or build["cuda_version"] == "11.0":  # 11.0 numbers its files otherwise
        return {}
    wanted = dict(CUDA_LIBRARIES[cuda], cudnn=f"libcudnn.so.{build['cudnn_version']}")
    return {file: f"nvidia-{name}-cu{cuda}" for name, file in wanted.items() if not _loads(file)}


def _tensorrt_bindings() -> Any:
    for name in ("_pywrap_py_utils", "wrap_py_utils"):  # renamed after TF 2.1
        try:
            return importlib.import_module("tensorflow.compiler.tf2tensorrt." + name)
        except ImportError:
            continue
    return None


def _gpus(tf: Any) -> List[str]:
    config = tf.config.experimental
    details = getattr(config, "get_device_details", lambda gpu: {})
    return [details(gpu).get("device_name", gpu.name) for gpu in config.list_physical_devices("GPU")]


def answers() -> Iterator[Dict[str, Any]]:
    yield {"python": platform.python_version(), "system": f"{platform.system()} {platform.machine()}"}
    if importlib.util.find_spec("tensorflow") is None:
        return
    yield {"has_tensorflow": True}
    import tensorflow as tf

    build = tf.sysconfig.get_build_info() if hasattr(tf.sysconfig, "get_build_info") else {}
    yield {
        "tensorflow": tf.__version__,
        "cuda": build.get("cuda_version"),
        "cudnn": build.get("cudnn_version"),
        "missing_libraries": _missing_cuda_libraries(build),
        "has_driver": _loads(DRIVER),
    }
    yield {"gpus": _gpus(tf)}
    bindings = _tensorrt_bindings()
    if bindings and any(bindings.get_linked_tensorrt_version()):
        yield {"linked_tensorrt": bindings.get_linked_tensorrt_version()}
        if bindings.is_tensorrt_enabled():
            yield {"loaded_tensorrt": bindings.get_loaded_tensorrt_version()}


if __name__ == "__main__":
    known: Dict[str, Any] = {}
    for answer in answers():
        known.update(answer)
        with open(sys.argv[1], "w", encoding="utf-8") as file:
            json.dump(known, file)
