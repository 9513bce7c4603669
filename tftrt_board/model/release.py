"""Releases of TensorFlow and of TensorRT, as (major, minor)."""

from __future__ import annotations

import re
from typing import Optional, Sequence, Tuple

Release = Tuple[int, int]

FIRST_TENSORFLOW = (1, 7)  # the first and the last release that have TF-TRT
LAST_TENSORFLOW = (2, 17)


def parse_release(text: Optional[str]) -> Optional[Release]:
    match = re.match(r"(\d{1,4})\.(\d{1,4})", text or "")
    return (int(match[1]), int(match[2])) if match else None


def dotted(version: Sequence[int]) -> str:
    return ".".join(map(str, version))
