"""A run's options, to and from a request's query."""

from __future__ import annotations

import json
from typing import Any, Dict, Mapping, Optional, Union

from tftrt_board.catalog import Options
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Dims
from tftrt_board.model.run import Role
from tftrt_board.model.settings import SETTINGS, WHAT_IF_SETTINGS, Change, Setting

CHANGE_KEYS = (*(str(setting.query_key) for setting in WHAT_IF_SETTINGS.values()), "assume_supported")

_LARGEST_NUMBER = 2**31


def read_options(query: Mapping[str, str]) -> Options:
    settings: Dict[str, Any] = {name: _value(query, setting) for name, setting in WHAT_IF_SETTINGS.items()}
    assumed = frozenset(query.get("assume_supported", "").replace(",", " ").split())
    return Options(
        signature=query.get("signature"),
        pairings={role: query[role.value] for role in Role if role.value in query},
        input_shapes=_shapes(query.get("shapes", "{}")),
        change=Change(**settings, assume_supported=assumed) or None,
    )


def change_query(change: Change) -> Dict[str, str]:
    query = {str(SETTINGS[name].query_key): json.dumps(value) for name, value in change.given().items()}
    if change.assume_supported:
        query["assume_supported"] = ",".join(sorted(change.assume_supported))
    return query


def _value(query: Mapping[str, str], setting: Setting) -> Union[bool, int, None]:
    key = str(setting.query_key)
    if setting.values.stored_as is bool:
        return {"true": True, "false": False}.get(query.get(key, ""))
    return _number(query, key)


def _number(query: Mapping[str, str], key: str) -> Optional[int]:
    try:
        return int(query[key]) if query.get(key) else None
    except ValueError:
        raise InputError(f"{key} must be a whole number, not {query[key]!r}.") from None


def _shapes(text: str) -> Dict[str, Dims]:
    try:
        shapes = json.loads(text)
    except (ValueError, RecursionError):
        shapes = None
    if not isinstance(shapes, dict) or not all(map(_is_shape, shapes.values())):
        raise InputError(
            'Each dimension of a shape must be a positive whole number, as in {"images": [8, 224, 224, 3]}.'
        )
    return {name: tuple(dims) for name, dims in shapes.items()}


def _is_shape(dims: object) -> bool:
    return isinstance(dims, list) and all(type(dim) is int and 0 < dim < _LARGEST_NUMBER for dim in dims)
