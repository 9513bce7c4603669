"""A request's parameters."""

from __future__ import annotations

from typing import Dict, Iterable, List, Mapping, Tuple, Union


class Query(Dict[str, str]):
    """A request's parameters: each key's first value, and all its values through `getlist`.

    It stands in for werkzeug's class, which a browser's Python lacks.
    """

    def __init__(self, parameters: Union[Mapping[str, str], Iterable[Tuple[str, str]]] = ()) -> None:
        self._pairs = list(parameters.items() if isinstance(parameters, Mapping) else parameters)
        super().__init__(reversed(self._pairs))

    def getlist(self, key: str) -> List[str]:
        return [value for name, value in self._pairs if name == key]
