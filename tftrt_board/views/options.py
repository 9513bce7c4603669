"""A run's options, to and from a request's query."""

from __future__ import annotations

import json
from typing import Dict, Mapping, Optional

from tftrt_board.catalog import Options
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Dims
from tftrt_board.model.run import Change

_ROLES = ("original", "log", "profile", "engine_layers")
_LARGEST_NUMBER = 2**31


def read_options(query: Mapping[str, str]) -> Options:
    change = Change(
        _number(query, "minimum_segment_size"),
        _number(query, "max_engines"),
        {"true": True, "false": False}.get(query.get("dynamic_shape", "")),
        frozenset(query.get("assume_supported", "").replace(",", " ").split()),
    )
    return Options(
        signature=query.get("signature"),
        pairings={role: query[role] for role in _ROLES if role in query},
        input_shapes=_shapes(query.get("shapes", "{}")),
        change=None if change == Change() else change,
    )


def change_query(change: Change) -> Dict[str, str]:
    query = {key: json.dumps(value) for key, value in change._asdict().items() if isinstance(value, int)}
    if change.assume_supported:
        query["assume_supported"] = ",".join(sorted(change.assume_supported))
    return query


def _number(query: Mapping[str, str], key: str) -> Optional[int]:
    try:
        return int(query[key]) if query.get(key) else None
    except ValueError:
        raise InputError(f"{key} must be a whole number, not {query[key]!r}.") from None


def _shapes(text: str) -> Dict[str, Dims]:
    try:
        shapes = {name: tuple(dims) for name, dims in json.loads(text).items()}
        if all(type(dim) is int and 0 < dim < _LARGEST_NUMBER for dims in shapes.values() for dim in dims):
            return shapes
    except (ValueError, TypeError, AttributeError):
        pass
    raise InputError(
        'Each dimension of a shape must be a positive whole number, as in {"images": [8, 224, 224, 3]}.'
    )
