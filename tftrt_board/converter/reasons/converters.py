"""Which op types each TensorFlow version can convert, and on what terms. The table is converters.json.

Its rows are in order of `since`. A row adds op types, or changes the fields that it names for types
that are there already; `like` starts from another type's terms. `tensorrt` is the oldest TensorRT
with which the row holds. The other fields are those of `Converter`.
"""

from __future__ import annotations

import functools
import json
import pkgutil
import re
from typing import Any, Dict, FrozenSet, List, Mapping, NamedTuple, Optional, Sequence

from tftrt_board.model.release import LAST_TENSORFLOW, Release, parse_release

# What the official wheels link, from each TensorFlow release on.
_LINKED_TENSORRT = {
    (2, 15): (8, 6),
    (2, 12): (8, 4),
    (2, 5): (7, 2),
    (2, 4): (7, 1),
    (2, 1): (6, 0),
    (0, 0): (5, 1),
}


class Converter(NamedTuple):
    dtypes: Optional[FrozenSet[str]] = None  # the types allowed for the data input; None allows any
    data: int = 0
    rank: Optional[int] = None  # the only rank that the op takes, assumed where the rank is unknown
    tensor: Sequence[int] = ()  # inputs that may not be constant
    constant: Mapping[str, int] = {}  # inputs that must be constant: each one's name and index
    constant_in_implicit: Mapping[str, int] = {}
    dynamic_only: bool = False
    int8_only: bool = False
    checks: Sequence[str] = ()  # functions of restrictions.py


def usual_tensorrt(tensorflow: Release) -> Release:
    return next(tensorrt for since, tensorrt in _LINKED_TENSORRT.items() if tensorflow >= since)


@functools.lru_cache(maxsize=None)
def _rows() -> List[Dict[str, Any]]:
    return list(json.loads(pkgutil.get_data(__package__, "converters.json") or b""))


@functools.lru_cache(maxsize=32)
def converters(tensorflow: Release, tensorrt: Release) -> Mapping[str, Converter]:
    table: Dict[str, Converter] = {}
    for row in _rows():
        since, needs = (parse_release(row.get(key)) or (0, 0) for key in ("since", "tensorrt"))
        if since > tensorflow or needs > tensorrt:
            continue
        terms = {key: value for key, value in row.items() if key in Converter._fields}
        if "dtypes" in row:
            terms["dtypes"] = frozenset(re.sub(r"\bfloat\b", "float32 float16", row["dtypes"]).split())
        if "checks" in row:
            terms["checks"] = row["checks"].split()
        for op_type in row["ops"].split():
            table[op_type] = table.get(row.get("like", op_type), Converter())._replace(**terms)
    return table


def all_converters() -> Mapping[str, Converter]:
    return converters(LAST_TENSORFLOW, usual_tensorrt(LAST_TENSORFLOW))


def tensor_dtypes(tensorflow: Release, tensorrt: Release) -> FrozenSet[str]:
    """The types that can flow into a converted op."""
    dtypes = {"float32", "float16", "int32"}
    if tensorflow >= (2, 9) and tensorrt >= (8, 2):
        dtypes.add("bool")
    if tensorflow >= (2, 12) and tensorrt >= (8, 5):
        dtypes.add("uint8")
    return frozenset(dtypes)
