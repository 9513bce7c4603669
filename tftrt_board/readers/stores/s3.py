"""`s3://`, through boto3."""

from __future__ import annotations

import contextlib
import errno
import functools
import os
import shutil
from typing import Any, BinaryIO, Dict, Iterator, Optional, Tuple

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from tftrt_board.readers.stores.store import CHUNK_BYTES, Entry


@functools.lru_cache(maxsize=1)
def _client_for(endpoint: Optional[str]) -> Any:
    return boto3.Session().client("s3", endpoint_url=endpoint)


@contextlib.contextmanager
def _client() -> Iterator[Any]:
    try:
        yield _client_for(os.environ.get("S3_ENDPOINT") or None)  # TensorBoard's variable; boto3 has its own
    except (BotoCoreError, ClientError) as error:
        if isinstance(error, ClientError) and error.response["Error"].get("Code") in ("404", "NoSuchKey"):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT)) from error
        _client_for.cache_clear()  # so that credentials that are renewed are found with no restart
        raise


def _split(path: str) -> Tuple[str, str]:
    bucket, _, key = path.partition("://")[2].partition("/")
    return bucket, key


def _object(path: str) -> Dict[str, str]:
    bucket, key = _split(path)
    return {"Bucket": bucket, "Key": key}


def _folder(path: str) -> Dict[str, str]:
    bucket, prefix = _split(path.rstrip("/") + "/")
    return {"Bucket": bucket, "Prefix": prefix}


def _entry(path: str, size: int, facts: Dict[str, Any]) -> Entry:
    return Entry(path, size, (size, facts.get("ETag"), facts.get("LastModified")))


class S3Store:
    def is_folder(self, path: str) -> bool:
        folder = _folder(path)
        with _client() as client:
            has_objects = bool(client.list_objects_v2(**folder, MaxKeys=1).get("Contents"))
        return has_objects or not folder["Prefix"]

    def stat(self, path: str) -> Entry:
        with _client() as client:
            facts = client.head_object(**_object(path))
        return _entry(path, facts["ContentLength"], facts)

    def walk(self, root: str) -> Iterator[Entry]:
        """One request gives a thousand files, at any depth."""
        folder = _folder(root)
        with _client() as client:
            for page in client.get_paginator("list_objects_v2").paginate(**folder):
                for facts in page.get("Contents", ()):
                    if not facts["Key"].endswith("/"):  # a console's mark for a folder
                        yield _entry(f"s3://{folder['Bucket']}/{facts['Key']}", facts["Size"], facts)

    def read_head(self, path: str, size: int) -> bytes:
        with _client() as client:
            return bytes(client.get_object(**_object(path), Range=f"bytes=0-{size - 1}")["Body"].read())

    def download(self, path: str, copy: BinaryIO) -> None:
        with _client() as client:
            shutil.copyfileobj(client.get_object(**_object(path))["Body"], copy, CHUNK_BYTES)

    def write(self, path: str, content: bytes) -> None:
        with _client() as client:
            client.put_object(**_object(path), Body=content)
