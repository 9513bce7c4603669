"""The libraries that reach a URL, one module each."""

from __future__ import annotations

from importlib.util import find_spec

from tftrt_board.readers.stores.store import Entry, Store

__all__ = ["Entry", "Store", "store_for"]

_PACKAGES = {"s3": "boto3", "gs": "gcsfs", "gcs": "gcsfs", "az": "adlfs", "abfs": "adlfs"}


def store_for(path: str) -> Store:
    """TensorFlow comes last: it is slow to import, has no S3, and needs a request for each file's size."""
    scheme = path.partition("://")[0]
    if scheme == "s3" and find_spec("boto3"):
        from tftrt_board.readers.stores.s3 import S3Store

        return S3Store()
    cause = "it needs fsspec, and the package that gives fsspec this scheme"
    if find_spec("fsspec"):
        from tftrt_board.readers.stores.fsspec_store import FsspecStore

        try:
            return FsspecStore(path)
        except ImportError as error:
            cause = str(error)
    if find_spec("tensorflow"):
        from tftrt_board.readers.stores import tensorflow_store

        if tensorflow_store.has_scheme(path):
            return tensorflow_store.TensorFlowStore()
    if scheme in _PACKAGES:
        cause = f"run `pip install {_PACKAGES[scheme]}`"
    raise OSError(f"no library for {scheme}:// is installed; {cause}")
